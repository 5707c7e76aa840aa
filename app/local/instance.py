"""The data directory of `weighbridge up`, and how other commands find it."""

import hashlib
import json
import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from secrets import token_urlsafe

import platformdirs

from app.local.errors import LocalError
from app.local.locks import is_held, try_lock, wait_until

DATA_DIR = "WEIGHBRIDGE_DATA_DIR"
# Where the instance listens, which behind a proxy is not its WEIGHBRIDGE_URL.
ADDRESS = "ADDRESS"
TOKEN = "WEIGHBRIDGE_TOKEN"
SECRET_KEY = "WEIGHBRIDGE_SECRET_KEY"
OLD_SECRET_KEY = "WEIGHBRIDGE_OLD_SECRET_KEY"
SECRETS = (SECRET_KEY, OLD_SECRET_KEY)
SECRETS_FILE = "secrets.json"


def write_private(path: Path, text: str) -> None:
    """Replaces the file in one step, readable by its owner alone."""
    unfinished = path.with_suffix(".new")
    unfinished.touch(mode=0o600)
    with unfinished.open("w") as file:
        file.write(text)
        file.flush()
        os.fsync(file.fileno())
    unfinished.replace(path)


def store_secrets(database: Path, secrets: Mapping[str, str]) -> None:
    database.mkdir(mode=0o700, exist_ok=True)
    write_private(database / SECRETS_FILE, json.dumps(dict(secrets)))


class Instance:
    def __init__(self, directory: Path) -> None:
        self.directory = directory.expanduser().resolve()
        # The data and the secret that it is encrypted with, which one rename replaces together.
        self.database = self.directory / "database"
        self.log = self.directory / "weighbridge.log"
        self.lock = self.directory / "instance.lock"
        self._token_file = self.directory / "token"
        self._environment_file = self.directory / "running.json"

    @classmethod
    def default(cls) -> "Instance":
        return cls(platformdirs.user_data_path("weighbridge"))

    @property
    def running(self) -> bool:
        return is_held(self.lock) and self._environment_file.exists()

    def secrets(self) -> dict[str, str]:
        """The stored secrets, made on first use. Those of the environment take their place."""
        if not (self.database / SECRETS_FILE).exists():
            store_secrets(self.database, {SECRET_KEY: token_urlsafe(48)})
        stored: dict[str, str] = json.loads((self.database / SECRETS_FILE).read_text())
        return stored | {name: os.environ[name] for name in SECRETS if os.environ.get(name)}

    @property
    def token(self) -> str:
        """The administrator's API token, with which the client commands act."""
        return self._token_file.read_text() if self._token_file.exists() else ""

    @token.setter
    def token(self, token: str) -> None:
        write_private(self._token_file, token)

    @contextmanager
    def claim(self) -> Iterator[None]:
        """Keeps every other `up`, `backup` and `restore` away from the servers in this directory."""
        self.directory.mkdir(mode=0o700, parents=True, exist_ok=True)
        with self.lock.open("w") as lock:
            # A command that only asks whether the instance runs holds the lock for a moment.
            if not wait_until(lambda: try_lock(lock), 0.5):
                raise LocalError(
                    f"Weighbridge is already running in {self.directory}. "
                    "Stop it first, or name another directory with --data-dir."
                )
            # A forked copy of this process must not keep the instance alive after it is gone.
            os.register_at_fork(after_in_child=lock.close)
            self._environment_file.unlink(missing_ok=True)
            try:
                yield
            finally:
                self._environment_file.unlink(missing_ok=True)

    def announce(self, environment: Mapping[str, str]) -> None:
        """Tells this user's other commands, wherever they are run, how to reach the instance."""
        write_private(self._environment_file, json.dumps(dict(environment)))
        self.remember()

    def remember(self) -> None:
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
