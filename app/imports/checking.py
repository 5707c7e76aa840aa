"""The one path that preview, confirm, undo and replay all check rows by."""

import asyncio
import inspect
from collections.abc import Callable
from dataclasses import replace
from operator import itemgetter
from typing import Any
from uuid import UUID

from app.core.actor import Actor
from app.core.errors import Fault
from app.core.i18n import N_
from app.core.settings import Settings
from app.fields import REQUIRED_MISSING, fold
from app.importers.changes import Changes, Mode, Record, Row, Values
from app.importers.declaration import Importer, Rule
from app.imports.lookup import records_by_key
from app.imports.references import resolve_reference
from db.pool import Connection

EXISTS = Fault(
    "IMPORT_DUPLICATE_KEY", N_("{value} exists already. Change it, or import in skip or update mode.")
)
REPEATED = Fault(EXISTS.code, N_("{value} is also in row {otherRow} of this file."), reason="in-file")


async def check(
    db: Connection,
    importer: Importer,
    rows: list[Row],
    *,
    actor: Actor,
    settings: Settings,
    batch_id: UUID,
    mode: Mode,
    writing: bool,
) -> Changes:
    """Completes each row's values, and gives it its action and issues. Returns what would be written."""
    documents = {fold(code) for row in rows if isinstance(code := row.values.get(importer.key[0]), str)}
    stored = await records_by_key(db, importer, actor.organization_id, documents, lock=writing)
    everything = Changes(db, actor, settings, batch_id, mode, rows, stored, {}, writing)
    await asyncio.to_thread(_match_records, importer, everything)
    for reference in importer.references:
        await resolve_reference(everything, reference)
    if importer.resolve:
        await _apply(importer.resolve, everything)
    await asyncio.to_thread(_decide_actions, importer, everything)
    changes = replace(everything, rows=[row for row in rows if row.action in ("CREATE", "UPDATE")])
    for rule in importer.rules:
        await _apply(rule, changes)
    return changes


async def _apply(rule: Rule, changes: Changes) -> None:
    # A plain rule runs in a thread, so that a long one does not stop the worker's heartbeats.
    await (rule(changes) if inspect.iscoroutinefunction(rule) else asyncio.to_thread(rule, changes))


def _match_records(importer: Importer, changes: Changes) -> None:
    """Finds each row's record and earlier twin, and fills in the fields that the file does not have."""
    first, key_of = importer.key[0], _key_reader(importer)
    blank: Values = dict.fromkeys(importer.by_name)
    defaults = [field for field in importer.fields if field.default is not None]
    records = {key_of(record): record for document in changes.stored.values() for record in document}
    spellings = {key: document[0][first] for key, document in changes.stored.items()}
    seen: dict[Any, int] = {}
    for row in changes.rows:
        given, values = row.values, blank | row.values
        if isinstance(code := values[first], str):
            values[first] = spellings.setdefault(fold(code), code)
        if key := key_of(values):
            record = records.get(key)
            if (earlier := seen.setdefault(key, row.row_no)) != row.row_no:
                row.refuse(REPEATED, importer.key[-1], value=_named(importer, values), otherRow=earlier)
            elif record and changes.mode == "create":
                row.refuse(EXISTS, first, value=_named(importer, values))
            if record and changes.mode != "create":
                row.stored = record
                kept = (name for name in blank if name in importer.key or name not in given)
                values.update({name: record[name] for name in kept})
        row.values = values
        for field in defaults:
            if row.is_blank(field.name):
                values[field.name] = field.default


def _key_reader(importer: Importer) -> Callable[[Values | Record], Any]:
    """A row's whole key, folded, or None if a part is missing."""
    if len(importer.key) == 1:
        return lambda values: (code := values[importer.key[0]]) and fold(str(code))
    parts_of = itemgetter(*importer.key)
    return lambda values: None if None in (parts := parts_of(values)) else fold("\0".join(parts))


def _named(importer: Importer, values: Values) -> str:
    return " / ".join(str(values[name]) for name in importer.key)


def _decide_actions(importer: Importer, changes: Changes) -> None:
    for row in changes.rows:
        if row.stored and changes.mode == "skip":
            row.action = "SKIP"
        elif row.stored:
            same = not row.is_faulty() and all(
                row.stored[name] == value for name, value in row.values.items()
            )
            row.action = "UNCHANGED" if same else "UPDATE"
    for name in [field.name for field in importer.fields if field.required]:
        for row in changes.rows:
            if row.values[name] is None and row.action != "SKIP" and not row.is_faulty(name):
                row.refuse(REQUIRED_MISSING, name)
