"""Tokens, sessions and links are all random secrets: shown once, and stored as a hash."""

import secrets
from hashlib import sha256

from app.core.runtime import Runtime
from db.queries.credentials import Kind, find_holder
from db.queries.users import User


def new_secret() -> str:
    return secrets.token_urlsafe(32)


def hash_of(secret: str) -> bytes:
    return sha256(secret.encode()).digest()


async def holder_of(runtime: Runtime, kind: Kind, secret: str) -> User | None:
    async with runtime.connection() as db:
        return await find_holder(db, kind, hash_of(secret))
