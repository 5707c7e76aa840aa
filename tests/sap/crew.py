"""Workers for tests that kill and freeze them."""

import signal

from jobs.recovery import recover_stale
from jobs.runner import Runner
from jobs.sap_execution import SAP_EXECUTION
from tests.sap.plant import Plant
from tests.support.site import wait_until


class Crew:
    """A worker process to kill or freeze. Its relief is the same runner, inside the test's process."""

    def __init__(self, site):
        self.site, self.on_duty, self.relief = site, site.start_worker(), None

    def close(self):
        self.on_duty.kill()
        self.on_duty.wait()

    def kill(self, **settings):
        self.close()
        self.on_duty = self.site.start_worker(**settings)

    def freeze(self):
        self.on_duty.send_signal(signal.SIGSTOP)

    def relieve(self):
        self.site.sql("UPDATE tasks SET heartbeat_at = now() - interval '1 day'")
        self.relief = Runner(self.site.runtime, [SAP_EXECUTION])
        self.site.run(recover_stale(self.site.runtime, self.relief.kinds))

    def wake(self, approval):
        def gave_up():
            lines = [line for line in self.site.log.splitlines() if approval["executionId"] in line]
            return any("task_interrupted" in line or "task_fenced" in line for line in lines)

        self.on_duty.send_signal(signal.SIGCONT)
        wait_until(gave_up)

    def stand_down(self):
        if self.relief:
            self.site.run(self.relief.stop(1))
        self.relief = None
        self.on_duty.send_signal(signal.SIGCONT)


class CrewedPlant(Plant):
    def __init__(self, crew, sap):
        self.crew = crew
        super().__init__(crew.site, sap)

    def ended(self, approval):
        if self.crew.relief:
            self.site.run(self.crew.relief.start_waiting())
        return super().ended(approval)
