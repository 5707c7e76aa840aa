"""SIGTERM, in the middle of work."""

import asyncio
import socket
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

from jobs import worker as worker_process
from tests.imports.samples import SAMPLES
from tests.sap.plant import Plant, statuses
from tests.sap.simulated import running_simulator
from tests.support.importing import data, preview, records, refusal, upload
from tests.support.site import wait_until

MODELS = "master-model"
ROWS = SAMPLES[MODELS].rows(3)


def refuses_connections(site):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", site.port)) != 0


def ask_to_stop(site, worker):
    before = site.log.count("worker_stopping")
    worker.terminate()
    wait_until(lambda: site.log.count("worker_stopping") > before)


def test_web_answers_every_request_that_it_has_taken(new_site):
    site = new_site(stop_seconds=2)
    web, org = site.start_web(), site.organization()
    waiting, brief, stuck = (org.client("Administrator") for _ in range(3))
    lock = "SELECT FROM users WHERE id = $1 FOR UPDATE"
    with ThreadPoolExecutor() as threads, site.holding(lock, stuck.user.id):
        with site.holding(lock, brief.user.id):
            answers = [threads.submit(upload, client, MODELS, ROWS) for client in (waiting, brief, stuck)]
            site.wait_for_blocked(2)
            wait_until(lambda: site.value("SELECT count(*) FROM tasks"))
            web.terminate()
            wait_until(lambda: refuses_connections(site))
        assert [data(answer.result(), 202)["status"] for answer in answers[:2]] == ["PENDING"] * 2
        assert refusal(answers[2].result(), 503)["code"] == "SERVICE_UNAVAILABLE"
    assert (web.wait(), site.value("SELECT count(*) FROM tasks")) == (0, 2)


def test_a_worker_finishes_what_it_can_and_takes_nothing_new(new_site):
    site = new_site(stop_seconds=60)
    worker, _, org = site.start_worker(), site.start_web(), site.organization()
    batch = preview(org.admin, MODELS, ROWS)
    with site.holding("LOCK import_results"):
        batch.post("confirm", headers={})
        site.wait_for_blocked()
        ask_to_stop(site, worker)
        upload(org.client("Administrator"), MODELS, ROWS, headers={})
    assert (worker.wait(), batch["status"], len(records(org.admin, MODELS))) == (0, "COMPLETED", 3)
    assert site.value("SELECT attempt FROM tasks") == 0


def test_a_push_stops_between_items_and_one_not_begun_keeps_its_approval(new_site):
    with running_simulator() as sap:
        site = new_site(stop_seconds=60, **sap.settings)
        worker, _ = site.start_worker(), site.start_web()
        plant = Plant(site, sap)
        plant.schedule(4)
        with plant.approved_but_waiting(plant.stage()) as approval:
            ask_to_stop(site, worker)
        assert (worker.wait(), plant.execution(approval)["status"], sap.posts) == (0, "READY", 0)
        assert site.value("SELECT interruptions FROM tasks") == 0

        sap.misbehave("post", "hold", skip=1)
        worker = site.start_worker()
        sap.wait_for_held()
        ask_to_stop(site, worker)
        sap.control("release")
        assert worker.wait() == 0
        execution = plant.execution(approval)
        assert statuses(execution) == ["PUSHED", "PUSHED", "FAILED", "FAILED"]
        assert (execution["status"], sap.standing_keys) == ("PARTIAL_FAILED", plant.keys(1, 2))


def test_a_worker_stops_though_a_library_swallows_the_cancellation(new_site, monkeypatch):
    site = new_site()

    async def listen(runner):
        site.runtime.stopping.set()
        with suppress(asyncio.CancelledError):
            await asyncio.Event().wait()
        await asyncio.Event().wait()

    async def stops():
        working = asyncio.create_task(worker_process._work_until_stopped(site.runtime))
        await asyncio.wait([working], timeout=30)
        return working.done() and working.exception() is None

    monkeypatch.setattr(worker_process, "listen", listen)
    assert site.run(stops())
