"""Runs a command for `up`, and ends it when `up` is gone: even SIGKILL then leaves no process on the port."""

import fcntl
import os
import signal
import sys
import threading
from pathlib import Path

from app.cli import main


def _end_when_released(lock: Path) -> None:
    with lock.open() as file:
        fcntl.flock(file, fcntl.LOCK_SH)
    os.kill(os.getpid(), signal.SIGTERM)


if __name__ == "__main__":
    threading.Thread(target=_end_when_released, args=[Path(sys.argv[1])], daemon=True).start()
    main(sys.argv[2:], prog_name="weighbridge")
