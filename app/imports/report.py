"""The error report: every row of a batch with what is wrong beside it, ready to be corrected and uploaded."""

import asyncio
from typing import Any
from uuid import UUID
from zoneinfo import ZoneInfo

from openpyxl.cell import Cell as WrittenCell
from openpyxl.comments import Comment
from openpyxl.styles import PatternFill

from app.core.actor import Actor
from app.core.errors import Fault
from app.core.i18n import N_, Locale, translate
from app.core.runtime import Runtime
from app.fields import shown
from app.fields.base import STARS
from app.fields.columns import match_header
from app.importers.declaration import Importer
from app.importers.registry import importer_for
from app.imports import layout, lifetimes
from app.imports.batches import readable_batch
from app.imports.drafting import Draft
from app.imports.mapping import ERROR_COLUMN, headers_of
from app.imports.previewed import PREVIEWED
from app.imports.wording import issue_line
from app.sheets.cells import Cell, Column
from app.sheets.writing import CellMaker, new_workbook, to_bytes
from db.queries import entries
from db.queries.entries import EntryFilter, StoredEntry

NO_ROWS = Fault(
    "IMPORT_BATCH_ILLEGAL_STATUS", N_("This batch has no checked rows to report on."), 409, "no-rows"
)

FILLS = {
    "WARNING": PatternFill("solid", fgColor="FFFFF3CD"),
    "ERROR": PatternFill("solid", fgColor="FFF8D7DA"),
}
ERROR_COLUMN_HINT = N_(
    "For reading only. Correct the marked cells and upload this file: this column is ignored."
)
ERROR_COLUMN_WIDTH = 90
LEFT_OUT_WIDTH = 20


async def error_report(runtime: Runtime, actor: Actor, batch_id: UUID, locale: Locale) -> bytes:
    async with runtime.connection() as db:
        batch = await readable_batch(db, actor, batch_id)
        if batch.cleaned_at:
            raise lifetimes.EXPIRED()
        if not batch.total_rows:
            raise NO_ROWS()
        previewed = await PREVIEWED.find(db, runtime.keyring, batch.id)
        # With the rows at hand, only the entries that have issues are needed.
        wanted = EntryFilter(issue=[] if previewed else None)
        stored = await entries.page_of_entries(db, batch.id, wanted, None, 0)
    importer, zone = importer_for(batch.type), runtime.settings.zone

    def build() -> bytes:
        draft = previewed.as_draft(importer, zone) if previewed else draft_of_entries(importer, stored, zone)
        if previewed and not (batch.created_by_id == actor.user_id and actor.may(importer.permission)):
            _mask(importer, draft)
        return _workbook(
            importer, draft, {entry.row_no: entry.error_detail or [] for entry in stored}, locale
        )

    return await asyncio.to_thread(build)


def draft_of_entries(importer: Importer, stored: list[StoredEntry], zone: ZoneInfo) -> Draft:
    """Once an upload has been written, its masked entries are all that is left of it."""
    cells = {
        field.name: [field.to_cell((entry.payload or {}).get(field.name), zone) for entry in stored]
        for field in importer.fields
    }
    return Draft([entry.row_no for entry in stored], cells)


def _mask(importer: Importer, draft: Draft) -> None:
    for field in importer.personal:
        if field.name in draft.cells:
            draft.cells[field.name] = [
                cell and str(field.mask(shown(cell))) for cell in draft.cells[field.name]
            ]
    # Nobody has said what these columns hold, so they count as personal.
    for column in draft.left_out:
        column.cells = ["" if cell == "" else STARS for cell in column.cells]


def _workbook(
    importer: Importer, draft: Draft, issues: dict[int, list[dict[str, Any]]], locale: Locale
) -> bytes:
    # A field that the file lacks but some row needs gets an empty column to fill in.
    needed = {issue["field"] for found in issues.values() for issue in found if issue["severity"] == "ERROR"}
    fields = [field for field in importer.fields if field.name in draft.cells or field.name in needed]
    blank = [""] * len(draft.row_numbers)
    rows = list(zip(*(draft.cells.get(field.name, blank) for field in fields), strict=True))

    workbook = new_workbook()
    sheet, headers = layout.add_table(
        workbook, layout.DATA_SHEET, fields, locale, rows[: layout.SIZED_BY_ROWS]
    )
    for at, width in enumerate([*[LEFT_OUT_WIDTH] * len(draft.left_out), ERROR_COLUMN_WIDTH], len(fields)):
        layout.size_column(sheet, at, width)
    heading = CellMaker(sheet, font=layout.BOLD, fill=layout.PLAIN_HEADER)
    error_header = heading(translate(ERROR_COLUMN, locale))
    error_header.comment = Comment(translate(ERROR_COLUMN_HINT, locale), "Weighbridge", height=90, width=340)
    sheet.append(
        [
            *headers,
            *(heading(_left_out_header(importer, each, locale)) for each in draft.left_out),
            error_header,
        ]
    )

    makers = {severity: layout.field_cells(sheet, fields, FILLS.get(severity)) for severity in ("OK", *FILLS)}
    plain, wrapped = CellMaker(sheet), CellMaker(sheet, alignment=layout.WRAPPED)
    unformatted = CellMaker(sheet, fill=FILLS["ERROR"])

    def marked(cell: Cell, at: int, severity: str) -> WrittenCell:
        # The column's format could round a faulty number, or turn 2026 into a day in 1905.
        if severity == "ERROR" and isinstance(cell, int | float) and fields[at].number_format != "@":
            return unformatted(cell)
        return makers[severity][at](cell)

    for position, (row_no, row) in enumerate(zip(draft.row_numbers, rows, strict=True)):
        found = issues.get(row_no, [])
        worst = {
            each["field"]: each["severity"]
            for each in sorted(found, key=lambda each: each["severity"] == "ERROR")
        }
        cells = [
            marked(cell, at, worst.get(field.name, "OK"))
            for at, (field, cell) in enumerate(zip(fields, row, strict=True))
        ]
        detail = "\n".join(issue_line(importer, issue, locale) for issue in found)
        if detail:
            layout.size_row(sheet, position + 2, [detail], [ERROR_COLUMN_WIDTH])
        sheet.append([*cells, *(plain(column.cells[position]) for column in draft.left_out), wrapped(detail)])
    return to_bytes(workbook)


def _left_out_header(importer: Importer, column: Column, locale: Locale) -> str:
    """A column that the user set aside must not be taken for a field when the report is uploaded."""
    if match_header(column.header, headers_of(importer)):
        return translate(N_("{header} (not imported)"), locale).format(header=column.header)
    return column.header
