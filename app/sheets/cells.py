"""What a cell can hold, and the table that the reader hands over."""

from datetime import date, datetime, time, timedelta

import msgspec


class FormattedNumber(msgspec.Struct, frozen=True):
    """A number whose format changes what its author saw: padded zeros, a percentage, literal text."""

    value: int | float
    format: str


class ErrorValue(msgspec.Struct, frozen=True):
    """A spreadsheet error, such as #N/A."""

    text: str


class Uncalculated(msgspec.Struct, frozen=True):
    """A formula that was saved without its result."""

    formula: str


SPREADSHEET_DIGITS = 15
# How our own workbooks spell such a formula, so that it is neither run nor taken for ordinary text.
UNCALCULATED_PREFIX = "#UNCALCULATED! "

# A blank cell is the empty string. Every cell of a text file is a string.
Cell = (
    str
    | bool
    | int
    | float
    | date
    | datetime
    | time
    | timedelta
    | FormattedNumber
    | ErrorValue
    | Uncalculated
)


class Notice(msgspec.Struct, frozen=True):
    """Something that was assumed or left out while reading a file."""

    reason: str
    params: dict[str, str | int | list[str]] = {}


class Column(msgspec.Struct):
    letter: str
    header: str
    cells: list[Cell]
    # A format that shows more than some of the cells hold: trailing zeros, or text around text.
    unread_format: str = ""


class Table(msgspec.Struct):
    """The rows under a header, by column, without the blank ones."""

    sheet: str
    header_row: int
    row_numbers: list[int]
    columns: list[Column]
    hidden_rows: list[int] = []
    notices: list[Notice] = []
