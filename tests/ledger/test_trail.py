"""Who changed what, and who may see it."""

from tests.support.ledger import Ledger, refusal


def test_a_batchs_trail_holds_its_lines_events(ledger, line):
    ledger.deliver(line, 9, "PENDING")
    batch = ledger.deliver(line, 2, "PENDING")
    path, [item] = f"/delivery-batches/{batch['id']}", batch["lines"]
    ledger.do("PUT", f"{path}/lines/{item['id']}", quantity=2.5, description=item["description"])
    ledger.do("DELETE", f"{path}/lines/{item['id']}")
    ledger.do("PUT", path, plannedDeliveryDate="2027-05-01")
    ledger.move("delivery-batches", batch["id"], "CANCELLED")

    events = ledger.trail("DELIVERY_BATCH", batch)
    assert [event["action"].removeprefix("DELIVERY_") for event in events] == [
        "BATCH_CREATED",
        "LINE_ADDED",
        "LINE_UPDATED",
        "LINE_DELETED",
        "BATCH_UPDATED",
        "BATCH_STATUS_CHANGED",
    ]
    assert (events[2]["oldValue"], events[2]["newValue"]) == ({"quantity": 2}, {"quantity": 2.5})
    assert (events[3]["oldValue"]["description"], events[3]["context"]["batchId"]) == ("Nodes", batch["id"])
    assert events[4]["oldValue"] == {"plannedDeliveryDate": None}
    assert {event["actorName"] for event in events} == {ledger.client.user.name}
    assert ledger.trail("DELIVERY_LINE", item) == events[1:4]


def test_a_rebound_serial_records_the_codes_that_people_know(ledger, line):
    serial, other = ledger.serial(line), ledger.contract_line({"id": line["projectId"]})
    ledger.do("PATCH", "/license-sns", ids=[serial["id"]], contractLineId=other["id"], status="ISSUED")
    created, updated, moved = ledger.trail("LICENSE_SN", serial)
    assert (created["action"], created["newValue"]["snCode"]) == ("LICENSE_SN_CREATED", serial["snCode"])
    assert updated["action"] == "LICENSE_SN_UPDATED"
    assert updated["oldValue"] == {"contractLineId": line["id"], "contractNo": line["contractNo"]}
    assert updated["newValue"] == {"contractLineId": other["id"], "contractNo": other["contractNo"]}
    assert moved["newValue"] == {"status": "ISSUED"}


def test_projects_and_contracts_have_trails(ledger, line):
    ledger.do("PUT", f"/projects/{line['projectId']}", name="Quay")
    ledger.do("PUT", f"/contracts/{line['contractId']}", contractNo="CT-NEW")
    ledger.do("PUT", f"/contracts/{line['contractId']}/lines/{line['id']}", quantity=12)
    assert ledger.trail("PROJECT", {"id": line["projectId"]})[-1]["oldValue"] == {"name": "Harbour"}
    changes = [event["newValue"] for event in ledger.trail("CONTRACT", {"id": line["contractId"]})]
    assert changes[2:] == [{"contractNo": "CT-NEW"}, {"quantity": 12}]


def test_only_an_administrator_reads_more_than_one_ledger_entity(org, ledger):
    project, finance = ledger.project(), Ledger(org, "Finance")
    assert [event["clientIp"] for event in finance.trail("PROJECT", project)] == [None]
    user = {"entityType": "USER", "entityId": str(ledger.client.user.id)}
    for wanted in ({}, {"entityType": "PROJECT"}, {"entityId": project["id"]}, user):
        assert refusal(finance.client.get("/api/v1/audit-events", params=wanted))[0] == 403
        assert org.admin.get("/api/v1/audit-events", params=wanted).json()["total"] > 0
    for wanted in ({"actor": ledger.client.user.name.upper()}, {"action": "PROJECT_CREATED"}):
        [event] = org.admin.get("/api/v1/audit-events", params=wanted).json()["items"]
        assert event["clientIp"] == "127.0.0.1"
