import json
from datetime import date

from click.testing import CliRunner

from app.cli import main
from app.sheets.cells import ErrorValue, FormattedNumber, Uncalculated
from tests.sheets.files import raw_xlsx, xlsx
from tests.sheets.test_writing import written


def inspect(content, *options):
    return CliRunner().invoke(main, ["inspect", "-", *options], input=content, env={"LANG": "C"})


def test_json_gives_each_cell_its_kind():
    cells = [
        0.1 + 0.2,
        1e20,
        FormattedNumber(7, "000"),
        date(2026, 3, 19),
        False,
        ErrorValue("#N/A"),
        Uncalculated("=A1"),
    ]
    (sheet,) = json.loads(inspect(written(cells), "--json").output)["sheets"]
    assert [cell for cell in sheet["cells"] if cell["ref"] > "B"] == [
        {"ref": "B1", "text": "name"},
        {"ref": "B2", "number": "0.3"},
        {"ref": "B3", "number": "100000000000000000000"},
        {"ref": "B4", "number": "7", "format": "000"},
        {"ref": "B5", "date": "2026-03-19"},
        {"ref": "B6", "bool": False},
        {"ref": "B7", "error": "#N/A"},
        {"ref": "B8", "uncalculated": "=A1"},
    ]


def test_hidden_and_empty_sheets_are_listed():
    sheets = json.loads(inspect(xlsx(One=[], Two=[["a"]], hidden=["Two"]), "--json").output)["sheets"]
    assert [(sheet["name"], sheet["hidden"], len(sheet["cells"])) for sheet in sheets] == [
        ("One", False, 0),
        ("Two", True, 1),
    ]


def test_text_cannot_command_the_terminal():
    assert "A1  text          [red]\\x1b[2J\\u202e甲\n" in inspect("[red]\x1b[2J\u202e甲".encode()).output


def test_a_bomb_is_refused_with_its_cause():
    result = inspect(raw_xlsx(" " * 60_000_000))
    assert (result.exit_code, "more than 50 MB" in result.output) == (1, True)
