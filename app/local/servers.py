"""Private PostgreSQL and Redis servers, for `weighbridge up` and for the tests."""

import os
import pwd
import shutil
import socket
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any
from urllib.parse import quote

from app.local import programs
from app.local.errors import LocalError
from app.local.supervision import Server

ROLE = "weighbridge"
# Only part of the socket's name: nothing listens on the network.
SOCKET_PORT = 5432
# Sorting by bytes keeps indexes valid when the C library is upgraded; letter case still follows Unicode.
LOCALE = ("--locale=C", "--lc-ctype=" + ("en_US.UTF-8" if sys.platform == "darwin" else "C.UTF-8"))
SETTINGS = {
    "listen_addresses": "",
    "port": SOCKET_PORT,
    "max_connections": 200,
    "timezone": "UTC",
    # The detail of an error can hold a whole row of personal data.
    "log_error_verbosity": "terse",
    "log_checkpoints": "off",
    # A container's /dev/shm is often too small, and a killed server would leave its segments there.
    "dynamic_shared_memory_type": "mmap",
}
NOT_DURABLE = {"fsync": "off", "synchronous_commit": "off", "full_page_writes": "off"}


def _server_account() -> pwd.struct_passwd | None:
    """The account to run PostgreSQL under, when it cannot be ours: PostgreSQL refuses root."""
    if os.geteuid() != 0:
        return None
    try:
        return pwd.getpwnam("postgres")
    except KeyError:
        raise LocalError(
            "PostgreSQL refuses to run as root, and there is no postgres account. Run as an ordinary user."
        ) from None


class Postgres(Server):
    name = "PostgreSQL"

    def __init__(self, directory: Path, *, durable: bool = True) -> None:
        super().__init__(directory)
        self.cluster = self.directory / "cluster"
        self._durable = durable
        self._account = _server_account()

    @property
    def url(self) -> str:
        return self.url_for("postgres")

    def url_for(self, database: str) -> str:
        options = f"host={self.sockets}&port={SOCKET_PORT}"
        return f"postgresql://{ROLE}@/{quote(database, safe='')}?{options}"

    def program(self, name: str) -> Path:
        """A PostgreSQL program of the version that made this cluster."""
        marker = self.cluster / "PG_VERSION"
        return programs.postgres_directory(int(marker.read_text()) if marker.exists() else None) / name

    def _owner(self) -> int:
        return self._account.pw_uid if self._account else os.geteuid()

    def _launch(self, lock: IO[str], log: IO[bytes]) -> subprocess.Popen[bytes]:
        if not self.cluster.exists():
            self._initialise(lock, log)
        # We hold the lock, so no process that this file names is alive.
        (self.cluster / "postmaster.pid").unlink(missing_ok=True)
        settings = SETTINGS | {"unix_socket_directories": self.sockets}
        if not self._durable:
            settings |= NOT_DURABLE
        options = [f"--{name}={value}" for name, value in settings.items()]
        return self._run("postgres", self.cluster, options, lock, log)

    def _initialise(self, lock: IO[str], log: IO[bytes]) -> None:
        # Renamed when whole, so an interrupted first start leaves no half-made cluster.
        unfinished = self.cluster.with_suffix(".new")
        shutil.rmtree(unfinished, ignore_errors=True)
        unfinished.mkdir(mode=0o700)
        os.chown(unfinished, self._owner(), -1)
        options = [f"--username={ROLE}", "--auth-local=trust", "--auth-host=reject", "--encoding=UTF8"]
        options += LOCALE if self._durable else [*LOCALE, "--no-sync"]
        if self._run("initdb", unfinished, options, lock, log).wait() != 0:
            raise self._failure()
        unfinished.rename(self.cluster)

    def _run(
        self, program: str, cluster: Path, options: list[str], lock: IO[str], log: IO[bytes]
    ) -> subprocess.Popen[bytes]:
        account: dict[str, Any] = {}
        if self._account:
            account = {"user": self._account.pw_uid, "group": self._account.pw_gid, "extra_groups": []}
        with self._reachable(cluster) as (path, descriptors):
            return subprocess.Popen(
                [self.program(program), "-D", path, *options],
                cwd="/",
                env={"PATH": os.defpath, "LC_ALL": "C"},
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                pass_fds=[lock.fileno(), *descriptors],
                start_new_session=True,
                **account,
            )

    @contextmanager
    def _reachable(self, cluster: Path) -> Iterator[tuple[str, list[int]]]:
        """A path to the cluster that the server can follow, and the descriptors that it needs for that.

        The postgres account may not pass through root's home. Handing it its own directory already open
        spares us from opening up the directories above.
        """
        if self._account is None:
            yield str(cluster), []
            return
        descriptor = os.open(cluster, os.O_RDONLY | os.O_DIRECTORY)
        try:
            yield f"/proc/self/fd/{descriptor}", [descriptor]
        finally:
            os.close(descriptor)

    def _is_ready(self) -> bool:
        # The last line of this file is the status that pg_ctl waits on too.
        try:
            return (self.cluster / "postmaster.pid").read_bytes().split()[-1:] == [b"ready"]
        except FileNotFoundError:
            return False


class Redis(Server):
    """Saves nothing to disk: every task is recorded in PostgreSQL, and Redis only wakes the workers."""

    name = "Redis"

    @property
    def url(self) -> str:
        return f"unix://{self._socket}"

    @property
    def _socket(self) -> str:
        return str(self.sockets / "redis.sock")

    def _launch(self, lock: IO[str], log: IO[bytes]) -> subprocess.Popen[bytes]:
        return subprocess.Popen(
            [programs.redis_server(), "--port", "0", "--unixsocket", self._socket, "--save", ""],
            cwd=self.directory,
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            pass_fds=[lock.fileno()],
            start_new_session=True,
        )

    def _is_ready(self) -> bool:
        with socket.socket(socket.AF_UNIX) as probe:
            return probe.connect_ex(self._socket) == 0
