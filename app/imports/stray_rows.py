"""Totals and notes under a table are rows like any other. This says why they have so many blanks."""

import re

from app.core.errors import Fault
from app.core.i18n import N_
from app.fields import REQUIRED_MISSING
from app.importers.changes import Row
from app.sheets.cells import Cell, Table
from app.sheets.grid import is_filled

TOTAL = Fault(
    "IMPORT_ROW_NOT_DATA", N_("This row looks like a total. If it is, drop it or delete it."), reason="total"
)
NOTE = Fault(
    TOTAL.code,
    N_("This row has only one value. If it is a note or a heading, drop it or delete it."),
    reason="note",
)
_TOTAL_WORD = re.compile(
    r"\s*(?:(?:grand|sub)[ -]?)?(?:totals?|totale|totaal|sum|(?:zwischen|gesamt)?summe|gesamt)\b"
    r"|\s*[合总總小共]\s*[计計]",
    re.IGNORECASE,
)
# In a narrower table, a row with one value is as likely to be a record with a blank.
NARROWEST_WITH_NOTES = 4


def name_stray_rows(table: Table, rows: list[Row]) -> None:
    positions: dict[int, int] = {}
    for row in rows:
        if row.issues and (blank := next((i for i in row.issues if i.code == REQUIRED_MISSING.code), None)):
            positions = positions or {number: at for at, number in enumerate(table.row_numbers)}
            if fault := _looks_of([column.cells[positions[row.row_no]] for column in table.columns]):
                row.warn(fault, blank.field)


def _looks_of(cells: list[Cell]) -> Fault | None:
    if any(isinstance(cell, str) and _TOTAL_WORD.match(cell) for cell in cells):
        return TOTAL
    return NOTE if len(cells) >= NARROWEST_WITH_NOTES and sum(map(is_filled, cells)) == 1 else None
