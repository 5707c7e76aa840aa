from uuid import UUID

from db.pool import Connection
from db.queries.records import Rows
from db.query import query


@query
async def insert_parties(db: Connection, organization_id: UUID, rows: Rows, relation: str) -> list[int]: ...
@query
async def update_parties(db: Connection, organization_id: UUID, rows: Rows, relation: str) -> None: ...
