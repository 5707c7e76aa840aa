"""API tokens: random, shown once, and stored as a hash."""

import secrets
from hashlib import sha256

from app.core import audit
from app.core.actor import Actor
from app.core.permissions import Permission
from app.core.runtime import Runtime
from db.queries import credentials
from db.queries.users import User


async def create_token(runtime: Runtime, actor: Actor, user: User, label: str = "") -> str:
    if actor.user_id != user.id:
        actor.require(Permission.ADMINISTER)
    token = "wb_" + secrets.token_urlsafe(32)
    async with runtime.transaction() as db:
        token_id = await credentials.add_credential(db, user.id, "TOKEN", _hash(token), label, None)
        await audit.record(db, actor, audit.Event("TOKEN_CREATED", "USER", user.id, new={"id": token_id}))
    return token


async def token_holder(runtime: Runtime, token: str) -> User | None:
    async with runtime.connection() as db:
        return await credentials.find_holder(db, "TOKEN", _hash(token))


def _hash(secret: str) -> bytes:
    return sha256(secret.encode()).digest()
