from datetime import date, datetime, time, timedelta

import pytest

from app.sheets.cells import ErrorValue, FormattedNumber, Uncalculated
from app.sheets.number_formats import Effect, effect_of
from tests.sheets.files import cells, notices, raw_parts, raw_xlsx, read, text_row, values, zipped

HEADER = text_row(1, "code", "name")


def one_cell(cell, **kwargs):
    return cells(raw_xlsx(f'<row r="1">{cell}</row>', **kwargs)).get("A1", "")


@pytest.mark.parametrize(
    ("cell", "expected"),
    [
        ('<c r="A1" t="e"><v>#N/A</v></c>', ErrorValue("#N/A")),
        ("<c t='e' r='A1'><f>1/0</f><v>#DIV/0!</v></c>", ErrorValue("#DIV/0!")),
        ('<c t="e" vm="1"><v>#SPILL!</v></c>', ErrorValue("#SPILL!")),
        ('<c r="A1"><f>B1&amp;"x"</f></c>', Uncalculated('=B1&"x"')),
        ('<c r="A1"><f>B1</f><v></v></c>', Uncalculated("=B1")),
        ('<c r="A1">\n <f>B1</f>\n <v/>\n</c>', Uncalculated("=B1")),
        ('<c r="A1" t="str"><f>B1</f></c>', Uncalculated("=B1")),
        ('<c r="A1"><f t="shared" si="0"/></c>', Uncalculated("=")),
        ('<c r="A1" t="str"><f>""</f><v></v></c>', ""),
        ('<c r="A1" t="str"><f>""</f><v/></c>', ""),
        ('<c r="A1"><f>1-1</f><v>0</v></c>', 0),
        ('<c r="A1" t="inlineStr"><v>a &amp; b</v></c>', "a & b"),
        ('<c r="A1" t="inlineStr"><is><t>says t="e"</t></is></c>', 'says t="e"'),
        ('<c r="A1" t="b"><v>0</v></c>', False),
    ],
)
def test_what_a_cell_becomes(cell, expected):
    assert one_cell(cell) == expected


def test_zeros_stored_by_a_library_that_cannot_calculate_are_not_results():
    asks = '<calcPr fullCalcOnLoad="1"/>'
    zero = '<c r="A1"><f>B1*2</f><v>0</v></c>'
    assert one_cell(zero, settings=asks) == Uncalculated("=B1*2")
    assert one_cell(zero + '<c r="B1"><f t="shared" si="0"/><v>4</v></c>', settings=asks) == 0


def test_results_that_may_be_stale_are_warned_of():
    rows = HEADER + "<row><c><f>1+1</f><v>2</v></c></row>"
    assert "manual_calculation" in notices(
        read(raw_xlsx(rows, settings='<calcPr calcMode="manual" calcOnSave="0"/>'))
    )
    assert notices(read(raw_xlsx(rows, settings='<calcPr calcMode="manual"/>'))) == {}


@pytest.mark.parametrize(
    ("number_format", "stored", "expected"),
    [
        ("00000", "42", FormattedNumber(42, "00000")),
        (9, "0.13", FormattedNumber(0.13, "0%")),
        (4, "1200.5", 1200.5),
        (14, "46100", date(2026, 3, 19)),
        (27, "46100", date(2026, 3, 19)),
        (58, "46100", date(2026, 3, 19)),
        (22, "46100.75", datetime(2026, 3, 19, 18)),
        (32, "0.5", time(12)),
        (46, "1.5", timedelta(hours=36)),
        (14, "-3", -3),
        (14, "20260319", 20260319),
    ],
)
def test_number_formats(number_format, stored, expected):
    assert one_cell(f'<c r="A1" s="1"><v>{stored}</v></c>', formats=[number_format]) == expected


def test_a_format_for_numbers_leaves_text_alone():
    assert one_cell('<c r="A1" s="1" t="s"><v>1</v></c>', formats=["000"], strings=["a", "7"]) == "7"


def test_the_1904_date_system():
    cell = '<c r="A1" s="1"><v>1</v></c>'
    assert one_cell(cell, formats=[31], settings='<workbookPr date1904="true"/>') == date(1904, 1, 2)


