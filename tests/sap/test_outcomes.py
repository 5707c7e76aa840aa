"""What each kind of trouble leaves behind, and how it is cleared up."""

import pytest

from app.core.actor import Actor
from app.core.errors import Refusal
from app.sap import receipts
from tests.sap.plant import numbers, ok, refusal, statuses


@pytest.mark.parametrize(
    ("on", "do", "after", "second"),
    [
        ("post", "refuse", False, "FAILED"),
        ("post", "error", False, "UNKNOWN"),
        ("post", "error", True, "UNKNOWN"),
        ("post", "html", True, "UNKNOWN"),
        ("post", "cut", True, "UNKNOWN"),
        ("post", "answer-gone", True, "UNKNOWN"),
        ("lookup", "error", False, "FAILED"),
        ("lookup", "html", False, "FAILED"),
    ],
)
def test_trouble_with_one_item_leaves_it_in_the_right_state(plant, sap, on, do, after, second):
    plant.schedule(3)
    # The first item makes two lookups: its own operation, and its order's other one.
    sap.misbehave(on, do, after=after, skip=1 if on == "post" else 2)
    execution = plant.push()
    assert (execution["status"], statuses(execution)) == ("PARTIAL_FAILED", ["PUSHED", second, "PUSHED"])
    assert plant.receipt(2)["status"] == second
    assert plant.audited("SAP_OUTBOUND_PARTIAL_FAILED")[0][f"{second.lower()}IdemKeys"] == plant.keys(2)

    if second == "UNKNOWN":
        assert plant.try_staging().status_code == 409
        assert ok(plant.look_up(2))["status"] == ("PUSHED" if after else "UNKNOWN")
        assert (plant.try_staging().status_code, sap.posts) == (409, 3)
    else:
        staged = plant.stage()
        follow_up = plant.ended(plant.approve(staged))
        assert (
            staged["approvalParams"]["previousExecutionId"]
            == follow_up["previousExecutionId"]
            == execution["id"]
        )
        assert (numbers(follow_up), sap.standing_keys) == (["WO-002"], plant.keys(1, 2, 3))


def test_saps_own_words_are_kept(plant, sap):
    plant.schedule(1)
    sap.misbehave("post", "refuse")
    execution = plant.push()
    assert (execution["status"], execution["items"][0]["problem"]["params"]["sapCode"]) == (
        "FAILED",
        "SIM/LOCKED",
    )
    assert plant.stage()["items"][0]["previousProblem"] == execution["items"][0]["problem"]


def test_an_expired_token_costs_nothing(plant, sap):
    plant.schedule(3)
    sap.misbehave("post", "expire-token", skip=1)
    assert (plant.push()["status"], sap.posts, sap.standing_keys) == ("SUCCEEDED", 4, plant.keys(1, 2, 3))


def test_a_timeout_after_posting_is_unknown_until_the_timer_finds_it(plant, sap):
    plant.schedule(1)
    sap.misbehave("post", "hold", after=True)
    execution = plant.run_here(plant.stage(), sap_timeout_seconds=2)
    assert (execution["status"], statuses(execution)) == ("FAILED", ["UNKNOWN"])
    plant.site.sql("UPDATE sap_receipts SET next_lookup_at = now() WHERE idem_key = $1", plant.key(1))
    plant.site.run(receipts.look_up_due(plant.site.runtime))
    assert (plant.receipt(1)["status"], plant.receipt(1)["confirmation"], sap.posts) == (
        "PUSHED",
        "5001/1",
        1,
    )
    assert statuses(plant.execution({"executionId": execution["id"]})) == ["PUSHED"]


def test_the_run_stops_after_three_unanswered_in_a_row(plant, sap):
    plant.schedule(8)
    error, refuse = {"on": "post", "do": "error"}, {"on": "post", "do": "refuse"}
    sap.control("misbehave", [error | {"times": 2}, refuse, error | {"times": 9}])
    execution = plant.push()
    assert statuses(execution) == ["UNKNOWN"] * 2 + ["FAILED"] + ["UNKNOWN"] * 3 + ["FAILED"] * 2
    assert (execution["status"], execution["problem"]["code"], sap.posts) == ("FAILED", "SAP_STOPPED", 6)
    assert numbers(plant.stage()) == ["WO-007", "WO-008", "WO-003"]


