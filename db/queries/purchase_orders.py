from collections.abc import Sequence
from uuid import UUID

from db.pool import Connection
from db.queries.records import Referrer, Rows
from db.query import query

Ids = Sequence[int | None]


@query
async def insert_orders(
    db: Connection,
    organization_id: UUID,
    numbers: Sequence[object],
    supplier_ids: Ids,
    currencies: Sequence[object],
) -> list[int]: ...
@query
async def insert_lines(
    db: Connection, organization_id: UUID, rows: Rows, order_ids: Ids, sku_ids: Ids
) -> list[int]: ...
@query
async def update_lines(db: Connection, rows: Rows, supplier_ids: Ids, sku_ids: Ids) -> None: ...
@query
async def delete_lines(db: Connection, ids: list[int]) -> None: ...
@query
async def orders_of_suppliers(db: Connection, ids: list[int]) -> list[Referrer]: ...
@query
async def orders_of_skus(db: Connection, ids: list[int]) -> list[Referrer]: ...
