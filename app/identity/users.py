"""Users and their roles."""

from collections.abc import Iterable

from app.core import audit
from app.core.actor import Actor
from app.core.errors import Fault
from app.core.i18n import N_
from app.core.permissions import Permission, Role
from app.core.runtime import Runtime
from db.queries import organizations, users
from db.queries.users import User

USER_EXISTS = Fault("USER_EXISTS", N_("The name {name} is already taken."), 409)


async def operator_of(runtime: Runtime, organization_name: str) -> Actor:
    """Whoever runs a command on the server, acting in an organisation that is created if it is new."""
    async with runtime.connection() as db:
        return Actor.system((await organizations.ensure_organization(db, organization_name)).id)


async def add_user(runtime: Runtime, actor: Actor, name: str, roles: Iterable[Role]) -> User:
    actor.require(Permission.ADMINISTER)
    async with runtime.transaction() as db:
        user = await users.add_user(db, actor.organization_id, name, sorted(set(roles)))
        if user is None:
            raise USER_EXISTS(name=name)
        created = {"name": user.name, "roles": user.roles}
        await audit.record(db, actor, audit.Event("USER_CREATED", "USER", user.id, new=created))
    return user
