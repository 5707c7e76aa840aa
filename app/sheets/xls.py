"""Reads xls."""

from app.sheets.first_look import grid_of, open_values, worksheets
from app.sheets.grid import Grid, Merge, Sheet
from app.sheets.request import Allowance


def xls_sheets(content: bytes, allowance: Allowance) -> list[Sheet]:
    workbook = open_values(content)

    def load(index: int) -> Grid:
        values = workbook.get_sheet_by_index(index)
        grid = grid_of(values, allowance)
        grid.merges = [
            Merge(top + 1, left + 1, bottom + 1, right + 1)
            for (top, left), (bottom, right) in values.merged_cell_ranges or ()
        ]
        return grid

    return worksheets(workbook, load)
