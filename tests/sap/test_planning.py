"""Orders, the preview and editing, as a planner meets them."""

from uuid import uuid4

import pytest

from app.core.actor import Actor
from app.core.errors import Refusal
from app.sap import staging
from tests.sap.plant import numbers, ok, refusal


def orders(plant):
    return {
        order["orderNo"]: order["quantity"] for order in ok(plant.planner.get("/api/sap/orders"))["items"]
    }


def test_a_sync_takes_one_approval_and_mirrors_sap(plant, sap):
    given = {"000001000100": "40", "1000101": "10000.000", "7": "0.5"}
    sap.control("orders", [{"orderNo": number, "quantity": quantity} for number, quantity in given.items()])
    read_so_far = sap.state["received"]["orders"]
    staged = ok(plant.planner.post("/api/sap/inbound/stage"))
    assert sap.state["received"]["orders"] == read_so_far
    execution = plant.ended(ok(plant.decide(plant.first, staged)))
    assert execution["summary"] == {"orders": 3, "added": 1, "changed": 1, "removed": 3}
    assert orders(plant) == {"7": "0.5", "1000100": "40", "1000101": "10000"}


def test_a_sync_that_fails_on_a_later_page_changes_nothing(plant, sap):
    before = orders(plant)
    sap.control("orders", [{"orderNo": str(number), "quantity": "1"} for number in range(1, 30)])
    sap.misbehave("orders", "html", skip=1)
    assert (plant.sync()["status"], orders(plant)) == ("FAILED", before)
    assert plant.audited("SAP_INBOUND_FAILED")[0]["problem"]["code"] == "SAP_UNAVAILABLE"


@pytest.mark.parametrize(
    "url",
    [None, "sap.example.com", "ftp://sap.example.com", "http://127.0.0.1:port", "http://127.0.0.1:99999"],
)
def test_staging_needs_a_usable_address(plant, url):
    with pytest.raises(Refusal, match="SAP_NOT_CONFIGURED"):
        plant.site.run(staging.stage_inbound(plant.runtime(sap_url=url), Actor.of(plant.planner.user)))


def test_the_preview_says_why_each_is_left_out(plant):
    cases = [
        ({"frozen": True}, "FROZEN"),
        ({"reportedQuantity": None}, "NO_REPORTED_QUANTITY"),
        ({"reportedQuantity": "0"}, "NO_REPORTED_QUANTITY"),
        ({"end": "9999-12-31T23:59:59Z"}, "NOT_ENDED"),
        ({"orderNo": "1000104"}, "ORDER_NOT_RELEASED"),
        ({"orderNo": "42"}, "ORDER_NOT_IN_SAP"),
        ({"operation": "0090"}, "OPERATION_NOT_IN_SAP"),
        ({"reportedQuantity": "501"}, "EXCEEDS_ORDER"),
    ]
    plant.schedule(9, **{f"wo{number}": change for number, (change, _) in enumerate(cases, 1)})
    assert plant.left_out() == {f"WO-{number:03}": code for number, (_, code) in enumerate(cases, 1)}
    ok(plant.planner.patch(f"/api/sap/versions/{plant.version_id}", json={"status": "ARCHIVED"}))
    assert set(plant.left_out().values()) == {"VERSION_ARCHIVED"}
    assert refusal(plant.try_staging()) == (409, "SAP_NOTHING_TO_SEND")


def test_times_are_the_plants_own(plant):
    plant.schedule(2, wo1={"end": "2026-03-02T17:30:00Z"}, wo2={"end": "9999-12-31T23:59:59Z"})
    runtime, actor = plant.runtime(timezone="Asia/Shanghai"), Actor.of(plant.planner.user)
    (item,) = plant.site.run(staging.preview(runtime, actor, plant.version_id)).items
    assert item.body["ConfirmedExecutionStartDate"] == "/Date(1772409600000)/"
    assert item.body["PostingDate"] == item.body["ConfirmedExecutionEndDate"] == "/Date(1772496000000)/"
    assert item.body["ConfirmedExecutionEndTime"] == "PT01H30M00S"


