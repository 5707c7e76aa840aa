"""What keeps records from being deleted, or their import from being undone."""

from collections.abc import Iterable

from app.core.errors import Fault, Params
from app.importers.changes import Record
from app.importers.declaration import Importer
from app.importers.registry import uses_of
from app.imports.wording import ImportRefusal
from db.pool import Connection

MOST_NAMED = 20


def name_of(importer: Importer, record: Record) -> str:
    return " / ".join(str(record[name] or f"#{record['id']}") for name in importer.key)


def some_of(names: Iterable[str]) -> list[str]:
    distinct = sorted(set(names))
    return (
        distinct
        if len(distinct) <= MOST_NAMED
        else [*distinct[:MOST_NAMED], f"… (+{len(distinct) - MOST_NAMED})"]
    )


async def refuse_if_used(
    db: Connection, importer: Importer, fault: Fault, removed: list[Record], restored: list[Record]
) -> None:
    """Names every kind of referrer at once; the message has room for the first."""
    found: list[Params] = []
    for use in uses_of(importer):
        records = {record["id"]: record for record in removed + (restored if use.freezes_values else [])}
        if records and (referrers := await use.find(db, list(records))):
            used = some_of(name_of(importer, records[referrer.target_id]) for referrer in referrers)
            found.append(
                {"usedBy": use.title, "records": used, "referrers": some_of(each.label for each in referrers)}
            )
    if found:
        raise ImportRefusal(importer, fault.code, fault.params(**found[0], uses=found), fault.status)
