from collections.abc import Sequence
from datetime import datetime
from uuid import UUID

from db.pool import Connection
from db.query import Row, query


class User(Row):
    id: UUID
    organization_id: UUID
    name: str
    roles: list[str]
    locale: str | None
    disabled_at: datetime | None
    created_at: datetime


@query
async def add_user(db: Connection, organization_id: UUID, name: str, roles: Sequence[str]) -> User | None: ...
@query
async def get_user(db: Connection, user_id: UUID) -> User: ...
@query
async def find_user(db: Connection, name: str) -> User | None: ...
