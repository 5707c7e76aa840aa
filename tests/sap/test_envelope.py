"""Whatever changes or goes missing between staging and sending, SAP receives nothing."""

from uuid import uuid4

import pytest

from app.sap.approvals import TASK_KIND
from db.queries.tasks import add_task
from tests.sap.plant import ok, statuses
from tests.support.site import wait_until

ORDER = {"orderNo": "1000102", "quantity": "500", "material": "SF-GEARBOX", "operations": {"0010": "MILLING"}}
PARAMS = [
    "direction",
    "versionId",
    "versionNo",
    "payloadDigest",
    "worldFingerprint",
    "idemKeys",
    "evidenceRefs",
]
PARAMS += ["beforeSnapshot", "itemsDigest", "destination", "previousExecutionId"]
OF_EXECUTION = "execution_id = (SELECT id FROM sap_executions WHERE approval_id = $1)"


def resync(**changes):
    def change(plant):
        plant.sap.control("orders", [ORDER | changes])
        plant.sync()

    return change


DRIFTS = {
    "status": lambda plant: ok(
        plant.planner.patch(f"/api/sap/versions/{plant.version_id}", json={"status": "ARCHIVED"})
    ),
    "reportedQuantity": lambda plant: ok(plant.edit(1, reportedQuantity="3")),
    "equipment": lambda plant: ok(plant.edit(51, equipment="MILL-2")),
    "end": lambda plant: ok(plant.edit(51, end="2026-03-02 09:30:01")),
    "candidate": lambda plant: ok(plant.edit(51, frozen=True)),
    "orderQuantity": resync(quantity="501"),
    "aufnr": resync(orderNo="1000999"),
    "released": resync(released=False),
    "workCenter": resync(operations={"0010": "TURNING"}),
}


def approval_with(assignment):
    return f"UPDATE approvals SET {assignment} WHERE id = $1"


def part_with(table, assignment):
    return f"UPDATE {table} SET {assignment} WHERE approval_id = $1"


def checkpoint_with_other(column, path):
    return part_with("sap_checkpoints", f"{column} = jsonb_set({column}, '{{{path}}}', to_jsonb('9'::text))")


TAMPERINGS = {
    **{f"no {name}": approval_with(f"params = params - '{name}'") for name in PARAMS},
    **{f"other {name}": approval_with(f"params['{name}'] = to_jsonb(id)") for name in [*PARAMS, "extra"]},
    "no params": approval_with("params = 'null'"),
    "other hash": approval_with("params_hash = 'other'"),
    "other action": approval_with("action = 'sap.sync.inbound'"),
    "not approved": approval_with("status = 'REJECTED'"),
    "one approver": "DELETE FROM approval_decisions WHERE approval_id = $1 AND position = 1",
    "a rejection": part_with("approval_decisions", "decision = 'reject'"),
    "shown other params": part_with("approval_decisions", "params_hash = 'other'"),
    "no grant": "DELETE FROM execution_grants WHERE approval_id = $1",
    "grant for other params": part_with("execution_grants", "params_hash = 'other'"),
    "grant for other action": part_with("execution_grants", "action = 'sap.sync.inbound'"),
    "no checkpoint": "DELETE FROM sap_checkpoints WHERE approval_id = $1",
    "other checkpoint": part_with("sap_checkpoints", "id = gen_random_uuid()"),
    "no items": part_with("sap_checkpoints", "items = '{}'"),
    "other body": checkpoint_with_other("items", "0,body,ConfirmationYieldQuantity"),
    "other values shown": checkpoint_with_other("items", "0,reported,quantity"),
    "other world": checkpoint_with_other("world", "candidates,0,equipment"),
    "other item key": f"UPDATE sap_execution_items SET idem_key = gen_random_uuid() WHERE {OF_EXECUTION}",
}


def assert_refused(plant, execution, code):
    assert (execution["status"], execution["problem"]["code"]) == ("REFUSED", code)
    assert set(statuses(execution)) == {"FAILED"}
    assert [plant.sap.state["received"][step] for step in ("lookup", "token", "post")] == [0, 0, 0]
    events = plant.audited("SAP_OUTBOUND_REFUSED") + plant.audited("SAP_INBOUND_REFUSED")
    (event,) = (event for event in events if event["executionId"] == execution["id"])
    assert (event["problem"]["code"], event["pushedIdemKeys"], event["grantConsumedAt"]) == (code, [], None)


@pytest.mark.parametrize("field", DRIFTS)
def test_a_change_after_staging_is_refused_and_named(plant, field):
    plant.schedule(51)
    staged = plant.stage()
    DRIFTS[field](plant)
    foreseen = ok(plant.first.get(f"/api/actions/{staged['confirmId']}"))["outdated"]
    execution = plant.ended(plant.approve(staged))
    assert_refused(plant, execution, "SAP_WORLD_CHANGED")
    assert field in [change["field"] for change in execution["problem"]["params"]["changes"]]
    assert foreseen == execution["problem"]


def test_what_the_approval_does_not_rest_on_may_change(plant, sap):
    plant.schedule(2, wo2={"frozen": True})
    staged = plant.stage()
    ok(plant.edit(2, equipment="MILL-2"))
    ok(plant.edit(1, reportedQuantity="2.000"))
    resync()(plant)
    plant.schedule(1, "V2")
    assert (plant.ended(plant.approve(staged))["status"], sap.posts) == ("SUCCEEDED", 1)


