"""For load balancers and supervisors, which have no credentials."""

from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from app.http.boundary import UNAVAILABLE
from app.http.call import runtime_of
from app.http.responses import JsonResponse
from db.migrations import SchemaError, check_schema


async def alive(request: Request) -> Response:
    return JsonResponse({"status": "ok"})


async def ready(request: Request) -> Response:
    """Redis is not asked: without it work starts a second later, and nothing fails."""
    async with runtime_of(request).connection() as db:
        try:
            await check_schema(db)
        except SchemaError:
            raise UNAVAILABLE(schema="differs") from None
    return JsonResponse({"status": "ok"})


ROUTES = [Route("/healthz", alive), Route("/readyz", ready)]
