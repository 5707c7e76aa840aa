from uuid import UUID

from db.pool import Connection
from db.queries.records import Referrer, Rows
from db.query import query


@query
async def insert_skus(db: Connection, organization_id: UUID, rows: Rows) -> list[int]: ...
@query
async def update_skus(db: Connection, organization_id: UUID, rows: Rows) -> None: ...
@query
async def skus_of_models(db: Connection, ids: list[int]) -> list[Referrer]: ...
