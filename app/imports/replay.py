"""Running one stored row through the checks again, to reproduce what a user saw. Nothing is written."""

from uuid import UUID

from app.core.actor import Actor
from app.core.errors import Fault
from app.core.i18n import N_
from app.core.runtime import Runtime
from app.fields import Conventions
from app.importers.changes import Row
from app.importers.registry import importer_for
from app.imports import lifetimes
from app.imports.checking import check
from app.imports.drafting import Draft, convert
from app.imports.entries import ROW_BYTES, entry_id
from app.imports.previewed import PREVIEWED
from app.imports.report import draft_of_entries
from db.queries import batches, entries, users
from db.queries.batches import Batch
from db.queries.entries import StoredEntry

ENTRY_NOT_FOUND = Fault("IMPORT_ENTRY_NOT_FOUND", N_("There is no such entry."), 404)


async def replay(runtime: Runtime, wanted: UUID) -> tuple[Batch, StoredEntry, Row]:
    """Rules that compare rows with each other see this row alone."""
    row_no = int.from_bytes(wanted.bytes[-ROW_BYTES:], signed=True)
    async with runtime.connection() as db:
        batch = await batches.batch_between(db, entry_id(wanted, 0), entry_id(wanted, 256**ROW_BYTES - 1))
        entry = batch and await entries.get_entry(db, batch.id, row_no)
        if not (batch and entry):
            raise ENTRY_NOT_FOUND()
        if entry.payload is None:
            raise lifetimes.EXPIRED()
        importer, options, zone = importer_for(batch.type), batch.options, runtime.settings.zone
        if previewed := await PREVIEWED.find(db, runtime.keyring, batch.id):
            at = previewed.row_numbers.index(row_no)
            cells = {name: [column[at]] for name, column in previewed.as_draft(importer, zone).cells.items()}
        else:
            masked = draft_of_entries(importer, [entry], zone).cells
            cells = {name: column for name, column in masked.items() if not importer.by_name[name].personal}
        rows = convert(
            importer, Draft([row_no], cells), Conventions(options.date_order, options.decimal_mark, zone)
        )
        actor = Actor.of(await users.get_user(db, batch.created_by_id))
        await check(
            db,
            importer,
            rows,
            actor=actor,
            settings=runtime.settings,
            batch_id=batch.id,
            mode=options.mode,
            writing=False,
        )
    return batch, entry, rows[0]
