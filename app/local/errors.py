from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import click

LOG_LINES_SHOWN = 15


class LocalError(click.ClickException):
    """Something on this machine that its operator can put right, so it is shown without a traceback."""


@contextmanager
def system_errors_explained() -> Iterator[None]:
    """For a full disk, a directory that may not be written, and the like."""
    try:
        yield
    except OSError as error:
        raise LocalError(f"{error.strerror}: {error.filename}" if error.filename else str(error)) from None


def failure_with_log(problem: str, log: Path) -> LocalError:
    lines = log.read_text(errors="replace").splitlines()[-LOG_LINES_SHOWN:]
    return LocalError("\n".join([f"{problem} The end of {log}:", *lines]))
