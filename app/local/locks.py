"""File locks as proof of life.

The kernel drops a lock when its last holder dies, however it dies. A pid file cannot tell that: its
number may by now belong to a zombie or to a stranger.
"""

import fcntl
import time
from collections.abc import Callable
from pathlib import Path
from typing import IO

POLL_SECONDS = 0.02


def wait_until(condition: Callable[[], object], seconds: float) -> bool:
    deadline = time.monotonic() + seconds
    while not condition():
        if time.monotonic() >= deadline:
            return False
        time.sleep(POLL_SECONDS)
    return True


def try_lock(file: IO[str], kind: int = fcntl.LOCK_EX) -> bool:
    try:
        fcntl.flock(file, kind | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True


def is_held(path: Path) -> bool:
    try:
        with path.open() as file:
            return not try_lock(file, fcntl.LOCK_SH)
    except FileNotFoundError:
        return False
