from collections.abc import Sequence
from typing import Any
from uuid import UUID

import msgspec

from db.pool import Connection
from db.query import query


class Event(msgspec.Struct):
    """`old`, `new` and `context` are anything that encodes as JSON, and never a personal value."""

    action: str
    entity_type: str
    entity_id: str | int | UUID
    old: Any = None
    new: Any = None
    context: Any = None


@query
async def add_events(
    db: Connection,
    organization_id: UUID,
    actor_id: UUID | None,
    actor_name: str,
    client_ip: str | None,
    events: Sequence[Event],
) -> None: ...
