"""More spellings than the manual shows."""

from datetime import date, datetime, time, timedelta
from zoneinfo import ZoneInfo

import pytest

from app.core.errors import describe
from app.fields import (
    Boolean,
    Choice,
    Code,
    Conventions,
    Country,
    Currency,
    Date,
    DateTime,
    Email,
    Number,
    Phone,
    Text,
    WholeNumber,
    shown,
)
from app.sheets.cells import ErrorValue, FormattedNumber, Uncalculated
from tests.fields.outcomes import only_issue, outcome

# Any translated message serves as a label.
ANSWER = Choice("answer", "Answer", choices={"FREE_TEXT": "Any text.", "A+": "Best", "A-": "Good"})
CODE, TEXT, NUMBER = Code("code", "Code"), Text("note", "Note"), Number("price", "Price")
DAY, MOMENT = Date("day", "Day"), DateTime("start", "Start")
COUNTRY, CURRENCY = Country("country", "Country"), Currency("currency", "Currency")

SAME = [
    (CODE, "AB-1", "\xa0AB-1\u200b|\ufeffAB-1|A\u00adB\u20111|ＡＢ－１|\u3000AB-1\t"),
    (CODE, "10²", "10²"),
    (TEXT, "a  b\nc", " a  b\r\nc\n|a  b\rc|a  b\vc|a  b\u2028c"),
    (
        NUMBER,
        "1234567.5",
        "1,234,567.50|1.234.567,5|1\u202f234\u202f567,5|1’234’567.5|123.45675万|+1234567.5",
    ),
    (NUMBER, "-0.5", "−0.5|-.5|-0,500|(0.5)|（0。5）|0.5-|–0.5|-5e-1"),
    (NUMBER, "0", "-0|0,000|0.00|(0)"),
    (NUMBER, "99999999999999.9999", "99,999,999,999,999.9999"),
    (DAY, "2026-03-24", "2026.3.24|24/3/2026|3-24-2026|24MAR2026|24 de marzo de 2026|mar 24 mars 2026"),
    (
        DAY,
        "2026-03-24",
        "二〇二六年三月二十四日|２０２６年０３月２４号（周二）|2026-03-24T00:00:00Z|Tuesday, 24 March 2026",
    ),
    (MOMENT, "2026-03-24T15:00:00Z", "24.03.2026 15.00|24.03.2026 15 Uhr|24/03/2026 15h00|Mar 24 2026 3pm"),
    (MOMENT, "2026-03-24T15:00:00Z", "20260324T150000Z|20260324150000|2026/3/24 下午 3:00|2026年3月24日15时"),
    (MOMENT, "2026-03-24T15:00:00Z", "2026-03-24 23:00 UTC+8|2026-03-24T10:00-05:00|2026-03-24 11:00 EDT"),
    (MOMENT, "2026-03-24T15:00:00Z", "Tue Mar 24 15:00:00 UTC 2026|2026-03-24 20:30:00 +0530"),
    (MOMENT, "2026-03-24T00:05:00Z", "3/24/2026 12:05 AM|2026-03-24 凌晨0:05|2026-03-23 晚上11:05 -0100"),
    (COUNTRY, "GB", "gb|GBR|U.K.|united kingdom|英国|United Kingdom (GB)"),
    (COUNTRY, "CI", "Côte d’Ivoire|cote d'ivoire|Ivory Coast"),
    (CURRENCY, "CNY", "cny |ＣＮＹ|rmb|人民币|Chinese Yuan|CNY 人民币"),
    (ANSWER, "FREE_TEXT", "free text|Free-Text|any text|任意文本。|FREE_TEXT (Any text)"),
    (ANSWER, "A+", "a+|Best"),
    (Boolean("frozen", "Frozen"), True, "Yes|TRUE|ｙ|1.0|√|✔\ufe0f|WAHR|sí"),
    (Boolean("frozen", "Frozen"), False, "No|false|否|0|×|nein"),
    (
        Email("email", "Email"),
        "o'k@example.com",
        "mailto:o'k@Example.COM|<o'k@example.com>;|o'k＠example。com",
    ),
    (Phone("phone", "Phone"), "+86 21-5550", "'+86 21-5550|＋86\xa021–5550|\u202a+86 21-5550\u202c"),
]
REFUSED = [
    (NUMBER, "not_a_number", "1/2|1万2|~5|>5|5+|--5|(5|inf|1_000|٣|十二|TRUE"),
    (NUMBER, "bad_grouping", "10 20|1,23,4|1.2.3|1,234.567,8|1,2万"),
    (NUMBER, "unit", "5k|10²|2 dozen|3箱"),
    (NUMBER, "ambiguous_number", "1.234|-1,000|€12.500"),
    (NUMBER, "placeholder", "-|—|n/a|NULL|无"),
    (NUMBER, "error_cell", "#DIV/0!|#NAME?|#NV|#¡VALOR!|Err:502"),
    (DAY, "not_a_date", "Q1 2026|2026-03-04?|ca. 2026-03-04|2026-03-04 to 2026-03-05|-20260304|04032026"),
    (DAY, "incomplete_date", "2026-03|Mar-26|3/4|2026年3月|08:00"),
    (DAY, "no_such_day", "2026-13-04|29.02.2026|00.00.0000|31/31/2026"),
    (MOMENT, "unclear_zone", "2026-07-04 08:00 CET|2026-03-04 08:00 Mars/Base|2026-03-04 08:00 +25:00"),
    (MOMENT, "time_range", "2026-03-04 22:00-06:00|2026-03-04 8:00 -12:00"),
    (MOMENT, "no_such_time", "2026-03-04 13:00 AM|2026-03-04 08:61|2026-03-04 24:01"),
    (MOMENT, "unlikely_year", "9999-12-31 23:59:00 -05:00|9999-12-31 24:00|0026-03-04 08:00"),
    (TEXT, "bad_character", "a\x1bb|a\ud800|a\x9db|\uffff"),
    (COUNTRY, "country", "Congo|EU|China (DE)"),
]


