"""Workers for tests that kill and freeze them."""

import multiprocessing
import os
import signal

from app.cli import main
from jobs.recovery import recover_stale
from jobs.runner import Runner
from jobs.sap_execution import SAP_EXECUTION
from tests.sap.plant import Plant
from tests.support.site import wait_until

# Most of a worker's start is its imports, which a fork has behind it.
FORKS = multiprocessing.get_context("forkserver")
FORKS.set_forkserver_preload([__name__, "jobs.worker", "pytest"])


def _start_worker(site, **variables):
    process = FORKS.Process(target=_work, args=(site.environment | variables, site.log_path))
    process.start()
    return process


def _work(environment, log_path):
    os.environ.clear()
    os.environ.update(environment)
    with log_path.open("ab") as log:
        for stream in (1, 2):
            os.dup2(log.fileno(), stream)
    main(["worker"])


class Crew:
    """A worker process to kill or freeze. Its relief is the same runner, inside the test's process."""

    def __init__(self, site):
        self.site, self.on_duty, self.relief = site, _start_worker(site), None

    def close(self):
        self.on_duty.kill()
        self.on_duty.join()

    def kill(self, **variables):
        self.close()
        self.on_duty = _start_worker(self.site, **variables)

    def freeze(self):
        os.kill(self.on_duty.pid, signal.SIGSTOP)

    def relieve(self):
        self.site.sql("UPDATE tasks SET heartbeat_at = now() - interval '1 day'")
        self.relief = Runner(self.site.runtime, [SAP_EXECUTION])
        self.site.run(recover_stale(self.site.runtime, self.relief.kinds))

    def wake(self, approval):
        def gave_up():
            lines = [line for line in self.site.log.splitlines() if approval["executionId"] in line]
            return any("task_interrupted" in line or "task_fenced" in line for line in lines)

        os.kill(self.on_duty.pid, signal.SIGCONT)
        wait_until(gave_up)

    def stand_down(self):
        if self.relief:
            self.site.run(self.relief.stop(1))
        self.relief = None
        os.kill(self.on_duty.pid, signal.SIGCONT)


class CrewedPlant(Plant):
    def __init__(self, crew, sap):
        self.crew = crew
        super().__init__(crew.site, sap)

    def ended(self, approval):
        if self.crew.relief:
            self.site.run(self.crew.relief.start_waiting())
        return super().ended(approval)
