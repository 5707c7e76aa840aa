"""Tokens, sessions and links are all random secrets: shown once, and stored as a hash."""

import secrets
from hashlib import sha256

from app.core.runtime import Runtime
from db.queries.credentials import Holder, Kind, delete_expired_credentials, find_holder
from db.queries.rate_limits import delete_closed_windows


def new_secret() -> str:
    return secrets.token_urlsafe(32)


def hash_of(secret: str) -> bytes:
    return sha256(secret.encode()).digest()


async def holder_of(runtime: Runtime, kind: Kind, secret: str) -> Holder | None:
    async with runtime.connection() as db:
        return await find_holder(db, kind, hash_of(secret))


async def purge(runtime: Runtime) -> None:
    """Only frees the room: what has expired is refused whether or not it is still stored."""
    async with runtime.connection() as db:
        await delete_expired_credentials(db)
        await delete_closed_windows(db)
