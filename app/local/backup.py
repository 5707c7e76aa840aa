"""A backup is a zip archive of a pg_dump and the secrets without which its encrypted values are lost."""

import os
import shutil
import subprocess
import tempfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path

import msgspec

from app.local.errors import LocalError
from app.local.instance import SECRET_KEY, SECRETS, SECRETS_FILE, Instance, store_secrets
from app.local.servers import Postgres

DUMP = "database.dump"
NOT_PRIVATE = "That database is not one that `weighbridge up` runs. Use pg_dump and pg_restore for it."
DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, KeyError, NotImplementedError, RuntimeError, ValueError)


def back_up(instance: Instance, archive: Path) -> None:
    """Takes one consistent snapshot, whether the instance is running or not."""
    with _source(instance) as (postgres, secrets), _scratch(archive.parent) as scratch:
        _run(postgres, "pg_dump", "--format=custom", f"--file={scratch / DUMP}")
        unfinished = scratch / "backup.zip"
        unfinished.touch(mode=0o600)
        with unfinished.open("wb") as file:
            with zipfile.ZipFile(file, "w") as zipped:
                zipped.writestr(SECRETS_FILE, msgspec.json.encode(secrets))
                zipped.write(scratch / DUMP, DUMP)
            file.flush()
            os.fsync(file.fileno())
        unfinished.replace(archive)


def restore(instance: Instance, archive: Path, *, replace: bool) -> Path | None:
    """Builds the database aside and moves it in when it is whole. Returns where the old one was put."""
    with instance.claim(), _scratch(instance.directory) as scratch:
        if instance.database.exists() and not replace:
            raise LocalError(
                f"{instance.directory} holds data already. Add --replace to put the backup in its place, "
                "or name another directory with --data-dir."
            )
        restored = scratch / "database"
        store_secrets(restored, _unpack(archive, scratch))
        with Postgres(restored) as postgres:
            _run(postgres, "pg_restore", "--single-transaction", "--no-owner", str(scratch / DUMP))
        previous = _put_aside(instance.database) if instance.database.exists() else None
        restored.rename(instance.database)
    instance.remember()
    return previous


@contextmanager
def _source(instance: Instance) -> Iterator[tuple[Postgres, dict[str, str]]]:
    postgres = Postgres(instance.database)
    if instance.running:
        environment = instance.environment()
        if environment["DATABASE_URL"] != postgres.url:
            raise LocalError(NOT_PRIVATE)
        yield postgres, {name: environment[name] for name in SECRETS if name in environment}
    elif postgres.cluster.exists():
        with instance.claim(), postgres:
            yield postgres, instance.secrets()
    else:
        raise LocalError(f"There is no data in {instance.directory}. Name the directory with --data-dir.")


@contextmanager
def _scratch(parent: Path) -> Iterator[Path]:
    """A private directory on the destination's own disk, from which a rename is one step."""
    with tempfile.TemporaryDirectory(dir=parent, prefix=".weighbridge-") as name:
        yield Path(name)


def _unpack(archive: Path, scratch: Path) -> dict[str, str]:
    try:
        with zipfile.ZipFile(archive) as zipped:
            secrets = msgspec.json.decode(zipped.read(SECRETS_FILE), type=dict[str, str])
            with zipped.open(DUMP) as packed, (scratch / DUMP).open("wb") as dump:
                shutil.copyfileobj(packed, dump)
        return {name: secrets[name] for name in SECRETS if name in secrets or name == SECRET_KEY}
    except (*DAMAGE, msgspec.DecodeError):
        raise LocalError(f"{archive} is damaged, or is not a backup. Nothing was changed.") from None


def _put_aside(database: Path) -> Path:
    # A server that a killed `up` left running would go on writing there.
    Postgres(database).end_processes()
    return database.rename(database.with_name(f"replaced-{datetime.now(UTC):%Y%m%d-%H%M%S-%f}"))


def _run(postgres: Postgres, program: str, *options: str) -> None:
    command = [str(postgres.program(program)), f"--dbname={postgres.url}", *options]
    # PGSERVICE and its like could point the program at another server.
    result = subprocess.run(command, env={}, capture_output=True, text=True, errors="replace", check=False)
    if result.returncode != 0:
        raise LocalError(f"{program} failed, and nothing was changed:\n{result.stderr.strip()}")
