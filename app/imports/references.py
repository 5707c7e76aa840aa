"""Whether the records that rows refer to exist, and what was perhaps meant where they do not."""

import asyncio
from itertools import chain

from app.core.errors import Fault
from app.core.i18n import N_
from app.fields import Reference, Value, fold
from app.fields.issues import error
from app.fields.suggestions import suggest
from app.importers.changes import Changes
from app.importers.declaration import Importer
from app.importers.registry import IMPORTERS
from app.imports.lookup import records_by_key
from db.queries import records

NOT_FOUND = Fault(
    "IMPORT_FK_NOT_FOUND", N_("{value} was not found in {target}. Correct it, or import it first.")
)


async def resolve_reference(changes: Changes, field: Reference) -> None:
    """Gives each code its stored spelling, and fills in `changes.referenced`."""
    target, name = IMPORTERS[field.target], field.name
    typed = dict.fromkeys([row.values[name] for row in changes.rows])
    keys = {code: fold(code) for code in typed if isinstance(code, str)}
    found = changes.referenced[name] = (
        await records_by_key(
            changes.db, target, changes.organization_id, {*keys.values()}, lock=changes.writing
        )
        if keys
        else {}
    )
    unknown = {code: key for code, key in keys.items() if key not in found}
    near = await _near_matches(changes, target, list(unknown.values())) if unknown else {}
    issues = {
        code: error(NOT_FOUND, name, value=code, target=target.type, suggestions=near.get(key, []))
        for code, key in unknown.items()
    }
    spellings: dict[Value, Value] = {
        code: found[key][0][target.key[0]] for code, key in keys.items() if key in found
    }
    if issues or any(code != spelling for code, spelling in spellings.items()):
        for row in changes.rows:
            if (code := row.values[name]) in spellings:
                row.values[name] = spellings[code]
            elif isinstance(code, str):
                row.issues += (issues[code],)


async def _near_matches(changes: Changes, target: Importer, unknown: list[str]) -> dict[str, list[str]]:
    candidates = await records.all_keys(changes.db, target.view, changes.organization_id)
    near = await asyncio.to_thread(suggest, unknown, candidates)
    found = await records_by_key(changes.db, target, changes.organization_id, {*chain(*near.values())})
    return {
        key: [found[match][0][target.key[0]] for match in matches if match in found]
        for key, matches in near.items()
    }
