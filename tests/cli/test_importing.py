import json
import os
import pty
import re
import socket
import subprocess
from pathlib import Path

import pytest
from openpyxl import load_workbook

from app.cli.terminal import printable
from tests.support.processes import command_line


@pytest.fixture
def load(weighbridge):
    def run(import_type, text, *options, **environment):
        Path("rows.csv").write_text(text)
        return weighbridge("import", import_type, "rows.csv", *options, **environment)

    return run


def stored(org, import_type="master-model"):
    items = org.admin.get(f"/robot-manager/records/{import_type}").json()["data"]["items"]
    return {item["code"]: item["name"] for item in items}


def batch_id(result):
    return re.search(r"[0-9a-f-]{36}", result.stdout)[0]


MODELS = "code,name\nM-1,Mover\nM-2,Lifter\n"
BAD_SKUS = "code,name,modelCode,listPrice\nS-1,One,M-1,10\nS-2,Two,M-9,ten\nS-3,,M-1,30\n"


def test_rows_are_written_only_with_yes_and_only_once(load, org):
    checked = load("master-model", MODELS)
    assert (checked.exit_code, "To create: 2" in checked.stdout, stored(org)) == (0, True, {})

    written = load("master-model", MODELS, "--yes")
    assert (written.exit_code, "COMPLETED." in written.stdout) == (0, True)
    assert stored(org) == {"M-1": "Mover", "M-2": "Lifter"}

    again = load("master-model", MODELS, "--yes")
    assert (again.exit_code, "Nothing was written" in again.stdout, len(stored(org))) == (1, True, 2)


@pytest.mark.parametrize(("answer", "count"), [("y", 2), ("n", 0)])
def test_a_terminal_is_asked(site, org, tmp_path, answer, count):
    (tmp_path / "models.csv").write_text(MODELS)
    keyboard, terminal = pty.openpty()
    os.write(keyboard, f"{answer}\n".encode())
    command = command_line(["import", "master-model", tmp_path / "models.csv"])
    environment = site.environment | {"WEIGHBRIDGE_TOKEN": org.admin.token}
    result = subprocess.run(command, env=environment, stdin=terminal, stderr=terminal, stdout=subprocess.PIPE)
    os.close(keyboard)
    os.close(terminal)
    assert (result.returncode, len(stored(org))) == (0, count)


def test_every_mistake_is_shown_and_the_corrected_report_imports(load, weighbridge, org):
    load("master-model", MODELS, "--yes")
    result = load("master-sku", BAD_SKUS, "--yes", "--report", "errors.xlsx")
    assert (result.exit_code, stored(org, "master-sku")) == (1, {})
    assert set(re.findall(r"(.+): error: ", result.stdout)) == {
        "Row 3, modelCode (C3)",
        "Row 3, listPrice (D3)",
        "Row 4, name (B4)",
    }

    workbook = load_workbook("errors.xlsx")
    sheet = workbook.worksheets[0]
    sheet["C3"], sheet["D3"], sheet["B4"] = "M-2", 20, "Three"
    workbook.save("errors.xlsx")
    assert weighbridge("import", "master-sku", "errors.xlsx", "--yes").exit_code == 0
    assert len(stored(org, "master-sku")) == 3


def test_mistakes_past_the_first_page_are_shown(load, monkeypatch):
    monkeypatch.setattr("app.local.client.PAGE_SIZE", 2)
    result = load("master-model", "code,name\n" + "".join(f"M-{number},\n" for number in range(4)))
    assert re.findall(r"Row (\d), name", result.stdout) == ["2", "3", "4", "5"]


def test_json_holds_the_batch_and_its_entries(load):
    result = load("master-sku", BAD_SKUS, "--json", "--report", "errors.xlsx")
    printed = json.loads(result.stdout)
    assert (result.exit_code, printed["batch"]["errorRows"], len(printed["entries"])) == (1, 3, 3)


def test_an_update_shows_old_and_new_and_can_be_undone(load, weighbridge, org):
    load("master-model", MODELS, "--yes")
    updated = load("master-model", "code,name\nM-1,Carrier\nM-2,Lifter\n", "--mode", "update", "--yes")
    assert 'Row 2, name: "Mover" → "Carrier"' in updated.stdout
    assert "To update: 1. Unchanged: 1" in updated.stdout

    assert weighbridge("undo", batch_id(updated)).exit_code == 1
    assert stored(org)["M-1"] == "Carrier"
    assert weighbridge("undo", batch_id(updated), "--yes").exit_code == 0
    assert stored(org)["M-1"] == "Mover"


def test_a_refused_undo_names_the_record(load, weighbridge):
    models = load("master-model", MODELS, "--yes")
    load("master-sku", "code,name,modelCode\nS-1,One,M-1\n", "--yes")
    result = weighbridge("undo", batch_id(models), "--yes")
    assert (result.exit_code, "M-1" in result.output) == (1, True)


def test_options_reach_the_server(load):
    load("master-model", MODELS, "--yes")
    text = 'Price list\ncode,name,modelCode,listPrice\nS-1,One,M-1,"1,234"\n'
    result = load("master-sku", text, "--decimal-mark", ",", "--header-row", "2", "--json")
    assert json.loads(result.stdout)["entries"][0]["payload"]["listPrice"] == "1.234"


def test_a_pipe_can_be_imported(weighbridge, org):
    reading, writing = os.pipe()
    os.write(writing, MODELS.encode())
    os.close(writing)
    result = weighbridge("import", "master-model", f"/dev/fd/{reading}", "--yes")
    os.close(reading)
    assert (result.exit_code, len(stored(org))) == (0, 2)


def test_a_file_that_cannot_be_used_and_a_column_left_out_are_named(load):
    failed = load("master-model", "")
    assert (failed.exit_code, "rows.csv: error: " in failed.stdout) == (1, True)
    warned = load("master-model", "code,name,[red]colour[/red]\nM-1,Mover,blue\n")
    assert re.search(r"rows\.csv: warning: .*\[red\]colour\[/red\]", warned.stdout)


def test_a_cell_cannot_command_the_terminal(load):
    result = load("master-sku", "code,name,modelCode,listPrice\nS-1,One,M-1,\x1b[2J\u202e1\n")
    assert result.exit_code == 1
    assert not {"\x1b", "\u202e"} & set(result.output)
    assert printable("\x1b[2J\x9b\u202e苏\u3000州\n") == "\\x1b[2J\\x9b\\u202e苏\u3000州\\n"


def test_the_language_follows_the_locale(load):
    result = load("master-model", "code,name\nM-1,\n", LC_ALL="", LC_MESSAGES="", LANG="zh_CN.UTF-8")
    assert re.search(r"第 2 行.*错误: .*[\u4e00-\u9fff]", result.stdout)


def test_a_refusal_is_shown_with_its_code(load):
    result = load("master-model", MODELS, "--json", WEIGHBRIDGE_TOKEN="wb_wrong")
    assert (result.exit_code, json.loads(result.stdout)["error"]["code"]) == (1, "UNAUTHENTICATED")


def test_a_server_that_is_down_is_named(load):
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{silent.getsockname()[1]}"
        result = load("master-model", MODELS, WEIGHBRIDGE_URL=url)
    assert (result.exit_code, f"no answer from {url}" in result.stderr) == (1, True)


def test_the_report_never_overwrites_the_file_itself(load):
    assert load("master-sku", BAD_SKUS, "--report", "rows.csv").exit_code == 2
    assert Path("rows.csv").read_text() == BAD_SKUS