@pytest.mark.parametrize(("field", "value", "spellings"), SAME)
def test_spellings_of_one_value(field, value, spellings):
    for spelling in spellings.split("|"):
        assert outcome(field, spelling) == (value, []), spelling


@pytest.mark.parametrize(("field", "reason", "spellings"), REFUSED, ids=[row[1] for row in REFUSED])
def test_spellings_that_are_refused(field, reason, spellings):
    for spelling in spellings.split("|"):
        assert outcome(field, spelling) == (None, [f"error {reason}"]), ascii(spelling)


@pytest.mark.parametrize("field", [CODE, TEXT, NUMBER, DAY, MOMENT, COUNTRY, ANSWER])
def test_a_blank_is_no_issue(field):
    converted = field.convert_column(["", " ", "\u200b\xa0\n"], Conventions())
    assert (converted.values, converted.issues) == ([None] * 3, {})


def test_true_is_not_one():
    converted = WholeNumber("n", "N").convert_column([1, True, 1.0, True], Conventions())
    assert converted.values == ["1", None, "1", None]
    assert list(converted.issues) == [1, 3]


def test_an_abbreviation_with_several_meanings_is_the_configured_zones():
    cell = "2026-01-04 08:00 CST"
    assert outcome(MOMENT, cell, zone=ZoneInfo("Asia/Shanghai")) == ("2026-01-04T00:00:00Z", [])
    assert outcome(MOMENT, cell, zone=ZoneInfo("America/Chicago")) == ("2026-01-04T14:00:00Z", [])


def test_times_settle_the_date_order_too():
    assert outcome(MOMENT, "03/04/2026 08:00", ["25/04/2026 09:00"]) == ("2026-04-03T08:00:00Z", [])


def test_no_swap_is_suspected_once_the_spreadsheet_has_converted_a_late_day():
    assert outcome(DAY, date(2026, 3, 4), ["25/04/2026", date(2026, 3, 20)]) == ("2026-03-04", [])


def test_float_noise_in_a_time_is_dropped():
    assert outcome(MOMENT, datetime(2026, 3, 4, 23, 59, 59, 999997)) == ("2026-03-05T00:00:00Z", [])


def test_a_number_cell_past_fifteen_digits_is_not_cut_in_silence():
    assert outcome(NUMBER, 12345678901234.56) == ("12345678901234.6", ["warning calculation_noise"])


def test_a_number_cell_says_nothing_of_the_decimal_mark():
    assert outcome(NUMBER, "1,234", [10.5, "5万"]) == (None, ["error ambiguous_number"])


def test_an_unknown_choice_lists_the_choices_and_the_nearest():
    issue = only_issue(ANSWER, "free txet")
    assert describe(issue.code, issue.params, "en-US") == (
        "“free txet” is not one of the choices. Use one of: FREE_TEXT, A+, A-. Did you mean FREE_TEXT?"
    )


def test_a_long_list_of_choices_is_cut():
    issue = only_issue(Choice("stage", "Stage", choices={code: code for code in "ABCDEFG"}), "Z")
    assert (issue.code, issue.params["allowed"], issue.params["count"]) == (
        "IMPORT_ENUM_INVALID",
        [*"ABCDE"],
        7,
    )


def test_countries_and_currencies_get_suggestions():
    assert only_issue(COUNTRY, "Germny").params["suggestions"] == ["DE"]
    assert only_issue(CURRENCY, "UDS").params["suggestions"] == ["USD"]
    assert only_issue(CURRENCY, "¥").params["suggestions"] == ["CNY", "JPY"]


@pytest.mark.parametrize(
    ("cell", "text"),
    [
        (0.1 + 0.2, "0.3"),
        (1e21, "1" + "0" * 21),
        (False, "FALSE"),
        (datetime(2026, 3, 4), "2026-03-04"),
        (time(8, 30), "08:30:00"),
        (timedelta(hours=26, seconds=5), "26:00:05"),
        (ErrorValue("#N/A"), "#N/A"),
        (Uncalculated("A1+1"), "=A1+1"),
        (FormattedNumber(2155500100, "(000) 000-0000"), "(215) 550-0100"),
        (FormattedNumber(1234567, "0000"), "1234567"),
        (FormattedNumber(-1234.5, '#,##0.00" kg";[Red](#,##0.00)'), "(1,234.50)"),
        (FormattedNumber(-5, "000"), "-005"),
        (FormattedNumber(0.1234, "0.0%"), "12.3%"),
        (FormattedNumber(125000, '0!.0,"万"'), "12.5万"),
        (FormattedNumber(5, 'General"号"'), "5号"),
        (FormattedNumber(5, ";;;"), "5"),
        ("a\x00b", "a\ufffdb"),
    ],
)
def test_shown(cell, text):
    assert shown(cell) == text
