"""Taking tasks back from workers that died, froze or failed."""

from collections.abc import Mapping

from app.core.runtime import Runtime
from app.core.telemetry import log
from db.queries import tasks
from db.queries.tasks import Task
from jobs.kinds import TaskKind


async def recover_stale(runtime: Runtime, kinds: Mapping[str, TaskKind]) -> None:
    async with runtime.connection() as db:
        stale = await tasks.stale_tasks(db, list(kinds), runtime.settings.stale_seconds)
    for task in stale:
        await take_back(runtime, kinds[task.kind], task)


async def take_back(runtime: Runtime, kind: TaskKind, task: Task, *, counted: bool = True) -> None:
    """An interruption is not counted against the task when its worker was merely asked to stop."""
    async with runtime.connection() as db:
        await tasks.end_task_sessions(db, task)
        async with db.transaction():
            released = await tasks.release_task(db, task, counted)
            if released is None:
                return
            again = await kind.interrupted(db, released)
            if not again:
                await tasks.drop_task(db, task.id)
    log.warning("task_taken_back", task_id=str(task.id), kind=task.kind, attempt=task.attempt, again=again)
