"""Counted in PostgreSQL, so that every web process sees the same count."""

from dataclasses import dataclass

from app.core.errors import RATE_LIMITED
from db.pool import Connection
from db.queries.rate_limits import count_hit, forget_hits


@dataclass(frozen=True)
class RateLimit:
    name: str
    hits: int
    seconds: float

    async def count(self, db: Connection, subject: object) -> None:
        window = await count_hit(db, f"{self.name}:{subject}", self.seconds)
        if window.hits > self.hits:
            raise RATE_LIMITED(retryAfter=window.seconds_left)

    async def forget(self, db: Connection, subject: object) -> None:
        await forget_hits(db, f"{self.name}:{subject}")
