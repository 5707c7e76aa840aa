"""schemathesis against /openapi.json, on an organisation with something of every kind in it."""

import json
import os
import re
import subprocess
import sys

import pytest
import tomlkit

from app.api.registry import ROUTERS
from app.importers.registry import IMPORTERS
from app.local import demo
from app.local.client import Client
from tests.identity.browsing import Window
from tests.sap.plant import Plant
from tests.sap.simulated import running_simulator
from tests.support.importing import import_examples, preview, records

# When set, every phase runs for that long, with a new seed.
SECONDS = int(os.getenv("FUZZ_SECONDS", "0"))
QUICK = ["--phases=fuzzing", "--max-examples=5", "--generation-deterministic"]
LONG = [f"--max-time={SECONDS}", "--max-examples=30", "--continue-on-failure"]
CHECKS = "not_a_server_error,status_code_conformance,content_type_conformance,response_schema_conformance"


@pytest.fixture
def plant(new_site):
    with running_simulator() as sap:
        site = new_site(**sap.settings)
        site.start_worker()
        site.start_web()
        yield Plant(site, sap)


def fill(plant, directory):
    """Returns the values that name something, by parameter, so that requests get further than a 404."""
    admin = plant.org.admin
    with Client(plant.site.url, admin.token) as client:
        demo.fill_ledger(client, lambda sample: demo.import_sample(client, sample, sample.save(directory)))
    import_examples(admin, *list(IMPORTERS)[:8])
    plant.schedule(3)
    pushed = plant.push(workOrderNos=["WO-001"])
    waiting = plant.stage()
    faulty = preview(admin, "master-model", [{"code": "M9", "name": None}])
    sound = preview(admin, "master-customer", [{"code": "C9", "name": "Port"}])
    numbered = ("id", "contractId", "batchId", "lineId", "projectId", "contractLineId")
    return {
        "batch": [faulty.id, sound.id],
        "type": list(IMPORTERS),
        "poNo": [records(admin, "purchase-order")[0]["poNo"]],
        "versionId": [plant.version_id],
        "workOrderId": list(plant.ids.values()),
        "executionId": [pushed["id"]],
        "idemKey": plant.keys(1),
        "confirmId": [waiting["confirmId"]],
        "paramsHash": [waiting["paramsHash"]],
        "field": ["code", "name", "email"],
    } | {name: [1, 2] for name in numbered}


def configuration(plant, known):
    def one_of(name):
        return {"dictionary": name, "probability": 0.9}

    colleague = plant.org.client("Sales")
    [token] = colleague.get(f"/api/v1/users/{colleague.user.id}/tokens").json()["items"]
    return {
        "headers": {"Authorization": f"Bearer {plant.org.admin.token}"},
        "dictionaries": {name: {"values": values} for name, values in known.items()},
        "parameters": {
            **{f"{place}.{name}": one_of(name) for name in known for place in ("path", "query", "body")},
            "body.edits[*].field": one_of("field"),
            "body.replace[*].field": one_of("field"),
            # Fixed, or it would sooner or later take away its own access.
            "path.userId": str(colleague.user.id),
            "path.tokenId": token["id"],
        },
        "operations": [
            {"include-path-regex": "/import/batches/", "parameters": {"path.id": one_of("batch")}}
        ],
    }


@pytest.mark.timeout(SECONDS + 600)
def test_no_request_gets_a_500_or_an_answer_outside_its_schema(plant, tmp_path):
    site = plant.site
    (tmp_path / "schemathesis.toml").write_text(tomlkit.dumps(configuration(plant, fill(plant, tmp_path))))
    before = len(site.log)
    command = [sys.executable, "-m", "schemathesis.cli", "run", f"{site.url}/openapi.json"]
    command += [f"--checks={CHECKS}", "--max-redirects=0", "--request-timeout=120", "--no-shrink"]
    command += ["--suppress-health-check=all", "--warnings=off", *(LONG if SECONDS else QUICK)]
    assert subprocess.run(command, cwd=tmp_path).returncode == 0

    lines = [json.loads(line) for line in re.findall(r"^\{.*\}$", site.log[before:], re.MULTILINE)]
    assert [line for line in lines if line["level"] == "error"] == []
    routes = {(each.method, each.path) for router in ROUTERS for each in router.endpoints}
    served = {
        (line["method"], line["route"])
        for line in lines
        if line["event"] == "request" and line["status"] < 300
    }
    print("Never served:", *sorted(routes - served), sep="\n")
    assert len(routes & served) > len(routes) / 2

    # By now the log holds nearly every kind of event. One that has no words is shown as its code.
    log = Window.of(plant.org, plant.org.admin.user).http.get("/admin/audit?size=1000")
    assert (log.status_code, re.findall(r"<td[^>]*><code>(\w+)", log.text)) == (200, [])
