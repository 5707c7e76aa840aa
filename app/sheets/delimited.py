"""Reads csv and tsv. A record is a row, so row numbers are the ones that a spreadsheet would show."""

import csv
import math
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from io import StringIO
from itertools import count, islice
from operator import itemgetter
from typing import cast

from charset_normalizer import from_bytes

from app.sheets.cells import Cell, Notice
from app.sheets.errors import Unreadable
from app.sheets.grid import LAST_COLUMN, SPACE, Grid, rows_notice
from app.sheets.header_row import known_fields
from app.sheets.request import ROWS_SEARCHED, Allowance, TableRequest

NO_DELIMITER = "\x1f"
DELIMITERS = NO_DELIMITER + "\t,;|"
LONGEST_CELL = 32_767
SAMPLE = 200_000
ENCODINGS = {"utf_8": "UTF-8", "utf_16": "UTF-16", "gb18030": "GB18030", "cp1252": "Windows-1252"}
_SEPARATOR_LINE = re.compile(r'"?sep=([^"\r\n])"?[,;\t]*(?:\r\n?|\n)', re.IGNORECASE)
_TEXT_FORMULA = re.compile(r'="([^"]*)"')
_MARKUP = {
    "xml": re.compile(r"(?!.*<html)\s*<(?:\?xml|\w+[^<>]*\sxmlns)", re.I | re.S),
    "html": re.compile(
        r"\s*(?:<.{0,2000}?)??<(?:!doctype html|html|table|body|head|meta|div)\b|mime-version:", re.I | re.S
    ),
    "json": re.compile(r'\s*(?:\[\s*)?\{\s*"[^"]*"\s*:'),
}


def read_text(content: bytes, request: TableRequest, allowance: Allowance) -> Grid:
    text, notices = _decode(content, request.encoding)
    text = text.lstrip("\ufeff").rstrip("\0\x1a")
    _refuse_other_text(text)
    if declared := _SEPARATOR_LINE.match(text):
        text, delimiter = text[declared.end() :], declared[1]
    else:
        delimiter = max(DELIMITERS, key=lambda choice: _fitness(text[:SAMPLE], choice, request.headers))
    grid = _parse(text, delimiter, allowance)
    grid.notices += notices + _swallowed_rows(grid, text, delimiter)
    if '="' in text:
        grid.rows = [list(map(_without_text_formula, row)) for row in grid.rows]
    return grid


def _decode(content: bytes, chosen: str | None) -> tuple[str, list[Notice]]:
    name = chosen or _likely_encoding(content)
    try:
        text = content.decode(name)
    except UnicodeError:
        raise Unreadable("wrong_encoding", {"encoding": name}) from None
    except (LookupError, ValueError):
        raise Unreadable("unknown_encoding", {"encoding": name[:40]}) from None
    return text, [] if chosen or name.startswith("UTF") else [Notice("encoding", {"encoding": name})]


def _likely_encoding(content: bytes) -> str:
    matches = from_bytes(
        content, steps=64, threshold=math.inf, cp_isolation=list(ENCODINGS), preemptive_behaviour=False
    )
    if not matches:
        raise Unreadable("not_text")
    # Bytes that are valid UTF-8 are so on purpose, however odd the text looks to the detector.
    return ENCODINGS[min(matches, key=lambda match: match.encoding != "utf_8").encoding]


def _refuse_other_text(text: str) -> None:
    if not text.strip(DELIMITERS + SPACE):
        raise Unreadable("empty")
    for reason, opening in _MARKUP.items():
        if opening.match(text[:4096]):
            raise Unreadable(reason)
    if "\0" in text:
        raise Unreadable("nul", {"line": text.count("\n", 0, text.index("\0")) + 1})


def _records(text: str, delimiter: str, strict: bool) -> Iterator[list[str]]:
    csv.field_size_limit(LONGEST_CELL)
    spaced = f'{delimiter} "' in text
    return csv.reader(StringIO(text, newline=""), delimiter=delimiter, strict=strict, skipinitialspace=spaced)


def _fitness(sample: str, delimiter: str, headers: dict[str, str]) -> tuple[int, int, int]:
    """The right delimiter brings out known headers or, failing that, many rows of one length."""
    rows: list[list[str]] = []
    with suppress(csv.Error):
        rows.extend(islice(filter(any, _records(sample, delimiter, strict=False)), ROWS_SEARCHED))
    known = max((len(known_fields(row, headers)) for row in rows), default=0)
    lengths = Counter(len(row) for row in rows if len(row) > 1)
    alike, length = max(((times, length) for length, times in lengths.items()), default=(0, 0))
    # A known header alone on the first line opens a list of one column, unless the rest is plainly a table.
    if delimiter == NO_DELIMITER and rows and known_fields(rows[0], headers):
        alike, length = 2, 2
    return (known if known > 1 else 0), alike, length


def _parse(text: str, delimiter: str, allowance: Allowance) -> Grid:
    records, counter = _records(text, delimiter, strict=True), count(1)
    numbered = filter(itemgetter(1), zip(counter, records, strict=False))
    filled = (pair for pair in numbered if "".join(pair[1]).strip(SPACE))
    try:
        kept = list(islice(filled, allowance.rows))
    except csv.Error as error:
        reason = "long_cell" if "field limit" in str(error) else "broken_quote"
        raise Unreadable(reason, {"row": next(counter) - 1}) from None
    rows = [row for _, row in kept]
    lengths = list(map(len, rows))
    width = max(lengths, default=0)
    if width > LAST_COLUMN:
        raise Unreadable("too_many_columns", {"limit": LAST_COLUMN})
    allowance.spend(cells=width * len(rows))
    for row in rows:
        row += [""] * (width - len(row))
    grid = Grid([number for number, _ in kept], range(1, width + 1), cast(list[list[Cell]], rows))
    grid.lengths = lengths
    try:
        grid.unread_rows = sum(map(any, records))
    except csv.Error:
        grid.unread_rows = 1
    return grid


def _swallowed_rows(grid: Grid, text: str, delimiter: str) -> list[Notice]:
    """A quote left open is closed by the next one, such as an inch mark, and takes in the rows between."""
    if '"' not in text or not grid.rows:
        return []
    separators = max(Counter(grid.lengths).most_common(1)[0][0] - 1, 1)
    suspects = [
        number
        for number, row in zip(grid.row_numbers, cast(list[list[str]], grid.rows), strict=True)
        if "\n" in (line := "".join(row)) or "\r" in line
        if any(("\n" in cell or "\r" in cell) and cell.count(delimiter) >= separators for cell in row)
    ]
    return rows_notice("rows_in_a_cell", suspects)


def _without_text_formula(cell: Cell) -> Cell:
    """Exporters write ="007" to stop a spreadsheet from dropping the zeros."""
    match = _TEXT_FORMULA.fullmatch(cell) if isinstance(cell, str) else None
    return match[1] if match else cell
