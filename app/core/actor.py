"""Who is acting. Every service takes an actor, and checks its permission and organisation."""

from dataclasses import dataclass
from uuid import UUID

from app.core.errors import IMPORT_PERMISSION_DENIED, PERMISSION_DENIED
from app.core.permissions import Permission, Role, allows
from db.queries.users import User


@dataclass(frozen=True)
class Actor:
    organization_id: UUID
    user_id: UUID | None
    name: str
    roles: frozenset[str]
    client_ip: str | None = None
    user_agent: str | None = None

    @classmethod
    def of(cls, user: User, client_ip: str | None = None, user_agent: str | None = None) -> "Actor":
        roles = frozenset() if user.disabled_at else frozenset(user.roles)
        return cls(user.organization_id, user.id, user.name, roles, client_ip, user_agent)

    @classmethod
    def system(cls, organization_id: UUID) -> "Actor":
        """A timer, or a command run on the server."""
        return cls(organization_id, None, "system", frozenset({Role.ADMINISTRATOR}))

    def may(self, permission: Permission) -> bool:
        return allows(self.roles, permission)

    def require(self, permission: Permission) -> None:
        if not self.may(permission):
            denied = IMPORT_PERMISSION_DENIED if permission.is_about_imports else PERMISSION_DENIED
            raise denied(permission=permission.value)
