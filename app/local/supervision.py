"""The life of one private server: its socket, its process, and what a killed predecessor left behind."""

import hashlib
import os
import shutil
import signal
import subprocess
import threading
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Self

import click

from app.local.errors import LocalError, failure_with_log
from app.local.locks import is_held, try_lock, wait_until

START_SECONDS = 120
STOP_SECONDS = 30
WATCH_SECONDS = 0.5
RETRY_SECONDS = 30.0


class Server(ABC):
    """Listens only on a Unix socket, in a directory that no other user may enter."""

    name: str

    def __init__(self, directory: Path) -> None:
        self.directory = directory.resolve()
        self.log = self.directory / f"{self.name.lower()}.log"
        self._lock = self.log.with_suffix(".lock")
        # A socket's path is limited to about 100 bytes, and arq cannot read one with a space from a URL.
        digest = hashlib.sha256(os.fsencode(f"{os.geteuid()}:{self.log}")).hexdigest()
        self.sockets = Path("/tmp") / f"weighbridge-{digest[:20]}"
        self._process: subprocess.Popen[bytes] | None = None

    @abstractmethod
    def _launch(self, lock: IO[str], log: IO[bytes]) -> subprocess.Popen[bytes]:
        """Starts the server in a session of its own, so that Ctrl-C stops its clients first.

        The server inherits `lock`, which is therefore held for as long as any of its processes lives.
        """

    @abstractmethod
    def _is_ready(self) -> bool: ...

    def _owner(self) -> int:
        return os.geteuid()

    @property
    def pid(self) -> int:
        if self._process is None:
            raise LocalError(f"{self.name} has not been started.")
        return self._process.pid

    @property
    def running(self) -> bool:
        return self._process is not None and self._process.poll() is None

    def start(self) -> None:
        """Returns once the server accepts connections. One that was running here is ended first."""
        self.directory.mkdir(mode=0o700, parents=True, exist_ok=True)
        self.end_processes()
        try:
            self._spawn()
            wait_until(lambda: not self.running or self._is_ready(), START_SECONDS)
            if not (self.running and self._is_ready()):
                raise self._failure()
        except BaseException:
            self.stop()
            raise

    def stop(self) -> None:
        if self._process is not None:
            self.end_processes()
        shutil.rmtree(self.sockets, ignore_errors=True)

    def __enter__(self) -> Self:
        self.start()
        return self

    def __exit__(self, *exception: object) -> None:
        self.stop()

    @contextmanager
    def kept_running(self) -> Iterator[Self]:
        """Like `with server`, and starts it again whenever it dies."""
        done = threading.Event()
        watcher = threading.Thread(target=self._restart_until, args=[done])
        with self:
            watcher.start()
            try:
                yield self
            finally:
                done.set()
                watcher.join()

    def _restart_until(self, done: threading.Event) -> None:
        pause = WATCH_SECONDS
        while not done.wait(pause):
            try:
                if not self.running:
                    self.start()
                    click.echo(f"{self.name} had stopped, and was started again. See {self.log}", err=True)
                pause = WATCH_SECONDS
            except (LocalError, OSError) as error:
                click.echo(str(error), err=True)
                pause = RETRY_SECONDS

    def _spawn(self) -> None:
        self._make_socket_directory()
        with self._lock.open("w") as lock, self.log.open("ab") as log:
            if not wait_until(lambda: try_lock(lock), 1):
                raise LocalError(f"Another {self.name} is starting in {self.directory}.")
            self._process = self._launch(lock, log)
            lock.write(str(self._process.pid))

    def _make_socket_directory(self) -> None:
        # Made anew each time, so one that somebody else put in the shared /tmp is never used.
        shutil.rmtree(self.sockets, ignore_errors=True)
        try:
            self.sockets.mkdir(mode=0o700)
        except FileExistsError:
            raise LocalError(f"{self.sockets} belongs to another user. Have it removed.") from None
        os.chown(self.sockets, self._owner(), -1)

    def end_processes(self) -> None:
        """Ends this directory's server, even one that outlived the program that started it."""
        for ending in (signal.SIGINT, signal.SIGKILL):
            if is_held(self._lock) and (pid := self._lock.read_text()):
                with suppress(ProcessLookupError):
                    os.kill(int(pid), ending)
                    os.kill(int(pid), signal.SIGCONT)
            if wait_until(lambda: not is_held(self._lock), STOP_SECONDS):
                break
        else:
            raise LocalError(f"A {self.name} process in {self.directory} will not stop.")
        if self._process is not None:
            self._process.wait()

    def _failure(self) -> LocalError:
        return failure_with_log(f"{self.name} did not start.", self.log)
