from concurrent.futures import ThreadPoolExecutor

import pytest

from app.core.digest import digest
from tests.sap.plant import Plant, numbers, ok, refusal, statuses


def test_only_the_second_approver_sends_and_exactly_what_was_shown(plant, sap):
    plant.schedule(3)
    staged = plant.stage()
    assert ok(plant.decide(plant.first, staged))["executionId"] is None
    assert refusal(plant.decide(plant.first, staged)) == (409, "APPROVAL_SAME_USER")
    assert sap.posts == 0

    execution = plant.ended(ok(plant.decide(plant.second, staged)))
    assert (execution["status"], statuses(execution), sap.posts) == ("SUCCEEDED", ["PUSHED"] * 3, 3)
    for item, row in zip(staged["items"], sap.booked, strict=True):
        assert item["body"].items() <= row.items()
    assert refusal(plant.decide(plant.org.admin, staged)) == (409, "APPROVAL_CLOSED")


def test_the_params_bind_the_evidence(plant, sap):
    plant.schedule(2)
    staged = plant.stage()
    params, destination = staged["approvalParams"], {"origin": sap.url, "client": "100"}
    assert staged["paramsHash"] == digest(params)
    assert params["payloadDigest"] == digest(
        {"destination": destination, "bodies": [item["body"] for item in staged["items"]]}
    )
    assert params["idemKeys"] == plant.keys(1, 2)
    assert params["evidenceRefs"] == [
        f"sap-outbound-version:{plant.version_id}",
        f"sap-outbound-payload:{params['payloadDigest']}",
        f"sap-outbound-world:{params['worldFingerprint']}",
    ]


def test_the_audit_row_holds_the_whole_envelope(plant):
    plant.schedule(2)
    staged = plant.stage()
    plant.ended(plant.approve(staged))
    (event,) = plant.audited("SAP_OUTBOUND_SUCCEEDED")
    assert staged["approvalParams"].items() <= event.items()
    assert (event["confirmId"], event["power"]) == (staged["confirmId"], "P3")
    assert event["requester"]["name"] == plant.planner.user.name
    assert [(each["position"], each["name"], each["roles"]) for each in event["approvers"]] == [
        (1, plant.first.user.name, ["Approver"]),
        (2, plant.second.user.name, ["Approver"]),
    ]
    assert sorted(event["pushedIdemKeys"]) == plant.keys(1, 2)
    assert event["duplicateIdemKeys"] == event["failedIdemKeys"] == event["unknownIdemKeys"] == []
    assert event["grantConsumedAt"]


def test_two_second_approvals_at_once_start_one_execution(plant, sap):
    plant.schedule(2)
    staged, rivals = plant.stage(), [plant.second, plant.org.client("Approver")]
    ok(plant.decide(plant.first, staged))
    with (
        ThreadPoolExecutor() as pool,
        plant.site.holding("SELECT FROM approvals WHERE id = $1 FOR UPDATE", staged["confirmId"]),
    ):
        answers = [pool.submit(plant.decide, rival, staged) for rival in rivals]
        plant.site.wait_for_blocked(2)
    won, lost = sorted((answer.result() for answer in answers), key=lambda response: response.status_code)
    assert (plant.ended(ok(won))["status"], refusal(lost)) == ("SUCCEEDED", (409, "APPROVAL_CLOSED"))
    assert sap.posts == 2


def test_two_stagings_at_once_share_no_work_order(plant):
    plant.schedule(60)
    with ThreadPoolExecutor() as pool, plant.organization_lock():
        answers = [pool.submit(plant.stage) for _ in range(2)]
        plant.site.wait_for_blocked(2)
    staged = [number for answer in answers for number in numbers(answer.result())]
    assert len(staged) == len(set(staged)) == 60


