"""Two ways to start a `weighbridge` command as a process of its own."""

import multiprocessing
import os
import subprocess
import sys

from app.cli import main

FORKS = multiprocessing.get_context("forkserver")
FORKS.set_forkserver_preload([__name__, "app.cli.processes", "app.server", "jobs.worker", "pytest"])


def command_line(arguments):
    return [sys.executable, "-P", "-m", "app.cli", *map(str, arguments)]


def executed(arguments, environment, log_path):
    with log_path.open("ab") as log:
        return subprocess.Popen(command_line(arguments), env=environment, stdout=log, stderr=log)


class Forked:
    """Most of a start is the imports, which a fork has behind it. Used like a `Popen`, from one thread."""

    def __init__(self, arguments, environment, log_path):
        self._process = FORKS.Process(target=_run, args=(arguments, environment, log_path))
        self._process.start()
        self.pid = self._process.pid

    def poll(self):
        return self._process.exitcode

    def wait(self, timeout=None):
        self._process.join(timeout)
        assert self.poll() is not None, "the process did not end"
        return self.poll()

    def send_signal(self, number):
        if self.poll() is None:
            os.kill(self.pid, number)

    def terminate(self):
        self._process.terminate()

    def kill(self):
        self._process.kill()


def _run(arguments, environment, log_path):
    os.environ.clear()
    os.environ.update(environment)
    with log_path.open("ab") as log:
        for stream in (1, 2):
            os.dup2(log.fileno(), stream)
    main(arguments)
