"""Answers the doorbell with an arq worker."""

import asyncio
from contextlib import suppress
from typing import Any
from uuid import UUID

from arq.worker import Worker, func
from redis import RedisError

from app.core.tasks import JOB_NAME
from app.core.telemetry import cause_of, log
from db.pool import TRANSIENT
from jobs.runner import Runner

CHIME_SECONDS = 5
RECONNECT_SECONDS = 1


async def listen(runner: Runner) -> None:
    """An arq worker does not survive the loss of Redis, so it owns no work and is simply replaced."""
    while True:
        try:
            await _answer_rings(runner)
        except (RedisError, OSError) as error:
            log.warning("redis_unavailable", **cause_of(error))
            await asyncio.sleep(RECONNECT_SECONDS)


async def _answer_rings(runner: Runner) -> None:
    doorbell = runner.runtime.doorbell

    async def start_task(ctx: dict[Any, Any], *args: Any, **kwargs: Any) -> None:
        with suppress(*TRANSIENT):
            await runner.start(UUID(args[0]))

    worker = Worker(
        [func(start_task, name=JOB_NAME)],
        queue_name=doorbell.queue,
        redis_pool=doorbell.redis,
        job_serializer=doorbell.redis.job_serializer,
        job_deserializer=doorbell.redis.job_deserializer,
        burst=True,
        handle_signals=False,
        keep_result=0,
        retry_jobs=False,
        job_timeout=30,
        max_jobs=runner.runtime.settings.worker_jobs,
        poll_delay=0.01,
    )
    while True:
        # A full worker leaves the next ring to one that has room.
        await runner.room.wait()
        await doorbell.redis.execute_command("BLPOP", doorbell.chime, CHIME_SECONDS)  # type: ignore[no-untyped-call]
        await worker.async_run()
