"""Keeps the metrics' table small, whether or not anything reads it."""

from app.core.runtime import Runtime
from db.queries.metrics import merge_counts
from jobs.kinds import Chore


async def _merge(runtime: Runtime) -> None:
    async with runtime.connection() as db:
        await merge_counts(db)


METRICS = Chore("metrics", _merge, lambda settings: 300)
