"""The web process."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import uvicorn
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware

from app.api import health
from app.api.registry import ROUTERS
from app.core.runtime import Runtime, open_runtime
from app.core.settings import Settings
from app.http import openapi
from app.http.boundary import Boundary, pass_on
from app.pages.failures import show_failure
from app.pages.registry import with_pages

GRACE_SECONDS = 4


def create_app(settings: Settings) -> Starlette:
    @asynccontextmanager
    async def lifespan(_app: Starlette) -> AsyncIterator[dict[str, Runtime]]:
        async with open_runtime(settings) as runtime:
            yield {"runtime": runtime}

    return Starlette(
        routes=with_pages(
            [
                *health.ROUTES,
                openapi.route(ROUTERS),
                *(route for router in ROUTERS for route in router.routes()),
            ]
        ),
        middleware=[Middleware(Boundary, render=show_failure)],
        exception_handlers={HTTPException: pass_on},
        lifespan=lifespan,
    )


def serve(settings: Settings) -> None:
    uvicorn.run(
        create_app(settings),
        host=settings.host,
        port=settings.port,
        log_config=None,
        access_log=False,
        server_header=False,
        proxy_headers=False,
        timeout_graceful_shutdown=GRACE_SECONDS,
    )
