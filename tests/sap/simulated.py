"""The simulator on a port of its own, steered through its control routes."""

import threading
from contextlib import contextmanager

import httpx

from app.simulator.gateway import Access
from app.simulator.server import create_server
from tests.support.site import wait_until

ACCESS = Access("WEIGHBRIDGE", "simulator-password", "100")


class Sap:
    def __init__(self, url):
        self.url = url
        self.http = httpx.Client(base_url=url, auth=(ACCESS.user, ACCESS.password), timeout=30)
        self.settings = {
            "sap_url": url,
            "sap_client": ACCESS.client,
            "sap_user": ACCESS.user,
            "sap_password": ACCESS.password,
        }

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


@contextmanager
def running_simulator(port=0):
    server = create_server(ACCESS, port)
    thread = threading.Thread(target=server.run)
    thread.start()
    try:
        wait_until(lambda: server.started)
        sap = Sap(f"http://127.0.0.1:{server.servers[0].sockets[0].getsockname()[1]}")
        with sap.http:
            yield sap
    finally:
        server.should_exit = True
        thread.join()