EFFECTS = {
    Effect.NONE: [
        *("General", "@", "0", "0.00", "#,##0.00", "0.00E+00", "# ?/?", "# ##0.00", "G/通用格式", ""),
        *('"¥"#,##0.00;[Red]\\-"¥"#,##0.00', "#,##0.00\\ [$€-407]", '"HK$"#,##0', '0.00"元"', "[$USD] 0.0"),
        *('_("$"* #,##0.00_);_("$"* \\(#,##0.00\\);_("$"* "-"??_);_(@_)', "0_ ", "0.00_);[Red](0.00)"),
    ],
    Effect.RESHAPES: [
        *("00", "000000", "0%", "0.0%", '"SKU"0', '"PO-"0000', "\\A0", "#-###", "#,##0,", '0.0,,"M"'),
        *('0" days"', 'General"kg"', "[<=9999999]###-####;(###) ###-####", '0!.0,"万"', "0.00 USD"),
    ],
    Effect.DATE: [
        *("yyyy-mm-dd", "DD.MM.YY", 'yyyy"年"m"月"d"日"', "[$-F800]dddd\\,\\ mmmm\\ dd", "h:mm AM/PM"),
        *("mm:ss.000", "[DBNum1][$-804]m月d日;@"),
    ],
    Effect.DURATION: ["[h]:mm", "[mm]:ss"],
}


@pytest.mark.parametrize("effect", EFFECTS)
def test_the_effect_of_a_format(effect):
    assert [code for code in EFFECTS[effect] if effect_of(code) is not effect] == []


def test_a_prefixed_sheet_without_references_gets_the_same_second_look():
    parts = raw_parts("", formats=["000"])
    parts["xl/worksheets/one.xml"] = (
        '<x:worksheet xmlns:x="urn:x"><x:sheetData>'
        '<x:row><x:c t="str"><x:v>code</x:v></x:c><x:c t="str"><x:v>name</x:v></x:c></x:row>'
        '<x:row/><x:row hidden="true"><x:c s="1"><x:v>7</x:v></x:c><x:c t="e"><x:v>#REF!</x:v></x:c></x:row>'
        "</x:sheetData></x:worksheet>"
    )
    table = read(zipped(parts))
    assert values(table) == {"code": [FormattedNumber(7, "000")], "name": [ErrorValue("#REF!")]}
    assert table.hidden_rows == table.row_numbers == [3]


def test_part_names_may_have_backslashes_and_capitals():
    parts = raw_parts(HEADER + text_row(2, "a", "b"))
    renamed = {name.replace("/", "\\").title(): part for name, part in parts.items()}
    assert values(read(zipped(renamed))) == {"code": ["a"], "name": ["b"]}


def test_a_style_with_alternatives_counts_once():
    parts = raw_parts('<row><c s="1"><v>5</v></c><c s="2"><v>5</v></c></row>')
    parts["xl/styles.xml"] = (
        '<styleSheet><cellXfs><xf/><AlternateContent><Choice><xf numFmtId="0"/></Choice>'
        '<Fallback><xf numFmtId="0"/></Fallback></AlternateContent><xf numFmtId="9"/></cellXfs></styleSheet>'
    )
    assert cells(zipped(parts)) == {"A1": 5, "B1": FormattedNumber(5, "0%")}


def test_hidden_rows_and_columns_are_read_and_named():
    rows = [text_row(number, "a", "b").replace(">", f" {how}>", 1) for number, how in HIDING.items()]
    columns = '<cols><col min="2" max="16384" hidden="1"/></cols>'
    table = read(raw_xlsx(HEADER + "".join(rows), before=columns))
    assert (table.row_numbers, table.hidden_rows) == ([2, 3, 4, 5], [2, 4])
    assert notices(table) == {"hidden_columns": {"columns": ["B"]}}


HIDING = {2: 'hidden="1"', 3: 'hidden="false"', 4: 'ht="0"', 5: 'ht="0.5"'}


@pytest.mark.parametrize("far", ["XFD1048576", "B1048576", "XFD900"])
def test_a_far_off_value_keeps_its_place_and_costs_no_memory(far):
    rows = (
        HEADER
        + text_row(2, "a", "b")
        + f'<row r="{far.lstrip("BXFD")}"><c r="{far}" t="e"><v>#N/A</v></c></row>'
    )
    found = cells(raw_xlsx(rows))
    assert found == {"A1": "code", "B1": "name", "A2": "a", "B2": "b", far: ErrorValue("#N/A")}


def test_formatting_and_empty_formulas_far_below_the_rows_do_not_count():
    formulas = "".join(f'<row r="{n}"><c r="A{n}" t="str"><f>""</f><v></v></c></row>' for n in range(3, 6000))
    styled = '<row r="1048576"><c r="XFD1048576" s="1"/></row>'
    table = read(raw_xlsx(HEADER + text_row(2, "a", "b") + formulas + text_row(7000, "c") + styled))
    assert table.row_numbers == [2, 7000]
