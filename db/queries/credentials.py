from datetime import timedelta
from typing import Literal
from uuid import UUID

from db.pool import Connection
from db.queries.users import User
from db.query import query

Kind = Literal["TOKEN", "SESSION", "LINK"]


@query
async def add_credential(
    db: Connection, user_id: UUID, kind: Kind, secret_hash: bytes, label: str, lifetime: timedelta | None
) -> UUID: ...
@query
async def find_holder(db: Connection, kind: Kind, secret_hash: bytes) -> User | None: ...
