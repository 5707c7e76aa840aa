"""Runs the Procfile's processes through honcho, with their output in a log file."""

import logging
import shlex
import sys
import threading
from collections.abc import Callable, Mapping, Sequence
from contextlib import closing
from logging.handlers import RotatingFileHandler

import honcho.manager
from honcho.manager import Manager
from honcho.printer import Message

from app.local.errors import failure_with_log
from app.local.instance import Instance

LOG_BYTES = 20_000_000
SIGNALLED = (130, 143)
# After their time to finish, processes need a little more to hand back what is left.
LAST_SECONDS = 5


class _LogPrinter:
    width = 0

    def __init__(self, handler: logging.Handler) -> None:
        self._handler = handler

    def write(self, message: Message) -> None:
        text = message.data.decode(errors="replace") if isinstance(message.data, bytes) else message.data
        self._handler.emit(logging.makeLogRecord({"msg": f"{message.name} | {text.rstrip()}"}))


class _Manager(Manager):  # type: ignore[misc]
    def __init__(self, printer: _LogPrinter, alongside: Callable[[], None]) -> None:
        super().__init__(printer)
        self._alongside = alongside

    def _start(self) -> None:
        super()._start()
        # Only now, because honcho forks, and a thread's locks would be copied while held.
        threading.Thread(target=self._alongside, daemon=True).start()

    def terminate(self) -> None:
        # honcho cannot signal a process whose id it does not know yet. Those end when they see us gone.
        if not self._all_started():
            raise KeyboardInterrupt
        super().terminate()


def run_processes(
    instance: Instance,
    commands: Sequence[Sequence[str]],
    environment: Mapping[str, str],
    alongside: Callable[[], None],
    stop_seconds: float,
) -> None:
    """Runs `weighbridge` commands, and `alongside` in a thread, until a signal comes or one of them ends."""
    honcho.manager.KILL_WAIT = stop_seconds + LAST_SECONDS
    with closing(RotatingFileHandler(instance.log, "a", LOG_BYTES, 1, "utf-8")) as log:
        manager = _Manager(_LogPrinter(log), alongside)
        for command in commands:
            line = shlex.join([sys.executable, "-P", "-m", "app.cli.child", str(instance.lock), *command])
            manager.add_process(command[0], f"exec {line}", env=dict(environment))
        manager.loop()
    if manager.returncode not in SIGNALLED:
        raise failure_with_log("One of Weighbridge's processes ended, so all were stopped.", instance.log)
