"""The data directory of `weighbridge up`, and how other commands find it."""

import hashlib
import json
import os
import secrets
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

import platformdirs

from app.local.errors import LocalError
from app.local.locks import is_held, try_lock, wait_until

DATA_DIR = "WEIGHBRIDGE_DATA_DIR"


def write_private(path: Path, text: str) -> None:
    """Replaces the file in one step, readable by its owner alone."""
    unfinished = path.with_suffix(".new")
    unfinished.touch(mode=0o600)
    with unfinished.open("w") as file:
        file.write(text)
        file.flush()
        os.fsync(file.fileno())
    unfinished.replace(path)


class Instance:
    def __init__(self, directory: Path) -> None:
        self.directory = directory.expanduser().resolve()
        self.secret_file = self.directory / "secret-key"
        self._lock = self.directory / "instance.lock"
        self._environment_file = self.directory / "running.json"

    @classmethod
    def default(cls) -> "Instance":
        return cls(platformdirs.user_data_path("weighbridge"))

    @property
    def running(self) -> bool:
        return is_held(self._lock) and self._environment_file.exists()

    def secret(self) -> str:
        if not self.secret_file.exists():
            write_private(self.secret_file, secrets.token_urlsafe(48))
        return self.secret_file.read_text().strip()

    @contextmanager
    def claim(self) -> Iterator[None]:
        """Keeps every other `up`, `backup` and `restore` away from the servers in this directory."""
        self.directory.mkdir(mode=0o700, parents=True, exist_ok=True)
        with self._lock.open("w") as lock:
            # A command that only asks whether the instance runs holds the lock for a moment.
            if not wait_until(lambda: try_lock(lock), 0.5):
                raise LocalError(
                    f"Weighbridge is already running in {self.directory}. "
                    "Stop it first, or name another directory with --data-dir."
                )
            self._environment_file.unlink(missing_ok=True)
            try:
                yield
            finally:
                self._environment_file.unlink(missing_ok=True)

    def announce(self, environment: Mapping[str, str]) -> None:
        """Tells this user's other commands, wherever they are run, how to reach the instance."""
        write_private(self._environment_file, json.dumps(dict(environment)))
        link = _register() / hashlib.sha256(bytes(self.directory)).hexdigest()[:16]
        link.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        link.unlink(missing_ok=True)
        link.symlink_to(self.directory)

    def environment(self) -> dict[str, str]:
        announced: dict[str, str] = json.loads(self._environment_file.read_text())
        return announced


def _register() -> Path:
    return platformdirs.user_state_path("weighbridge") / "instances"


def find_instance() -> Instance:
    """The one that WEIGHBRIDGE_DATA_DIR names, else the one that runs, else the last that ran."""
    if named := os.environ.get(DATA_DIR):
        return Instance(Path(named))
    links = sorted(_register().glob("*"), key=lambda link: link.lstat().st_mtime_ns, reverse=True)
    known = [Instance(link) for link in links if link.exists()]
    running = [instance for instance in known if instance.running]
    if len(running) > 1:
        directories = "".join(f"\n  {instance.directory}" for instance in running)
        raise LocalError(f"Several instances are running. Set {DATA_DIR} to one of:{directories}")
    return (running or known or [Instance.default()])[0]


def running_environment(alternative: str) -> dict[str, str]:
    instance = find_instance()
    if not instance.running:
        raise LocalError(
            f"Weighbridge is not running in {instance.directory}. "
            f"Start it with `weighbridge up`, or set {alternative}."
        )
    return instance.environment()
