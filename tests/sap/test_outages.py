"""SAP going down, and our own database going back in time."""

import subprocess
from copy import copy

from app.local.programs import postgres_directory
from tests.sap.plant import ok, statuses


def test_while_sap_is_down_everything_is_known_to_be_unsent(plant, sap):
    assert ok(plant.planner.get("/api/sap/status"))["reachable"]
    with sap.down():
        status = ok(plant.planner.get("/api/sap/status"))
        assert (status["reachable"], status["problem"]["code"]) == (False, "SAP_UNAVAILABLE")
        assert (plant.sync()["status"], ok(plant.planner.get("/api/sap/orders"))["total"]) == ("FAILED", 5)
        plant.schedule(5)
        execution = plant.push()
        assert (execution["status"], statuses(execution)) == ("FAILED", ["FAILED"] * 5)

    follow_up = plant.push()
    assert (follow_up["status"], follow_up["previousExecutionId"]) == ("SUCCEEDED", execution["id"])
    assert (sap.posts, sap.standing_keys) == (5, plant.keys(1, 2, 3, 4, 5))


def test_a_database_restored_from_before_the_push_posts_nothing_again(plant, sap, databases, new_site):
    plant.schedule(3)
    staged = plant.stage()
    dumping = [postgres_directory() / "pg_dump", "--format=custom", plant.site.settings.database_url]
    dump = subprocess.run(dumping, capture_output=True, check=True).stdout
    assert plant.ended(plant.approve(staged))["status"] == "SUCCEEDED"

    url = databases.empty()
    subprocess.run([postgres_directory() / "pg_restore", f"--dbname={url}"], input=dump, check=True)
    restored = copy(plant)
    restored.site = site = new_site(url, **sap.settings)
    site.start_worker()
    site.start_web()
    for name in ("planner", "first", "second"):
        setattr(restored, name, site.client(Authorization=f"Bearer {getattr(plant, name).token}"))

    assert (statuses(restored.ended(restored.approve(staged))), sap.posts) == (["DUPLICATE"] * 3, 3)
    assert set(restored.left_out().values()) == {"ALREADY_POSTED"}
