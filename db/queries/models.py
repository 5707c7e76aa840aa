from uuid import UUID

from db.pool import Connection
from db.queries.records import Rows
from db.query import query


@query
async def insert_models(db: Connection, organization_id: UUID, rows: Rows) -> list[int]: ...
@query
async def update_models(db: Connection, organization_id: UUID, rows: Rows) -> None: ...
