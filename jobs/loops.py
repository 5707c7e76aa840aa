"""Ending a task that would otherwise run for ever."""

import asyncio

AGAIN_SECONDS = 0.1


def end_loop(loop: asyncio.Task[None]) -> None:
    """Cancels it until it has ended, because one cancellation can be lost.

    On Python 3.11, redis-py swallows one that meets a finished send. And a connection that fails while it is
    given back replaces it with an error, which a loop is built to outlive.
    """
    if loop.cancel():
        asyncio.get_running_loop().call_later(AGAIN_SECONDS, end_loop, loop)
