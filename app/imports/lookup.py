"""Fetching stored records by their keys."""

from collections import defaultdict
from collections.abc import Iterable
from uuid import UUID

import asyncpg

from app.importers.changes import Record
from app.importers.declaration import Importer
from db.pool import Connection
from db.queries import records


def as_record(importer: Importer, stored: asyncpg.Record) -> Record:
    record = dict(stored.items())
    for field in importer.fields:
        if (value := record[field.name]) is not None and type(value) is not str:
            record[field.name] = field.from_stored(value)
    return record


async def records_by_key(
    db: Connection, importer: Importer, organization_id: UUID, keys: Iterable[str], *, lock: bool = False
) -> dict[str, list[Record]]:
    find = records.lock_records if lock else records.find_records
    found = defaultdict(list)
    for stored in await find(db, importer.view, organization_id, list(keys)):
        found[stored["lookup_key"]].append(as_record(importer, stored))
    return dict(found)
