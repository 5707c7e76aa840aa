"""What the runner needs to know of a kind of task, and of a chore."""

from collections.abc import Awaitable, Callable
from contextlib import AbstractAsyncContextManager, nullcontext
from dataclasses import dataclass

from app.core.runtime import Runtime
from app.core.settings import Settings
from app.core.tasks import Claim
from db.pool import Connection
from db.queries.tasks import Task


@dataclass(frozen=True)
class TaskKind:
    name: str
    # Calls `claim.finish()` in the transaction that commits its result.
    run: Callable[[Runtime, Claim], Awaitable[None]]
    # Runs in the transaction that takes the task back. True: run it again. False: its subject is settled.
    interrupted: Callable[[Connection, Task], Awaitable[bool]]
    # What the kind keeps open for as long as the worker runs.
    lifespan: Callable[[], AbstractAsyncContextManager[None]] = nullcontext


@dataclass(frozen=True)
class Chore:
    """One pass that every worker makes on a timer, so it must be safe to run twice at once."""

    name: str
    run: Callable[[Runtime], Awaitable[object]]
    seconds: Callable[[Settings], float]
