"""Around every request: an id, one log line, and an orderly answer whatever is raised."""

from collections.abc import Callable
from time import perf_counter
from uuid import uuid4

from starlette.datastructures import MutableHeaders
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from structlog.contextvars import bound_contextvars

from app.core.errors import NOT_FOUND, Fault, Refusal
from app.core.i18n import N_
from app.core.telemetry import cause_of, log
from db.pool import TRANSIENT

METHOD_NOT_ALLOWED = Fault("METHOD_NOT_ALLOWED", N_("This address does not take that method."), 405)
UNREADABLE_REQUEST = Fault("UNREADABLE_REQUEST", N_("The request could not be read."))
UNAVAILABLE = Fault("SERVICE_UNAVAILABLE", N_("The database is not available. Try again in a moment."), 503)
INTERNAL_ERROR = Fault(
    "INTERNAL_ERROR",
    N_("Something went wrong on our side. Quote request {requestId} when you report it."),
    500,
)


class Boundary:
    def __init__(self, app: ASGIApp, render: Callable[[Request, Refusal], Response]) -> None:
        self.app, self.render = app, render

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self.app(scope, receive, send)
        request, started, status = Request(scope), perf_counter(), None
        request.state.request_id = request_id = uuid4().hex

        async def send_with_headers(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status = message["status"]
                headers = MutableHeaders(scope=message)
                headers.update({"X-Request-Id": request_id, "X-Content-Type-Options": "nosniff"})
                headers.setdefault("Cache-Control", "no-store")
            await send(message)

        with bound_contextvars(request_id=request_id):
            try:
                await self.app(scope, receive, send_with_headers)
            except Exception as error:
                if status is not None:
                    raise
                response = self.render(request, _refusal_for(error, request_id))
                response.headers.update((isinstance(error, HTTPException) and error.headers) or {})
                await response(scope, receive, send_with_headers)
            # The route's pattern, since a path can hold a sign-in link and a query a person's name.
            route = getattr(scope.get("route"), "path", None)
            milliseconds = round((perf_counter() - started) * 1000, 1)
            log.info("request", method=request.method, route=route, status=status, ms=milliseconds)
        return None


async def pass_on(_request: Request, error: Exception) -> Response:
    """Keeps Starlette from answering its own exceptions in plain text."""
    raise error


def _refusal_for(error: Exception, request_id: str) -> Refusal:
    if isinstance(error, Refusal):
        return error
    if isinstance(error, HTTPException):
        return {404: NOT_FOUND, 405: METHOD_NOT_ALLOWED}.get(error.status_code, UNREADABLE_REQUEST)()
    if isinstance(error, ClientDisconnect):
        return UNREADABLE_REQUEST()
    if isinstance(error, TRANSIENT):
        log.warning("database_unavailable", **cause_of(error))
        return UNAVAILABLE(retryAfter=2)
    log.error("request_failed", exc_info=error)
    return INTERNAL_ERROR(requestId=request_id)
