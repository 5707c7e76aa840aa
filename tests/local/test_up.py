import json
import os
import re
import signal
import socket
import sys

import httpx
import pytest

from app.local.instance import ADDRESS, TOKEN, Instance
from tests.local.conftest import living_processes
from tests.support.site import wait_until

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")


def stored_order_rows(instance):
    environment = instance.environment()
    url = f"{environment[ADDRESS]}/robot-manager/records/purchase-order"
    response = httpx.get(url, headers={"Authorization": f"Bearer {environment[TOKEN]}"}, trust_env=False)
    return response.json()["data"]["total"]


def assert_stops_whole(up, stop):
    family = up.family()
    stop()
    assert up.process.wait() == 0, up.output
    assert len(family) > 5
    wait_until(lambda: not family & living_processes().keys(), 10)
    assert "Traceback" not in up.output


def test_the_demo_from_its_first_run_to_its_second(machine):
    instance = Instance(machine.home / "my data")
    first = machine.up("--demo", "--data-dir", "my data", WEIGHBRIDGE_MAX_ROWS="2000")
    assert re.search(r"1,000 rows +COMPLETED in", first.output), first.output
    assert stored_order_rows(instance) == 1000
    [link] = re.findall(r"http://\S+/login/link/\S+", first.output)
    with httpx.Client(follow_redirects=True, trust_env=False, timeout=90) as browser:
        assert "Try another role" in browser.get(link).text
    settings = instance.environment()
    assert settings["WEIGHBRIDGE_MAX_ROWS"] == "2000"

    refused = machine.run("up", "--port", "0", "--data-dir", instance.directory)
    assert (refused.returncode, "already running" in refused.stderr) == (1, True)

    # These find the instance by themselves.
    mistakes = machine.run("import", "purchase-order", "my data/samples/orders-with-mistakes.xlsx", "--json")
    statuses = [entry["status"] for entry in json.loads(mistakes.stdout)["entries"]]
    assert statuses == ["OK", "ERROR", "ERROR", "ERROR", "ERROR", "ERROR", "WARNING"]
    assert machine.run("backup", "backup.zip").returncode == 0

    assert_stops_whole(first, lambda: os.killpg(first.process.pid, signal.SIGINT))
    assert "is not running" in machine.run("user", "list").stderr

    second = machine.up("--demo", "--data-dir", "my data")
    assert re.search(r"1,000 rows +COMPLETED on an earlier run", second.output), second.output
    assert stored_order_rows(instance) == 1000
    for kept in ("WEIGHBRIDGE_SECRET_KEY", "WEIGHBRIDGE_SAP_URL", TOKEN):
        assert instance.environment()[kept] == settings[kept]
    assert_stops_whole(second, second.process.terminate)

    assert machine.run("restore", "backup.zip", "--data-dir", "restored").returncode == 0
    machine.up("--data-dir", "restored")
    restored = Instance(machine.home / "restored")
    assert stored_order_rows(restored) == 1000
    assert restored.environment()["WEIGHBRIDGE_SECRET_KEY"] == settings["WEIGHBRIDGE_SECRET_KEY"]


def test_given_servers_are_used_and_a_killed_up_leaves_nothing_on_the_port(machine, databases, redis):
    up = machine.up("--data-dir", "data", DATABASE_URL=databases.empty(), REDIS_URL=redis.url)
    assert not list(machine.home.glob("data/*/*.lock"))
    family = up.family()

    up.process.kill()

    assert len(family) > 2
    wait_until(lambda: not family & living_processes().keys())


def test_a_busy_port_is_named(machine):
    with socket.create_server(("127.0.0.1", 0)) as occupant:
        port = occupant.getsockname()[1]
        result = machine.run("up", "--data-dir", "data", PORT=str(port))
    assert (result.returncode, f"Port {port} is in use" in result.stderr) == (1, True)
