"""How long the work on imports takes. Kept in PostgreSQL, since no process sees all of it."""

from math import inf
from time import perf_counter
from typing import Literal

from db.pool import Connection
from db.queries.metrics import add_observation

Phase = Literal["parse", "validate", "execute"]

PHASE_SECONDS = "import_duration_seconds"
TEMPLATE_SECONDS = "import_template_generation_seconds"
# The alert on slow transactions needs a bound at 20.
BOUNDS = (0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1.0, 2.5, 5.0, 10.0, 20.0, 60.0, 300.0, inf)


async def observe(db: Connection, metric: str, seconds: float, *labels: str) -> None:
    await add_observation(db, metric, list(labels), min(b for b in BOUNDS if seconds <= b), seconds)


class Stopwatch:
    """A phase lasts until the next one starts, or until all are recorded."""

    def __init__(self) -> None:
        self._starts: dict[Phase, float] = {}

    def start(self, phase: Phase) -> None:
        self._starts[phase] = perf_counter()

    async def record(self, db: Connection) -> None:
        ends = [*self._starts.values(), perf_counter()][1:]
        for (phase, start), end in zip(self._starts.items(), ends, strict=True):
            await observe(db, PHASE_SECONDS, end - start, phase)
