import re
from pathlib import Path

from prometheus_client.parser import text_string_to_metric_families

from jobs.metrics import METRICS
from tests.imports.samples import SAMPLES, named
from tests.sap.plant import Plant
from tests.sap.simulated import running_simulator
from tests.support.importing import data, delete, import_rows, preview, records, refusal, upload
from tests.support.site import wait_until

DOCS = Path(__file__).parents[2] / "docs"
MODELS = "master-model"


def families(site):
    return list(text_string_to_metric_families(site.client().get("/metrics").raise_for_status().text))


def scrape(site, name):
    """A metric's values other than zero, by their labels in alphabetical order."""
    samples = [sample for family in families(site) for sample in family.samples if sample.name == name]
    return {" ".join(dict(sorted(s.labels.items())).values()): s.value for s in samples if s.value}


def test_imports_are_counted_once_whichever_process_did_the_work(new_site):
    site = new_site()
    worker, web, user = site.start_worker(), site.start_web(), site.organization().admin
    for _ in range(2):
        user.get(f"/robot-manager/import/{MODELS}/template").raise_for_status()
    first = import_rows(user, MODELS, SAMPLES[MODELS].rows(2))
    worker.terminate()
    web.kill()
    assert (worker.wait(), web.wait()) == (0, -9)
    site.start_worker()
    site.start_web()

    delete(user, MODELS, records(user, MODELS)[0]).raise_for_status()
    refusal(first.undo())
    refusal(upload(user, MODELS, b""))
    preview(user, MODELS, [{"code": "A", "name": ""}, {"code": "B", "name": ""}])
    overtaken = preview(user, MODELS, [named(7)])
    data(import_rows(user, "master-customer", [named(1)]).undo())
    site.sql("ALTER TABLE models ADD CHECK (false) NOT VALID")
    refusal(overtaken.confirm())

    timed = {"parse": 5, "validate": 4, "execute": 3}
    wait_until(lambda: scrape(site, "import_duration_seconds_count") == timed)
    assert scrape(site, "import_batch_total") == {
        "VALIDATED MASTER_MODEL": 3,
        "COMPLETED MASTER_MODEL": 1,
        "SUPERSEDED MASTER_MODEL": 1,
        "FAILED MASTER_MODEL": 2,
        "VALIDATED MASTER_CUSTOMER": 1,
        "COMPLETED MASTER_CUSTOMER": 1,
        "UNDONE MASTER_CUSTOMER": 1,
    }
    assert scrape(site, "import_confirm_total") == {"COMPLETED": 2, "FAILED": 1}
    errors = {"IMPORT_REQUIRED_MISSING": 2, "IMPORT_FILE_EMPTY": 1}
    assert scrape(site, "import_validation_errors_total") == errors
    assert scrape(site, "import_template_generation_seconds_count") == {"": 1}
    assert scrape(site, "import_duration_seconds_bucket")["300.0 execute"] == 3

    counted = ("import_batch_total", "import_validation_errors_total", "import_duration_seconds_bucket")
    before, rows = [scrape(site, name) for name in counted], site.value("SELECT count(*) FROM metric_counts")
    site.run(METRICS.run(site.runtime))
    assert [scrape(site, name) for name in counted] == before
    assert site.value("SELECT count(*) FROM metric_counts") < rows


def test_the_backlog(new_site):
    with running_simulator() as sap:
        site = new_site(**sap.settings)
        site.start_worker(worker_jobs=1)
        site.start_web()
        plant = Plant(site, sap)
        plant.schedule(3)
        sap.control("misbehave", [{"on": "post", "do": "error"}, {"on": "post", "do": "hold"}])
        plant.approve(plant.stage())
        sap.wait_for_held()
        for _ in range(2):
            upload(plant.org.client("Administrator"), MODELS, [named(1)], headers={})
        site.sql("UPDATE tasks SET created_at = now() - interval '1 hour' WHERE heartbeat_at IS NULL")
        site.sql("UPDATE tasks SET created_at = now() - interval '2 hours' WHERE heartbeat_at IS NOT NULL")

        gauges = [
            scrape(site, name)[""] for name in ("tasks_waiting", "tasks_running", "sap_receipts_unknown")
        ]
        assert gauges == [2, 1, 1]
        assert 3600 <= scrape(site, "tasks_oldest_waiting_seconds")[""] < 7200
        sap.control("release")
        wait_until(lambda: not scrape(site, "tasks_oldest_waiting_seconds"))


def test_the_manual_names_every_metric_and_the_alerts_no_other(site):
    manual = (DOCS / "operations.md").read_text()
    assert [family.name for family in families(site) if f"| `{family.name}" not in manual] == []
    exposed = {sample.name for family in families(site) for sample in family.samples}
    used = set(re.findall(r"\b(?:import|tasks|sap)_\w+", (DOCS / "alerts.yml").read_text()))
    assert len(used) == 4 and used <= exposed
