"""Calling a service from a command."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import TypeVar

import asyncpg
import click

from app.core.errors import Refusal
from app.core.runtime import Runtime, open_runtime
from app.core.settings import Settings
from db.migrations import SchemaError, check_schema
from db.pool import UNAVAILABLE

Result = TypeVar("Result")

CANNOT_CONNECT = (
    *UNAVAILABLE,
    asyncpg.InvalidAuthorizationSpecificationError,
    asyncpg.InvalidCatalogNameError,
)


def call_service(
    settings: Settings, service: Callable[[Runtime], Awaitable[Result]], *, any_schema: bool = False
) -> Result:
    async def call() -> Result:
        async with open_runtime(settings) as runtime:
            if not any_schema:
                async with runtime.connection() as db:
                    await check_schema(db)
            return await service(runtime)

    try:
        return asyncio.run(call())
    except Refusal as refusal:
        raise click.ClickException(refusal.describe()) from None
    except SchemaError as error:
        raise click.ClickException(str(error)) from None
    except CANNOT_CONNECT as error:
        raise click.ClickException(f"PostgreSQL cannot be reached: {error or 'it does not answer'}") from None
