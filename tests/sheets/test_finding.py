from datetime import date

import pytest

from app.sheets.headers import normalise_header
from tests.sheets.files import notices, read, refusal, values, xlsx

HEADER = ["code", "name", "quantity"]
ROWS = [["a", "Bolt", 1], ["b", "Nut", 2]]
TABLE = [HEADER, *ROWS]
VALUES = {"code": ["a", "b"], "name": ["Bolt", "Nut"], "quantity": [1, 2]}


def test_spellings_of_a_header_agree():
    spellings = ["Unit Price *", "unit_price", "unitPrice", "ＵＮＩＴ\nprice\u200b"]
    assert set(map(normalise_header, spellings)) == {"unitprice"}


def test_title_offset_and_blanks():
    rows = [
        ["Stock"],
        [],
        [None, "Code", None, "名称 *"],
        [None, "a", None, 0],
        [" ", "\u200b"],
        [None, False],
    ]
    table = read(xlsx(rows))
    assert (table.header_row, table.row_numbers, notices(table)) == (3, [4, 6], {})
    assert [(c.letter, c.header, c.cells) for c in table.columns] == [
        ("B", "Code", ["a", False]),
        ("D", "名称 *", [0, ""]),
    ]


LETTERHEADS = [
    [["Hudong Machinery Ltd"], ["Supplier:", "Hudong"], ["Currency:", "USD"], ["Note"], []],
    [["Supplier: Hudong", None, "Currency: USD"], ["Phone", "555 0100"], []],
    [
        ["QUOTATION"],
        ["Supplier", "Hudong", "Currency", "USD"],
        ["Date", date(2026, 3, 1), "Valid", "30 days"],
    ],
    [["Supplier:", "Hudong", "Currency:", "USD", "Phone:", "n/a"]],
    [["Supplier", "Currency"], ["Hudong", "USD"], []],
    [["报价单"], ["供方：", "沪东机械", "联系人：", "王"], ["备注"]],
]


@pytest.mark.parametrize("letterhead", LETTERHEADS)
@pytest.mark.parametrize("last", ["Remarks", "Note"])
@pytest.mark.parametrize("numbers", [(1, 5, 9.5), ("1", "5", "$9.50")])
def test_a_quotation_in_the_suppliers_own_words(letterhead, last, numbers):
    header = ["Pos", "Part", "Description", "Pcs", "Each", last]
    line = [numbers[0], "X-1", "Hex bolt", *numbers[1:], None]
    table = read(xlsx([*letterhead, header, line, line, [], ["Payment", "30 days"]]))
    assert (table.header_row, list(values(table))) == (len(letterhead) + 1, header)


def test_data_never_displaces_its_header():
    unknown = [["Ref", "Firm", None, "Town"], ["a", "Acme", "x", "Leeds"], ["b", "Note", "y", "York"]]
    narrow = [["code", "name"], ["a", "b", *"cdefghijkl"], ["m", "n", *"opqrstuvwx"]]
    mixed = [["code", "name", "Zip", "Floor"], ["a", "b", "LS1", "Top"], [1, 360, 10115, 2]]
    assert [read(xlsx(rows)).header_row for rows in (unknown, narrow, mixed)] == [1, 1, 1]


def test_duplicate_and_missing_headers_are_kept():
    table = read(xlsx([["code", "name", "Code"], ["a", "b", "c", None, "aside"]]))
    assert [(c.letter, c.header) for c in table.columns] == [
        ("A", "code"),
        ("B", "name"),
        ("C", "Code"),
        ("E", ""),
    ]


def test_a_repeated_or_translated_header_is_not_a_row():
    table = read(xlsx([HEADER, ["编码", "名称", "数量"], ROWS[0], HEADER, ROWS[1]]))
    assert (values(table), notices(table)) == (VALUES, {"repeated_header": {"rows": ["2", "4"]}})


def test_a_second_header_in_another_order_is_refused():
    assert refusal(xlsx([*TABLE, [], ["name", "code", "quantity"], ["Pin", "c", 3]])) == (
        "second_header",
        {"row": 5},
    )


