"""Clones of one migrated database."""

import asyncio
from concurrent.futures import ThreadPoolExecutor
from itertools import count

import asyncpg

from db.migrations import migrate


def on_database(url, action):
    async def connected():
        db = await asyncpg.connect(url)
        try:
            return await action(db)
        finally:
            await db.close()

    # In a thread, because Playwright keeps a loop running in the main one.
    with ThreadPoolExecutor(1) as thread:
        return thread.submit(asyncio.run, connected()).result()


class Databases:
    def __init__(self, postgres):
        self._postgres, self._numbers = postgres, count()
        on_database(self.empty(), migrate)

    def empty(self):
        return self._create("template0")

    def migrated(self):
        return self._create("test_0")

    def _create(self, template):
        name = f"test_{next(self._numbers)}"
        on_database(self._postgres.url, lambda db: db.execute(f"CREATE DATABASE {name} TEMPLATE {template}"))
        return self._postgres.url_for(name)
