import os
import subprocess
from contextlib import suppress
from pathlib import Path

import pytest

from tests.support.processes import command_line
from tests.support.site import wait_until


def living_processes():
    """Each process's parent, zombies left out."""
    parents = {}
    for stat in Path("/proc").glob("[0-9]*/stat"):
        with suppress(OSError):
            state, parent = stat.read_text().rpartition(")")[2].split()[:2]
            if state != "Z":
                parents[int(stat.parent.name)] = int(parent)
    return parents


class Up:
    """A running `weighbridge up`, in a process group of its own as a shell would put it."""

    def __init__(self, command, directory, environment, output_path):
        self._output_path = output_path
        with output_path.open("wb") as output:
            self.process = subprocess.Popen(
                command,
                cwd=directory,
                env=environment,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                start_new_session=True,
            )

    @property
    def output(self):
        return self._output_path.read_text()

    def wait_until_serving(self):
        wait_until(lambda: "Press Ctrl-C" in self.output or self.process.poll() is not None, 150)
        assert self.process.poll() is None, self.output
        return self

    def family(self):
        parents, found = living_processes(), {self.process.pid}
        while children := {pid for pid, parent in parents.items() if parent in found} - found:
            found |= children
        return found


class Machine:
    """A user's machine: a home of its own, no settings, and a working directory away from the source."""

    def __init__(self, home):
        self.home, self.program = home, command_line([])
        ours = ("WEIGHBRIDGE_", "XDG_", "LC_", "DATABASE_URL", "REDIS_URL", "PORT")
        self.environment = {name: value for name, value in os.environ.items() if not name.startswith(ours)}
        self.environment |= {"HOME": str(home), "LANG": "C.UTF-8"}
        self.started = []

    def up(self, *arguments, **environment):
        command = [*self.program, "up", "--port", "0", *map(str, arguments)]
        output_path = self.home / f"output-{len(self.started)}"
        self.started.append(Up(command, self.home, self.environment | environment, output_path))
        return self.started[-1].wait_until_serving()

    def run(self, *arguments, **environment):
        return subprocess.run(
            [*self.program, *map(str, arguments)],
            cwd=self.home,
            env=self.environment | environment,
            input="",
            capture_output=True,
            text=True,
        )


@pytest.fixture
def machine(tmp_path):
    made = Machine(tmp_path)
    yield made
    for up in made.started:
        up.process.terminate()
        up.process.wait()