def test_an_excess_counts_what_is_posted_and_staged_and_must_be_named(plant):
    plant.schedule(3, **{f"wo{number}": {"reportedQuantity": "200.5"} for number in (1, 2, 3)})
    plant.push(workOrderNos=["WO-001"])
    assert numbers(plant.stage()) == ["WO-002"]
    assert plant.left_out()["WO-003"] == "EXCEEDS_ORDER"
    staged = plant.stage(workOrderNos=["wo-003", "WO-001"])
    assert [(work["workOrderNo"], work["reason"]["code"]) for work in staged["leftOut"]] == [
        ("WO-001", "ALREADY_POSTED")
    ]
    (item,) = ok(plant.first.get(f"/api/actions/{staged['confirmId']}"))["items"]
    assert (item["excess"], item["orderQuantity"]) == ("101.5", "500")


def test_an_edit_is_read_as_a_cell_and_audited(plant):
    plant.schedule(1)
    edited = ok(
        plant.edit(1, workOrderNo="wo-001", operation=20, end="2026-03-02T18:00+08:00", reportedQuantity=None)
    )
    assert (edited["operation"], edited["end"], edited["reportedQuantity"]) == (
        "0020",
        "2026-03-02T10:00:00Z",
        None,
    )
    (event,) = plant.org.audit("WORK_ORDER_UPDATED")
    assert event["old_value"] == {"operation": "0010", "end": "2026-03-02T09:30:00Z", "reportedQuantity": "2"}


def test_a_bad_edit_changes_nothing(plant, subtests):
    plant.schedule(1)
    edits = [
        {"workOrderNo": "WO-002"},
        {"versionNo": "V2"},
        {"orderNo": "42"},
        {"operation": "0090"},
        {"equipment": " "},
        {"equipment": "a\0"},
        {"start": None},
        {"end": "2026-03-01 10:00"},
        {"end": "tomorrow"},
        {"start": "0001-01-01T00:00:00+14:00"},
        {"frozen": "perhaps"},
        {"quantity": "1"},
        *({"reportedQuantity": wrong} for wrong in (-1, "1.2345", 1e300, 10**30, "NaN", True, [1])),
    ]
    for edit in edits:
        with subtests.test(str(edit)):
            assert plant.edit(1, **edit).status_code == 400
    assert plant.org.audit("WORK_ORDER_UPDATED") == []


def test_malformed_requests_get_a_client_error(plant, subtests):
    plant.schedule(1)
    version, stranger = {"versionId": plant.version_id}, str(uuid4())
    confirmation = {"confirmId": stranger, "paramsHash": "0", "decision": "approve"}
    requests = [
        ("GET", "sap/outbound/preview", None, 400),
        ("GET", "sap/outbound/preview?versionId=1", None, 400),
        ("GET", "sap/orders?page=0", None, 400),
        ("GET", f"sap/executions?limit={10**20}", None, 400),
        ("GET", "sap/receipts?status=LOST", None, 400),
        ("GET", "actions?status=%00", None, 400),
        ("GET", "actions/1", None, 404),
        ("GET", f"sap/work-orders/{2**63}", None, 404),
        ("POST", "sap/outbound/stage", [], 400),
        ("POST", "sap/outbound/stage", {"versionId": stranger}, 404),
        ("POST", "sap/outbound/stage", version | {"workOrderNo": ["WO-001"]}, 400),
        ("POST", "sap/outbound/stage", version | {"workOrderNos": ["WO-404"]}, 400),
        ("POST", "sap/outbound/stage", version | {"workOrderNos": []}, 409),
        ("POST", "actions/confirm", confirmation, 404),
        ("POST", "actions/confirm", confirmation | {"decision": "yes"}, 400),
        ("POST", "actions/confirm", {"confirmId": stranger, "decision": "approve"}, 400),
        ("POST", f"sap/receipts/{stranger}/lookup", None, 404),
        ("POST", f"sap/receipts/{stranger}/resolve", {"posted": "no", "reason": "x"}, 400),
        ("PATCH", f"sap/versions/{plant.version_id}", {"status": "DELETED"}, 400),
    ]
    for method, path, body, status in requests:
        with subtests.test(f"{method} {path} {body}"):
            assert plant.org.admin.request(method, f"/api/{path}", json=body).status_code == status