def test_an_approval_of_other_params_is_refused_and_audited(plant):
    plant.schedule(1)
    staged = plant.stage()
    assert refusal(plant.decide(plant.first, staged | {"paramsHash": "0" * 64})) == (
        409,
        "APPROVAL_PARAMS_MISMATCH",
    )
    assert ok(plant.first.get(f"/api/actions/{staged['confirmId']}"))["approvals"] == []
    assert len(plant.audited("SAP_OUTBOUND_DECISION_REFUSED")) == 1


@pytest.mark.parametrize("ending", ["REJECTED", "WITHDRAWN", "EXPIRED"])
def test_an_approval_that_ends_unused_frees_its_work_orders(plant, sap, ending):
    plant.schedule(1)
    staged = plant.stage()
    ok(plant.decide(plant.first, staged))
    assert refusal(plant.try_staging()) == (409, "SAP_NOTHING_TO_SEND")
    if ending == "REJECTED":
        ok(plant.decide(plant.second, staged, "reject"))
    elif ending == "WITHDRAWN":
        ok(plant.planner.post(f"/api/actions/{staged['confirmId']}/withdraw"))
    else:
        plant.site.sql("UPDATE approvals SET expires_at = now() WHERE id = $1", staged["confirmId"])
    assert plant.decide(plant.org.admin, staged).status_code == 409
    assert ok(plant.planner.get("/api/actions", params={"status": ending}))["total"] == 1
    assert len(plant.audited("SAP_OUTBOUND_DECISION_REFUSED")) == 1
    assert (numbers(plant.stage()), sap.posts) == (["WO-001"], 0)


def test_a_setting_keeps_the_requester_from_approving(plant):
    plant.planner = plant.org.client("Planner", "Approver")
    plant.schedule(2)
    ok(plant.decide(plant.planner, plant.stage(workOrderNos=["WO-001"])))
    plant.site.sql("UPDATE organizations SET requester_may_approve = false WHERE id = $1", plant.org.id)
    staged = plant.stage()
    assert staged["cannotApprove"]["code"] == "APPROVAL_OWN_REQUEST"
    assert refusal(plant.decide(plant.planner, staged)) == (403, "APPROVAL_OWN_REQUEST")


def test_each_step_needs_its_role(plant):
    plant.schedule(1)
    staged, finance, key = plant.stage(), plant.org.client("Finance"), plant.key(1)
    denied = [
        plant.decide(plant.planner, staged),
        plant.first.post("/api/sap/outbound/stage", json={"versionId": plant.version_id}),
        plant.first.post("/api/sap/inbound/stage"),
        plant.first.patch(f"/api/sap/work-orders/{plant.ids[1]}", json={"frozen": True}),
        plant.planner.post(f"/api/sap/receipts/{key}/resolve", json={"posted": True, "reason": "Seen"}),
        finance.post(f"/api/sap/receipts/{key}/lookup"),
    ]
    assert [response.status_code for response in denied] == [403] * 6
    assert numbers(ok(finance.get(f"/api/actions/{staged['confirmId']}"))) == ["WO-001"]


def test_organisations_share_sap_and_nothing_else(plant, sap):
    other = Plant(plant.site, sap)
    for each in (plant, other):
        each.schedule(1)
    staged = plant.stage()
    assert other.decide(other.first, staged).status_code == 404
    execution = plant.ended(plant.approve(staged))
    paths = [
        f"actions/{staged['confirmId']}",
        f"sap/executions/{execution['id']}",
        f"sap/receipts/{plant.key(1)}",
        f"sap/versions/{plant.version_id}/work-orders",
        f"sap/outbound/preview?versionId={plant.version_id}",
        f"sap/work-orders/{plant.ids[1]}",
    ]
    assert [other.planner.get(f"/api/{path}").status_code for path in paths] == [404] * 6
    assert (
        other.planner.patch(f"/api/sap/work-orders/{plant.ids[1]}", json={"frozen": True}).status_code == 404
    )
    assert ok(other.planner.get("/api/sap/receipts"))["total"] == 0
    assert statuses(other.push()) == ["PUSHED"]
    assert sap.standing_keys == sorted([plant.key(1), other.key(1)])