def test_data_sorted_above_the_header_is_named():
    assert notices(read(xlsx([ROWS[0], HEADER, ROWS[1]]))) == {"rows_above_header": {"rows": ["1"]}}


def test_a_chosen_header_row():
    content = xlsx([*TABLE, [], ["x", "y"], [1, 2]])
    assert values(read(content, header_row=5)) == {"x": [1], "y": [2]}
    assert refusal(content, header_row=4) == ("blank_header_row", {"row": 4})


def test_merged_down_fills_each_row_and_adds_none():
    rows = [HEADER, ["a", "Bolt", 1], [None, "Nut"], ["b", "Pin", 2], []]
    table = read(xlsx(rows, merges=["A2:A3", "C2:C3", "A4:A5", "B4:B5", "C4:C5"]))
    assert values(table) == {"code": ["a", "a", "b"], "name": ["Bolt", "Nut", "Pin"], "quantity": [1, 1, 2]}
    assert notices(table) == {"merged_number": {"rows": ["2"]}}


def test_merged_across_fills_one_column():
    table = read(xlsx([*TABLE, ["Total", None, 3]], merges=["A4:B4"]))
    assert [column.cells[-1] for column in table.columns] == ["Total", "", 3]
    assert notices(table) == {"merged_across": {"rows": ["4"]}}


def test_a_column_that_is_two_cells_wide():
    table = read(xlsx([["code", None, "name"], ["a", None, "b"]], merges=["A1:B1", "A2:B2"]))
    assert (values(table), notices(table)) == ({"code": ["a"], "name": ["b"]}, {})


@pytest.mark.parametrize("merges", [["A2:A3", "B2:B3", "C2:D2"], ["C2:D2"]])
def test_a_header_of_two_rows(merges):
    rows = [["Suppliers"], ["code", "name", "Contact"], [None, None, "Name", "Phone"], ["a", "b", "c", "d"]]
    table = read(xlsx(rows, merges=["A1:D1", *merges]))
    assert values(table) == {"code": ["a"], "name": ["b"], "Contact Name": ["c"], "Phone": ["d"]}
    assert notices(table) == {}


def test_a_tall_note_beside_the_header_takes_no_rows():
    rows = [["code", "name", None, "Fill in every row"], ["a", "b"], ["c", "d"], ["e", "f"]]
    assert read(xlsx(rows, merges=["D1:D3"])).row_numbers == [2, 3, 4]


def test_the_best_visible_sheet_is_read_and_the_others_named():
    content = xlsx(
        Old=TABLE,
        Cover=[["Orders"]],
        Lists=[["code", "name"], ["x", "y"]],
        New=TABLE,
        Empty=[],
        hidden=["Old"],
    )
    assert notices(read(content)) == {"other_sheets": {"sheet": "New", "sheets": ["Old", "Lists"]}}


def test_a_hidden_sheet_is_the_last_resort():
    assert notices(read(xlsx(Cover=[["Orders"]], Old=TABLE, hidden=["Old"]))) == {
        "hidden_sheet": {"sheet": "Old"}
    }
    assert (
        read(xlsx(Quote=[["Part", "Pcs", "Each"], ["x", 1, 2]], Old=TABLE, hidden=["Old"])).sheet == "Quote"
    )


def test_a_templates_example_is_read_only_if_chosen():
    content, ignored = xlsx(Data=[HEADER], Example=TABLE), ["Example"]
    assert refusal(content, ignored_sheets=ignored) == ("no_rows", {"sheet": "Data", "row": 1})
    assert values(read(content, ignored_sheets=ignored, sheet=" example")) == VALUES
    assert notices(read(xlsx(Data=TABLE, Example=TABLE), ignored_sheets=ignored)) == {}
    assert refusal(content, sheet="Other") == (
        "sheet_missing",
        {"sheet": "Other", "sheets": ["Data", "Example"]},
    )
    assert refusal(xlsx(Example=TABLE), ignored_sheets=ignored) == ("no_data_sheet", {"sheets": ["Example"]})


def test_a_header_that_is_not_text_is_spelled_as_it_is_shown():
    assert list(values(read(xlsx([[*HEADER, 2026, "#REF!"], ROWS[0]])))) == [*HEADER, "2026", "#REF!"]
