"""Finds the machine's PostgreSQL and Redis programs."""

import os
import re
import shutil
from pathlib import Path

from app.local.errors import LocalError

# Neither Debian nor Homebrew puts PostgreSQL's server programs on PATH.
POSTGRES_PATTERNS = (
    "usr/lib/postgresql/*/bin/initdb",
    "usr/pgsql-*/bin/initdb",
    "opt/homebrew/opt/postgresql@*/bin/initdb",
    "usr/local/opt/postgresql@*/bin/initdb",
    "home/linuxbrew/.linuxbrew/opt/postgresql@*/bin/initdb",
)
HOMEBREW_PATH = ("/opt/homebrew/bin", "/usr/local/bin", "/home/linuxbrew/.linuxbrew/bin")


class MissingProgram(LocalError):
    def __init__(self, name: str) -> None:
        super().__init__(f"{name} is not installed on this machine.")


def postgres_directory(version: int | None = None) -> Path:
    """The programs of `version` if it is installed, else those of the newest, else those on PATH."""
    installed = {
        int(number[0]): initdb.parent
        for pattern in POSTGRES_PATTERNS
        for initdb in Path("/").glob(pattern)
        if (number := re.search(r"\d+", str(initdb)))
    }
    if installed:
        return installed[version if version in installed else max(installed)]
    if on_path := shutil.which("initdb"):
        return Path(on_path).resolve().parent
    raise MissingProgram("PostgreSQL")


def redis_server() -> Path:
    search_path = os.pathsep.join([*os.get_exec_path(), *HOMEBREW_PATH])
    for name in ("redis-server", "valkey-server"):
        if found := shutil.which(name, path=search_path):
            return Path(found)
    raise MissingProgram("Redis")
