"""Reads files in child processes, so that no file can exhaust, hang or crash its caller."""

import asyncio
import os
import signal
import sys
from asyncio.subprocess import DEVNULL, PIPE, Process
from contextlib import suppress
from typing import TypeVar

import msgspec

from app.sheets.cells import Table
from app.sheets.errors import Unreadable
from app.sheets.request import MB, Limits, TableRequest, check_size
from app.sheets.wire import LENGTH, Answer, Listing, Order, PackedTable, Refused, SheetCells

# The child gets no secrets: only what Python needs in order to start.
INHERITED = ("PYTHONPATH", "PYTHONHOME", "PYTHONUSERBASE", "PYTHONPYCACHEPREFIX", "HOME", "LD_LIBRARY_PATH")
SMALL_READ = 2 * MB
MOST_IDLE = 2
_BROKE_DOWN = ("damaged", "out_of_memory", "too_many_cells", "too_much_text")
_ANSWER: msgspec.msgpack.Decoder[Answer] = msgspec.msgpack.Decoder(Answer)

Expected = TypeVar("Expected", PackedTable, Listing)


class Reader:
    """Keeps a child ready. One that has read a small file without mishap serves the next read too."""

    def __init__(self) -> None:
        self._idle: list[Process] = []
        self._children: set[Process] = set()
        self._keeps_one_ready = False

    async def start(self) -> None:
        self._keeps_one_ready = True
        await self._replenish()

    async def read(self, content: bytes, request: TableRequest) -> Table:
        return (await self._ask(Order(content, request), PackedTable)).unpack()

    async def every_cell(self, content: bytes, request: TableRequest) -> list[SheetCells]:
        return (await self._ask(Order(content, request, every_cell=True), Listing)).sheets

    async def close(self) -> None:
        self._keeps_one_ready = False
        self._idle.clear()
        await asyncio.gather(*map(self._end, list(self._children)))

    async def _ask(self, order: Order, expected: type[Expected]) -> Expected:
        check_size(order.content, order.request.limits)
        child, reusable = await self._take(), False
        try:
            answer, size = await _exchange(child, order)
            reusable = size < SMALL_READ and not (
                isinstance(answer, Refused) and answer.reason in _BROKE_DOWN
            )
        finally:
            await self._release(child, reusable)
        if isinstance(answer, expected):
            return answer
        raise (
            Unreadable(answer.reason, answer.params) if isinstance(answer, Refused) else Unreadable("damaged")
        )

    async def _take(self) -> Process:
        while self._idle:
            if (child := self._idle.pop()).returncode is None:
                return child
            await self._end(child)
        return await self._spawn()

    async def _release(self, child: Process, reusable: bool) -> None:
        if reusable and self._keeps_one_ready and len(self._idle) < MOST_IDLE:
            self._idle.append(child)
        else:
            await self._end(child)
            await self._replenish()

    async def _replenish(self) -> None:
        if self._keeps_one_ready and not self._idle:
            child = await self._spawn()
            self._idle.append(child)
            if not self._keeps_one_ready:
                await self.close()

    async def _spawn(self) -> Process:
        child = await asyncio.create_subprocess_exec(
            *(sys.executable, "-P", "-m", "app.sheets.process"),
            stdin=PIPE,
            stdout=PIPE,
            # A parser's last words may quote a cell.
            stderr=DEVNULL,
            env={name: os.environ[name] for name in INHERITED if name in os.environ},
            # Ctrl-C is for the parent, which may want to finish its reads.
            start_new_session=True,
            limit=MB,
        )
        self._children.add(child)
        return child

    async def _end(self, child: Process) -> None:
        self._children.discard(child)
        with suppress(ProcessLookupError):
            child.kill()
        assert child.stdin and child.stdout
        child.stdin.close()
        await child.wait()


async def _exchange(child: Process, order: Order) -> tuple[Answer, int]:
    """The child's answer, and how many bytes went to and fro."""
    assert child.stdin and child.stdout
    limits: Limits = order.request.limits
    encoded = msgspec.msgpack.encode(order)
    try:
        async with asyncio.timeout(limits.seconds):
            try:
                child.stdin.write(LENGTH.pack(len(encoded)) + encoded)
                (length,) = LENGTH.unpack(await child.stdout.readexactly(LENGTH.size))
                if length > limits.memory_bytes:
                    raise Unreadable("damaged")
                return _ANSWER.decode(await child.stdout.readexactly(length)), len(encoded) + length
            except asyncio.IncompleteReadError:
                # Rust aborts when it is refused memory.
                aborted = await child.wait() == -signal.SIGABRT
                raise Unreadable("out_of_memory" if aborted else "damaged") from None
    except TimeoutError:
        raise Unreadable("too_slow", {"seconds": round(limits.seconds)}) from None
    except msgspec.DecodeError:
        raise Unreadable("damaged") from None