def test_refused_work_never_crowds_out_the_rest(plant, sap):
    plant.schedule(52)
    sap.misbehave("post", "refuse", times=50)
    plant.push()
    assert numbers(plant.stage())[:3] == ["WO-051", "WO-052", "WO-001"]


def test_nor_does_work_whose_lookup_sap_refuses(plant, sap):
    plant.schedule(4)
    sap.misbehave("lookup", "refuse", times=3)
    assert (statuses(plant.push()), sap.posts) == (["FAILED"] * 4, 0)
    assert numbers(plant.stage())[0] == "WO-004"


def test_a_worker_that_is_late_to_send_does_not(plant, sap):
    plant.schedule(1)
    slow_commit = """CREATE FUNCTION dawdle() RETURNS trigger LANGUAGE plpgsql AS
        'BEGIN PERFORM pg_sleep(2); RETURN NULL; END';
        CREATE TRIGGER dawdle AFTER UPDATE ON sap_receipts FOR EACH ROW
        WHEN (NEW.status = 'IN_FLIGHT' AND NEW.idem_key = '{}') EXECUTE FUNCTION dawdle()"""
    plant.site.run(plant.site.runtime.pool.execute(slow_commit.format(plant.key(1))))
    (item,) = plant.run_here(plant.stage(), sap_timeout_seconds=2)["items"]
    assert (item["status"], item["problem"]["params"]["reason"], sap.posts) == ("FAILED", "TOO_LATE", 0)


@pytest.fixture
def unknown(plant, sap):
    plant.schedule(1)
    sap.misbehave("post", "error")
    assert statuses(plant.push()) == ["UNKNOWN"]
    return plant


def test_not_posted_needs_time_a_reason_and_a_fresh_lookup(unknown, sap):
    assert refusal(unknown.resolve(1, False)) == (409, "SAP_SETTLE_TOO_EARLY")
    unknown.let_time_pass()
    assert refusal(unknown.resolve(1, False, " ")) == (400, "SAP_REASON_REQUIRED")
    sap.misbehave("lookup", "html")
    assert refusal(unknown.resolve(1, False)) == (424, "SAP_UNAVAILABLE")
    assert ok(unknown.planner.get("/api/sap/receipts?status=UNKNOWN"))["total"] == 1

    assert ok(unknown.resolve(1, False))["status"] == "FAILED"
    assert refusal(unknown.resolve(1, True)) == (409, "SAP_RECEIPT_SETTLED")
    assert unknown.audited("SAP_RECEIPT_SETTLED")[0]["reason"] == "Checked in CO14"
    assert (statuses(unknown.push()), sap.standing_keys) == (["PUSHED"], unknown.keys(1))


def test_an_approver_may_record_that_it_was_posted(unknown, sap):
    assert ok(unknown.resolve(1, True))["status"] == "PUSHED"
    assert ok(unknown.look_up(1))["status"] == "PUSHED"
    assert (unknown.try_staging().status_code, sap.posts) == (409, 1)


def test_another_systems_silence_settles_nothing(unknown, sap):
    unknown.let_time_pass()
    runtime, actor = unknown.runtime(sap_client="200"), Actor.of(unknown.first.user)
    with pytest.raises(Refusal, match="SAP_DESTINATION_CHANGED"):
        unknown.site.run(receipts.resolve(runtime, actor, unknown.key(1), posted=False, note="Not there"))


def test_sap_overrules_an_approver(plant, sap):
    plant.schedule(1)
    sap.misbehave("post", "error", after=True)
    plant.push()
    plant.let_time_pass()
    assert refusal(plant.resolve(1, False)) == (409, "SAP_RECEIPT_FOUND")
    assert plant.receipt(1)["status"] == "PUSHED"


def test_a_reversed_confirmation_can_be_sent_again_once(plant, sap):
    plant.schedule(1)
    plant.push()
    sap.reverse(sap.booked[0])
    assert ok(plant.look_up(1))["status"] == "REVERSED"

    # The old reversal must not be taken for the fate of the new attempt.
    sap.misbehave("post", "error")
    assert statuses(plant.push()) == ["UNKNOWN"]
    assert ok(plant.look_up(1))["status"] == "UNKNOWN"
    plant.let_time_pass()
    ok(plant.resolve(1, False))

    assert statuses(plant.push()) == ["PUSHED"]
    assert (ok(plant.look_up(1))["status"], sap.standing_keys) == ("PUSHED", plant.keys(1))
