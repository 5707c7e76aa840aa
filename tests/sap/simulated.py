"""The simulator on a port of its own, steered through its control routes."""

import threading
from contextlib import closing, contextmanager

import httpx

from app.simulator.gateway import Access
from app.simulator.server import create_server
from tests.support.site import wait_until

ACCESS = Access("WEIGHBRIDGE", "simulator-password", "100")


class Sap:
    def __init__(self):
        self._start(0)
        self._port = self._server.servers[0].sockets[0].getsockname()[1]
        self.url = url = f"http://127.0.0.1:{self._port}"
        self.http = httpx.Client(base_url=url, auth=(ACCESS.user, ACCESS.password), timeout=30)
        self.settings = {
            "sap_url": url,
            "sap_client": ACCESS.client,
            "sap_user": ACCESS.user,
            "sap_password": ACCESS.password,
        }

    def close(self):
        self.http.close()
        self._stop()

    @contextmanager
    def down(self):
        """It comes back with empty books."""
        self._stop()
        try:
            yield
        finally:
            self._start(self._port)

    def control(self, command, body=None):
        return self.http.post(f"/control/{command}", json=body).raise_for_status()

    def misbehave(self, on, do, **rule):
        self.control("misbehave", [{"on": on, "do": do, **rule}])

    def wait_for_held(self):
        wait_until(lambda: self.state["held"])

    def reverse(self, row):
        self.control("reverse", {name: row[name] for name in ("ConfirmationGroup", "ConfirmationCount")})

    @property
    def state(self):
        return self.http.get("/control").json()

    @property
    def posts(self):
        """Every POST that arrived, whatever became of it."""
        return self.state["received"]["post"]

    @property
    def booked(self):
        return self.state["confirmations"]

    @property
    def standing_keys(self):
        rows = [row for row in self.booked if not row["IsReversed"] and not row["IsReversal"]]
        return sorted(row["ExternalSystemConfirmation"] for row in rows)

    def _start(self, port):
        self._server = create_server(ACCESS, port)
        self._thread = threading.Thread(target=self._server.run)
        self._thread.start()
        wait_until(lambda: self._server.started)

    def _stop(self):
        self._server.should_exit = True
        self._thread.join()


def running_simulator():
    return closing(Sap())
