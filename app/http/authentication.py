"""From a request's credentials to its actor."""

from starlette.requests import Request

from app.core.actor import Actor
from app.core.errors import UNAUTHENTICATED
from app.http.call import runtime_of
from app.identity.credentials import holder_of

USER_AGENT_LENGTH = 512


async def authenticate(request: Request) -> Actor:
    scheme, _, token = request.headers.get("authorization", "").partition(" ")
    user = (
        await holder_of(runtime_of(request), "TOKEN", token.strip()) if scheme.lower() == "bearer" else None
    )
    if user is None:
        raise UNAUTHENTICATED()
    client_ip = request.client.host if request.client else None
    return Actor.of(user, client_ip, request.headers.get("user-agent", "")[:USER_AGENT_LENGTH] or None)
