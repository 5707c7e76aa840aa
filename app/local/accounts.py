"""The users that `up` makes. They have no password, and sign in by the link that it prints."""

from dataclasses import dataclass

from app.core.actor import Actor
from app.core.runtime import Runtime
from app.identity import sessions, tokens, users
from app.identity.credentials import holder_of
from app.identity.demo import ADMINISTRATOR, DEMO_USERS
from db.queries.users import User, find_user


@dataclass(frozen=True)
class Access:
    link: str = ""
    token: str = ""


async def grant_access(runtime: Runtime, last_token: str, *, demo: bool) -> Access:
    """An administrator who has since been disabled stays so, and gets neither link nor token."""
    operator = await users.operator_of(runtime, users.DEFAULT_ORGANIZATION)
    names = DEMO_USERS if demo else [ADMINISTRATOR]
    user = {name: await _ensure_user(runtime, operator, name) for name in names}[ADMINISTRATOR]
    if user.disabled_at or user.organization_id != operator.organization_id:
        return Access()
    link = await sessions.create_link(runtime, operator, user.id)
    return Access(link, await _lasting_token(runtime, operator, user, last_token))


async def _ensure_user(runtime: Runtime, operator: Actor, name: str) -> User:
    async with runtime.connection() as db:
        user = await find_user(db, name)
    return user or await users.add_user(runtime, operator, name, [DEMO_USERS[name]])


async def _lasting_token(runtime: Runtime, operator: Actor, user: User, last_token: str) -> str:
    """The same one on every run, so that valid tokens do not pile up."""
    if await holder_of(runtime, "TOKEN", last_token):
        return last_token
    return await tokens.create_token(runtime, operator, user, "weighbridge up")