def test_a_change_after_the_grant_does_not_reach_sap(plant, sap):
    plant.schedule(2)
    sap.misbehave("lookup", "hold")
    approval = plant.approve(plant.stage())
    sap.wait_for_held()
    ok(plant.edit(2, reportedQuantity="9"))
    sap.control("release")
    assert plant.ended(approval)["status"] == "SUCCEEDED"
    assert [row["ConfirmationYieldQuantity"] for row in sap.booked] == ["2", "2"]


@pytest.mark.parametrize(
    ("setting", "code"),
    [
        (lambda sap: {"sap_url": sap.url.replace("127.0.0.1", "localhost")}, "SAP_DESTINATION_CHANGED"),
        (lambda sap: {"sap_client": "200"}, "SAP_DESTINATION_CHANGED"),
        (lambda sap: {"sap_url": None}, "SAP_DESTINATION_CHANGED"),
        (lambda sap: {"timezone": "Asia/Shanghai"}, "SAP_PAYLOAD_CHANGED"),
        (lambda sap: {"sap_goods_movements": True}, "SAP_PAYLOAD_CHANGED"),
    ],
    ids=["address", "client", "no address", "zone", "goods movements"],
)
def test_a_worker_with_other_settings_refuses(plant, sap, setting, code):
    plant.schedule(1)
    assert_refused(plant, plant.run_here(plant.stage(), **setting(sap)), code)


@pytest.mark.parametrize(
    ("change", "code"),
    [
        ("UPDATE users SET disabled_at = now() WHERE id = $1", "APPROVAL_APPROVER_REMOVED"),
        ("UPDATE users SET roles = '{Planner}' WHERE id = $1", "APPROVAL_APPROVER_REMOVED"),
        (
            """UPDATE organizations SET requester_may_approve = false
                WHERE id = (SELECT organization_id FROM users WHERE id = $1)""",
            "APPROVAL_OWN_REQUEST",
        ),
    ],
    ids=["disabled", "role taken away", "own request forbidden"],
)
def test_an_approval_counts_only_while_its_giver_may_approve(plant, change, code):
    plant.schedule(1)
    both = plant.org.client("Planner", "Approver")
    staged = ok(both.post("/api/sap/outbound/stage", json={"versionId": plant.version_id}))
    ok(plant.decide(both, staged))
    plant.site.sql(change, both.user.id)
    assert ok(plant.second.get(f"/api/actions/{staged['confirmId']}"))["outdated"]["code"] == code
    assert_refused(plant, plant.ended(ok(plant.decide(plant.second, staged))), code)


def test_each_replaced_or_missing_part_is_refused(plant, subtests):
    plant.schedule(1)
    for name, statement in TAMPERINGS.items():
        with subtests.test(name):
            with plant.approved_but_waiting(plant.stage()) as approval:
                plant.site.sql(statement, approval["confirmId"])
            assert_refused(plant, plant.ended(approval), "SAP_ENVELOPE_INVALID")
    assert statuses(plant.push()) == ["PUSHED"]


def test_an_approval_that_expires_in_the_queue_is_refused(plant):
    plant.schedule(1)
    with plant.approved_but_waiting(plant.stage()) as approval:
        plant.site.sql("UPDATE approvals SET expires_at = now() WHERE id = $1", approval["confirmId"])
    assert_refused(plant, plant.ended(approval), "APPROVAL_EXPIRED")


def start_directly(plant, execution_id):
    site = plant.site
    task_id = site.run(add_task(site.runtime.pool, TASK_KIND, plant.org.id, execution_id))
    site.run(site.runtime.doorbell.ring(task_id))
    wait_until(lambda: not site.value("SELECT true FROM tasks WHERE id = $1", task_id))


@pytest.mark.parametrize("status", ["FAILED", "GRANT_CONSUMED", "READY"])
def test_a_grant_cannot_be_replayed(plant, sap, status):
    plant.schedule(1)
    sap.misbehave("post", "refuse")
    execution = plant.push()
    plant.site.sql("UPDATE sap_executions SET status = $2 WHERE id = $1", execution["id"], status)
    plant.site.sql(
        "UPDATE sap_execution_items SET status = 'PENDING' WHERE execution_id = $1", execution["id"]
    )
    start_directly(plant, execution["id"])
    (event,) = plant.audited("SAP_OUTBOUND_REFUSED")
    assert (event["problem"]["code"], sap.posts) == ("SAP_GRANT_USED", 1)


def test_a_direct_call_without_an_envelope_is_refused(plant, sap):
    plant.schedule(1)
    unapproved = """INSERT INTO sap_executions (organization_id, approval_id, direction)
        VALUES ($1, $2, 'outbound') RETURNING id"""
    start_directly(plant, plant.site.value(unapproved, plant.org.id, plant.stage()["confirmId"]))
    start_directly(plant, uuid4())
    events = plant.audited("SAP_OUTBOUND_REFUSED") + plant.audited("SAP_EXECUTION_REFUSED")
    assert [event["problem"]["params"]["part"] for event in events] == ["approval", "execution"]
    assert sap.posts == 0
