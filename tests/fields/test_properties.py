"""Rules that hold for every cell."""

from datetime import UTC, date, datetime, timedelta
from decimal import Decimal
from zoneinfo import ZoneInfo

import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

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
    Field,
    Number,
    Phone,
    Text,
    WholeNumber,
)
from app.sheets.cells import ErrorValue, FormattedNumber, Uncalculated
from tests.fields.outcomes import outcome

TYPES = (Code, Text, Number, WholeNumber, Date, DateTime, Boolean, Country, Currency, Email, Phone)
FIELDS = [kind("field", "Field") for kind in TYPES] + [Choice("field", "Field", choices={"A": "1", "B": "x"})]
NUMBER, DAY, MOMENT = Number("n", "N"), Date("d", "D"), DateTime("t", "T")
ZONES = [ZoneInfo(key) for key in ("UTC", "Asia/Shanghai", "Europe/Berlin", "Australia/Lord_Howe")]

PIECES = (
    "0|1|7|12|25|234|2026|99999|2026-10-25|03/04/2026|02:30|.|,|-|+|/|:| |'|\"|=|(|)|%|E|E+11|T|Z|#|#N/A"
    "|*|¥|万|年|月|日|下午|pm|Mar|CET|a|x@y.com|@|\n|\r|\t|\x00|\ud800|\u200b|\u0301|\xa0|１|²|–|是|CN"
)
texts = st.lists(st.sampled_from(PIECES.split("|")), max_size=6).map("".join) | st.text(max_size=12)
numbers = st.floats() | st.integers() | st.integers(0, 10**8).map(lambda cents: cents / 100)
formats = st.text('0#?.,%"\\;[]$-@E+/ a', max_size=8)
cells = st.one_of(
    texts,
    numbers,
    st.builds(FormattedNumber, numbers, formats),
    st.dates() | st.datetimes() | st.times() | st.timedeltas() | st.booleans(),
    st.builds(ErrorValue, texts) | st.builds(Uncalculated, texts),
)
conventions = st.builds(
    Conventions,
    st.sampled_from([None, "DMY", "MDY"]),
    st.sampled_from([None, ".", ","]),
    st.sampled_from(ZONES),
)
columns = st.lists(texts | cells, min_size=5, max_size=12)
amounts = st.integers(1 - 10**18, 10**18 - 1).map(lambda units: Decimal(units).scaleb(-4))
days = st.dates(date(1906, 1, 1))


def assert_round_trip(field, value, chosen):
    again = field.convert_column([field.to_cell(value, chosen.zone)], chosen)
    assert (again.values, again.issues) == ([value], {})


@given(columns, conventions)
def test_any_cell_gives_a_storable_value_that_survives_an_export_or_one_error(column, chosen):
    for field in FIELDS:
        converted = field.convert_column(column, chosen)
        assert b"\\u0000" not in msgspec.json.encode(converted).replace(b"\\\\", b"")
        for at, value in enumerate(converted.values):
            severities = [issue.severity for issue in converted.issues.get(at, [])]
            if value is None:
                assert severities == ["ERROR"] or (isinstance(column[at], str) and not severities)
            else:
                assert "ERROR" not in severities
                assert_round_trip(field, value, chosen)


WITHOUT_SHORTCUT = {
    kind("field", "Field"): type("Slow", (kind,), {"_shortcut": Field._shortcut})("field", "Field")
    for kind in TYPES
}


@given(columns, conventions)
def test_shortcuts_change_nothing(column, chosen):
    for quick, slow in WITHOUT_SHORTCUT.items():
        assert quick.convert_column(column, chosen) == slow.convert_column(column, chosen)


@given(amounts | st.decimals(-999, 999, places=3), conventions)
def test_a_stored_number_survives_an_export(amount, chosen):
    value = NUMBER.from_stored(amount)
    assert Decimal(value) == amount
    assert_round_trip(NUMBER, value, chosen)


@given(amounts, st.sampled_from([",.", ".,", " ,", "\xa0.", "'."]), st.sampled_from(["-{}", "({})", "{}-"]))
def test_a_number_means_the_same_in_any_office(amount, marks, negative):
    digits = f"{abs(amount):,.4f}".translate(str.maketrans(",.", marks))
    assert outcome(NUMBER, negative.format(digits) if amount < 0 else digits) == (
        NUMBER.from_stored(amount),
        [],
    )


@given(days, conventions)
def test_a_stored_date_survives_an_export(day, chosen):
    assert_round_trip(DAY, DAY.from_stored(day), chosen)


@given(
    days, st.sampled_from(["%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%Y年%m月%d日", "%a %d %b %Y", "%B %d, %Y"])
)
def test_a_typed_date_is_right_or_ambiguous_and_never_swapped(day, layout):
    in_doubt = layout[1] in "dm" and day.day <= 12 and day.day != day.month
    expected = (None, ["error ambiguous_date"]) if in_doubt else (day.isoformat(), [])
    assert outcome(DAY, day.strftime(layout)) == expected


@given(st.datetimes(datetime(1906, 1, 1), timezones=st.just(UTC)), st.booleans(), conventions)
def test_a_stored_time_survives_an_export(moment, to_the_second, chosen):
    moment = moment.replace(microsecond=0) if to_the_second else moment
    value = MOMENT.from_stored(moment)
    assert datetime.fromisoformat(value) == moment
    assert_round_trip(MOMENT, value, chosen)


@pytest.mark.parametrize(
    "change", [datetime(2026, 3, 29, 1, tzinfo=UTC), datetime(2026, 10, 25, 1, tzinfo=UTC)]
)
def test_times_around_a_change_of_clocks_survive_an_export(change):
    for minutes in range(-90, 91, 15):
        value = MOMENT.from_stored(change + timedelta(minutes=minutes))
        assert_round_trip(MOMENT, value, Conventions(zone=ZoneInfo("Europe/Berlin")))


@settings(max_examples=25)
@given(st.sampled_from(PIECES.split("|")), st.sampled_from(PIECES.split("|")))
def test_a_very_long_cell_gives_a_short_issue(first, second):
    for field in FIELDS:
        converted = field.convert_column([f"1{(first + second) * 15000}1"], Conventions())
        assert len(msgspec.json.encode(converted)) < 1000
