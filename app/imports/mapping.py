"""Which of a table's columns is which field."""

from collections import Counter
from dataclasses import dataclass
from functools import cache

from app.core.digest import digest
from app.core.errors import Fault
from app.core.i18n import LOCALES, N_, translate
from app.fields import Code, Text
from app.fields.columns import known_headers, match_header, near_fields
from app.importers.declaration import Importer
from app.imports.recipe import Recipe
from app.imports.wording import remark
from app.sheets.cells import Column, Table
from app.sheets.headers import normalise_header
from db.queries.batches import Remark
from db.queries.column_maps import ColumnMap

ERROR_COLUMN = N_("Error detail")
QUOTED_LENGTH = 80
MOST_COLUMNS_NAMED = 30

COLUMN_MISSING = Fault(
    "IMPORT_COLUMN_MISSING",
    N_("The headers in row {headerRow} lack these required columns: {fields}. Add or map them."),
)
COLUMN_TWICE = Fault(
    "IMPORT_FILE_INVALID",
    N_("Columns {columns} are all headed {field}. Remove or rename all but one, or map the right one."),
    reason="duplicate-column",
)
IGNORED = Fault("IMPORT_COLUMN_IGNORED", N_("Column {column} (“{header}”) is not imported."))
IGNORED_UNHEADED = Fault(
    IGNORED.code, N_("Column {column} has no header, and is not imported."), reason="no-header"
)
IGNORED_MORE = Fault(IGNORED.code, N_("These columns are not imported either: {columns}."), reason="more")
REMEMBERED = Fault(
    "IMPORT_MAPPING_REMEMBERED",
    N_("The columns are mapped as they were for these headers last time: {columns}."),
)
FORMAT_UNREAD = Fault(
    "IMPORT_FORMAT_IGNORED",
    N_(
        "Column {column} has the format {format}, which shows more than its cells hold. What they hold was "
        "read. If the rest belongs to the values, format the column as text and enter them again."
    ),
)
NO_SUCH_COLUMN = Fault("IMPORT_REVISION_UNUSED", N_("There is no column “{header}” to map."), reason="column")


@cache
def headers_of(importer: Importer) -> dict[str, str]:
    return known_headers(importer.fields)


@dataclass(frozen=True)
class Mapping:
    """`fields` runs beside `columns`, with None for a column that is left out."""

    importer: Importer
    columns: list[Column]
    fields: list[str | None]
    # What a person decided, now or last time, for these same headers.
    decided: ColumnMap
    remarks: list[Remark]

    @property
    def mapped(self) -> dict[str, Column]:
        return {field: column for column, field in zip(self.columns, self.fields, strict=True) if field}

    @property
    def left_out(self) -> list[Column]:
        pairs = zip(self.columns, self.fields, strict=True)
        return [column for column, field in pairs if not field and any(cell != "" for cell in column.cells)]

    def check(self, required: list[str], header_row: int) -> None:
        """If no header is known, the "headers" may be a row of personal data, so none is quoted."""
        for field, count in Counter(filter(None, self.fields)).items():
            if count > 1:
                pairs = zip(self.columns, self.fields, strict=True)
                raise COLUMN_TWICE(
                    field=field, columns=[column.letter for column, its in pairs if its == field]
                )
        if missing := [field for field in required if field not in self.fields]:
            near = [
                column for column in self.left_out[:MOST_COLUMNS_NAMED] if {*self.near(column)} & {*missing}
            ]
            suggestions = [column.header[:QUOTED_LENGTH] for column in near[:3] if any(self.fields)]
            raise COLUMN_MISSING(
                field=missing[0], fields=missing, headerRow=header_row, suggestions=suggestions
            )

    def near(self, column: Column) -> list[str]:
        return near_fields(
            column.header, [field for field in self.importer.fields if field.name not in self.fields]
        )

    def left_out_remarks(self) -> list[Remark]:
        left_out = self.left_out
        remarks = [
            remark(
                IGNORED,
                column=column.letter,
                header=column.header[:QUOTED_LENGTH],
                suggestions=self.near(column),
            )
            if column.header
            else remark(IGNORED_UNHEADED, column=column.letter)
            for column in left_out[:MOST_COLUMNS_NAMED]
        ]
        more = [column.letter for column in left_out[MOST_COLUMNS_NAMED:]]
        return [*remarks, remark(IGNORED_MORE, columns=more)] if more else remarks


def map_columns(importer: Importer, table: Table, recipe: Recipe, remembered: list[ColumnMap]) -> Mapping:
    own = {normalise_header(translate(ERROR_COLUMN, locale)) for locale in LOCALES}
    columns = [column for column in table.columns if normalise_header(column.header) not in own]
    keys = _keys(columns)
    headers_digest = digest(sorted(key for key, column in zip(keys, columns, strict=True) if column.header))
    recalled = next((known.columns for known in remembered if known.headers_digest == headers_digest), {})
    recalled = {key: field for key, field in recalled.items() if field is None or field in importer.by_name}
    chosen, remarks = _chosen(columns, keys, recipe)
    decided = {key: None if field in chosen.values() else field for key, field in recalled.items()} | chosen

    def field_of(key: str, column: Column) -> str | None:
        matched = match_header(column.header, headers_of(importer))
        return decided.get(key, None if matched in decided.values() else matched)

    fields = list(map(field_of, keys, columns))
    applied = [
        f"{column.header[:QUOTED_LENGTH]} → {field}"
        for key, column, field in zip(keys, columns, fields, strict=True)
        if field and key in recalled and key not in chosen
    ]
    remarks += [remark(REMEMBERED, columns=applied)] if applied else []
    remarks += [
        remark(FORMAT_UNREAD, column=column.letter, format=column.unread_format[:QUOTED_LENGTH])
        for column, field in zip(columns, fields, strict=True)
        if field and column.unread_format and isinstance(importer.by_name[field], Code | Text)
    ]
    # A column with no header cannot be recognised next time.
    headed = {
        key: decided[key]
        for key, column in zip(keys, columns, strict=True)
        if column.header and key in decided
    }
    return Mapping(importer, columns, fields, ColumnMap(headers_digest, headed), remarks)


def _keys(columns: list[Column]) -> list[str]:
    """Normalised headers, with a count on those that repeat."""
    seen: Counter[str] = Counter()
    keys = []
    for column in columns:
        header = normalise_header(column.header)
        keys.append(f"{header}#{seen[header]}" if seen[header] else header)
        seen[header] += 1
    return keys


def _chosen(
    columns: list[Column], keys: list[str], recipe: Recipe
) -> tuple[dict[str, str | None], list[Remark]]:
    by_name = {column.letter: key for key, column in zip(keys, columns, strict=True)}
    by_name |= {
        column.header: key for key, column in reversed(list(zip(keys, columns, strict=True))) if column.header
    }
    chosen, unused = {}, []
    for name, field in recipe.columns.items():
        key = by_name.get(name, normalise_header(name) or None)
        if key in keys:
            chosen[key] = field
        elif field:
            unused.append(remark(NO_SUCH_COLUMN, header=name[:QUOTED_LENGTH]))
    return chosen, unused
