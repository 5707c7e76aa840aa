"""A type's template: a sheet to fill in, notes on the fields, and made-up examples."""

import asyncio
from datetime import UTC, datetime
from functools import cache
from time import perf_counter
from typing import Any
from zoneinfo import ZoneInfo

from openpyxl import Workbook
from openpyxl.comments import Comment
from openpyxl.utils import get_column_letter, quote_sheetname
from openpyxl.worksheet.datavalidation import DataValidation

from app.core.actor import Actor
from app.core.i18n import LOCALES, N_, Locale, translate
from app.core.runtime import Runtime
from app.fields import Field, Reference, shown
from app.identity.rate_limits import RateLimit
from app.importers.declaration import Importer
from app.importers.registry import IMPORTERS
from app.imports import layout, timing
from app.sheets.request import MOST_ROWS
from app.sheets.writing import CellMaker, add_sheet, new_workbook, to_bytes

DOWNLOADS = RateLimit("template", hits=10, seconds=60)

NOTE_COLUMNS = {
    N_("Column"): 24,
    N_("Field name"): 22,
    N_("Required"): 12,
    N_("What to enter"): 70,
    N_("Allowed values"): 36,
    N_("Refers to"): 20,
    N_("Example"): 26,
    N_("Error codes"): 30,
}
LEGEND = N_("A yellow header is required. A header with a red frame takes the code of an existing record.")
# The drop-down lists stand to the right of the notes: written into a validation, they could be too long.
LISTS_START = len(NOTE_COLUMNS) + 2

_made: dict[tuple[Importer, Locale], bytes] = {}


async def download_template(runtime: Runtime, actor: Actor, importer: Importer, locale: Locale) -> bytes:
    actor.require(importer.permission)
    async with runtime.connection() as db:
        await DOWNLOADS.count(db, actor.user_id)
    if (importer, locale) not in _made:
        started = perf_counter()
        _made[importer, locale] = await asyncio.to_thread(template_workbook, importer, locale)
        async with runtime.connection() as db:
            await timing.observe(db, timing.TEMPLATE_SECONDS, perf_counter() - started)
    return _made[importer, locale]


def template_name(importer: Importer) -> str:
    return f"{importer.type}-template-{importer.schema_hash[:8]}.xlsx"


def template_workbook(importer: Importer, locale: Locale) -> bytes:
    workbook = new_workbook()
    _add_data_sheet(workbook, importer, locale)
    _add_notes(workbook, importer, locale)
    add_examples(workbook, layout.EXAMPLES_SHEET, importer, locale)
    return to_bytes(workbook)


@cache
def sample_workbook(importer: Importer, locale: Locale) -> bytes:
    """The examples as a data sheet, to try an import with."""
    workbook = new_workbook()
    add_examples(workbook, layout.DATA_SHEET, importer, locale)
    return to_bytes(workbook)


def add_examples(workbook: Workbook, title: str, importer: Importer, locale: Locale) -> None:
    zone = ZoneInfo("UTC")
    rows = [
        [field.to_cell(example.get(field.name), zone) for field in importer.fields]
        for example in importer.examples
    ]
    layout.add_rows(workbook, title, importer.fields, locale, rows)


def _add_data_sheet(workbook: Workbook, importer: Importer, locale: Locale) -> None:
    widths = [[_example(importer, field) for field in importer.fields]]
    sheet: Any
    sheet, headers = layout.add_table(workbook, layout.DATA_SHEET, importer.fields, locale, widths)
    for header, field in zip(headers, importer.fields, strict=True):
        example = _example(importer, field)
        hint = [
            _explanation(field, locale),
            example and translate(N_("For example: {example}"), locale).format(example=example),
        ]
        header.comment = Comment("\n".join(filter(None, hint)), "Weighbridge", height=140, width=340)
    notes = quote_sheetname(translate(layout.NOTES_SHEET, locale))
    for at, field in enumerate(_listed(importer), LISTS_START):
        source, column = (
            get_column_letter(at),
            get_column_letter(list(importer.by_name).index(field.name) + 1),
        )
        values = f"{notes}!${source}$2:${source}${len(field.choices) + 1}"
        # It offers the codes and refuses nothing, since a label in either language is just as good.
        cells = f"{column}2:{column}{MOST_ROWS + 1}"
        sheet.data_validations.append(DataValidation("list", values, allow_blank=True, sqref=cells))
    sheet.append(headers)


def _add_notes(workbook: Workbook, importer: Importer, locale: Locale) -> None:
    sheet = add_sheet(workbook, translate(layout.NOTES_SHEET, locale))
    for at, width in enumerate([*NOTE_COLUMNS.values(), 4, *[30] * len(_listed(importer))]):
        layout.size_column(sheet, at, width)
    plain, text = CellMaker(sheet), CellMaker(sheet, alignment=layout.WRAPPED)
    heading = CellMaker(sheet, font=layout.BOLD, fill=layout.PLAIN_HEADER, alignment=layout.WRAPPED)
    made = datetime.now(UTC).strftime("%Y-%m-%d %H:%M UTC")
    titles = [_in_both(title, locale) for title in NOTE_COLUMNS]
    notes = [_note(importer, field, locale) for field in importer.fields]
    rows = [
        [plain("templateSchemaHash"), plain(importer.schema_hash)],
        [plain(translate(N_("Generated"), locale)), plain(made)],
        [plain(translate(LEGEND, locale))],
        [],
    ]
    for maker, texts in [(heading, titles), *((text, note) for note in notes)]:
        rows.append(list(map(maker, texts)))
        layout.size_row(sheet, len(rows), texts, NOTE_COLUMNS.values())
    for offset, field in enumerate(_listed(importer)):
        for at, cell in enumerate([heading(translate(field.label, locale)), *map(plain, field.choices)]):
            rows += [[]] * (at == len(rows))
            rows[at] = (
                rows[at] + [plain(None) for _ in range(LISTS_START - 1 + offset - len(rows[at]))] + [cell]
            )
    for row in rows:
        sheet.append(row)


def _note(importer: Importer, field: Field, locale: Locale) -> list[str]:
    codes = {
        "IMPORT_REQUIRED_MISSING": field.required,
        "IMPORT_TYPE_MISMATCH": True,
        "IMPORT_ENUM_INVALID": field.kind == "enum",
        "IMPORT_FK_NOT_FOUND": isinstance(field, Reference),
        "IMPORT_DUPLICATE_KEY": field.name in importer.key,
    }
    return [
        _in_both(field.label, locale),
        field.name,
        _in_both(N_("Yes") if field.required else N_("No"), locale),
        "\n".join(_explanation(field, each) for each in _languages(locale)),
        "\n".join(f"{code} ({translate(label, locale)})" for code, label in field.choices.items()),
        _in_both(IMPORTERS[field.target].title, locale) if isinstance(field, Reference) else "",
        _example(importer, field),
        "\n".join(code for code, applies in codes.items() if applies),
    ]


def _listed(importer: Importer) -> list[Field]:
    return [field for field in importer.fields if field.choices]


def _example(importer: Importer, field: Field) -> str:
    examples = [*importer.examples, importer.more_examples]
    return next((shown(value) for each in examples if (value := each.get(field.name)) is not None), "")


def _explanation(field: Field, locale: Locale) -> str:
    return " ".join(
        translate(message, locale) for message in (field.expectation, field.description) if message
    )


def _languages(first: Locale) -> list[Locale]:
    return sorted(LOCALES, key=lambda locale: locale != first)


def _in_both(message: str, first: Locale) -> str:
    return "\n".join(translate(message, locale) for locale in _languages(first))
