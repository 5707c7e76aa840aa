"""Chooses the sheet that holds the table."""

from typing import NamedTuple

from app.sheets.cells import Notice, Table
from app.sheets.cutting import cut_table
from app.sheets.errors import Unreadable
from app.sheets.grid import Grid, Sheet, is_filled, listed
from app.sheets.header_row import Candidate, assess, find_header
from app.sheets.request import TableRequest


class Option(NamedTuple):
    sheet: Sheet
    grid: Grid
    header: Candidate

    def rank(self) -> tuple[bool, bool, bool, float]:
        header = self.header
        has_rows = header.position + 1 < len(self.grid.rows)
        in_sight = not self.sheet.hidden and (header.certain or (has_rows and header.labels > 2))
        return in_sight, header.certain, has_rows, header.known if header.certain else header.score


def find_table(sheets: list[Sheet], request: TableRequest) -> Table:
    loaded = [(sheet, grid) for sheet in _allowed(sheets, request) if (grid := sheet.load()).rows]
    if not loaded:
        raise Unreadable("empty")
    options = [Option(sheet, grid, header) for sheet, grid in loaded if (header := _header(grid, request))]
    if not options:
        raise Unreadable("blank_header_row", {"row": request.header_row or 0})
    best = max(options, key=Option.rank)
    table = cut_table(best.sheet.name, best.grid, best.header.position, request)
    if best.sheet.hidden and not request.sheet:
        table.notices.append(Notice("hidden_sheet", {"sheet": table.sheet}))
    if others := [sheet.name for sheet, grid in loaded if sheet is not best.sheet and _has_data(grid)]:
        table.notices.append(Notice("other_sheets", {"sheet": table.sheet, "sheets": listed(others)}))
    return table


def _allowed(sheets: list[Sheet], request: TableRequest) -> list[Sheet]:
    names = listed([sheet.name for sheet in sheets])
    if not request.sheet:
        ignored = set(map(_loosely, request.ignored_sheets))
        allowed = [sheet for sheet in sheets if _loosely(sheet.name) not in ignored]
        if sheets and not allowed:
            raise Unreadable("no_data_sheet", {"sheets": names})
        return allowed
    exact = [sheet for sheet in sheets if sheet.name == request.sheet]
    if chosen := exact or [sheet for sheet in sheets if _loosely(sheet.name) == _loosely(request.sheet)]:
        return chosen[:1]
    raise Unreadable("sheet_missing", {"sheet": request.sheet[:100], "sheets": names})


def _loosely(name: str) -> str:
    return name.strip().casefold()


def _header(grid: Grid, request: TableRequest) -> Candidate | None:
    if request.header_row is None:
        return find_header(grid, request.headers)
    if request.header_row in grid.row_numbers:
        return assess(grid, grid.row_numbers.index(request.header_row), request.headers)
    return None


def _has_data(grid: Grid) -> bool:
    return len(grid.rows) > 1 or sum(map(is_filled, grid.rows[0])) > 1
