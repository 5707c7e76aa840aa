"""The requests that outside programs send, and the fields that they read."""

from datetime import datetime

import pytest

from tests.support.ledger import Ledger, refusal


def test_a_delivery_from_creation_to_delivered(ledger, line):
    sent = {
        "projectId": line["projectId"],
        "contractId": line["contractId"],
        "batchCode": "DLV-2027-0042",
        "plannedDeliveryDate": "2027-03-15",
        "remarks": "第一批到场",
    }
    batch = ledger.do("POST", "/delivery-batches", **sent)
    assert batch.items() >= (sent | {"status": "PENDING", "finishedAt": None, "lines": []}).items()
    path = f"/delivery-batches/{batch['id']}"

    item = {"sortOrder": 1, "description": "边缘节点 × 生产", "quantity": 2, "contractLineId": line["id"]}
    added = ledger.do("POST", f"{path}/lines", **item)
    assert added.items() >= (item | {"batchId": batch["id"]}).items()
    assert type(added["quantity"]) is int
    assert ledger.get(path, includeLines="true")["lines"] == ledger.get(f"{path}/lines")["items"] == [added]

    changed = ledger.do("PUT", path, plannedDeliveryDate="2027-03-22", remarks="推迟")
    assert (changed["plannedDeliveryDate"], changed["contractId"]) == ("2027-03-22", line["contractId"])
    assert changed["createdAt"] == batch["createdAt"]
    assert datetime.fromisoformat(changed["updatedAt"]) > datetime.fromisoformat(batch["updatedAt"])
    assert ledger.move("delivery-batches", batch["id"], "DELIVERED")["finishedAt"].endswith("Z")


def test_a_serial_from_creation_to_activated(ledger, line):
    sent = {"snCode": "SN-7C1E-0001", "projectId": line["projectId"], "contractLineId": line["id"]}
    serial = ledger.do("POST", "/license-sns", **sent, activationRemark=None)
    assert serial.items() >= (sent | {"status": "REGISTERED", "activationRemark": None}).items()
    path = f"/license-sns/{serial['id']}"
    ledger.do("PUT", path, projectId=line["projectId"], contractLineId=line["id"], activationRemark="已激活")
    ledger.move("license-sns", serial["id"], "ISSUED")
    activated = ledger.move("license-sns", serial["id"], "ACTIVATED")
    assert activated == ledger.get(path)
    assert (activated["status"], activated["activationRemark"]) == ("ACTIVATED", "已激活")


def everything(ledger):
    line = ledger.contract_line()
    batch = ledger.deliver(line, 2.5, "PENDING")
    return {
        f"/projects/{line['projectId']}": ledger.get(f"/projects/{line['projectId']}"),
        f"/contracts/{line['contractId']}": ledger.get(f"/contracts/{line['contractId']}"),
        f"/contracts/{line['contractId']}/lines/{line['id']}": line,
        f"/delivery-batches/{batch['id']}": batch,
        f"/delivery-batches/{batch['id']}/lines/{batch['lines'][0]['id']}": batch["lines"][0],
        f"/license-sns/{(serial := ledger.serial(line))['id']}": serial,
        "/settings": ledger.get("/settings"),
    }


def test_an_answer_sent_back_changes_and_records_nothing(org):
    ledger = Ledger(org, "Administrator")
    answers = everything(ledger)
    events = ledger.get("/audit-events")["total"]
    for path, answer in answers.items():
        assert ledger.do("PUT", path, **answer) == answer
    assert ledger.get("/audit-events")["total"] == events


def test_put_never_changes_a_status_or_a_serial_code(ledger, line):
    serial, batch = ledger.serial(line), ledger.batch(line["projectId"])
    assert ledger.do("PUT", f"/license-sns/{serial['id']}", status="ACTIVATED") == serial
    assert ledger.do("PUT", f"/delivery-batches/{batch['id']}", status="DELIVERED") == batch
    assert ledger.refused("PUT", f"/license-sns/{serial['id']}", snCode="X") == (
        400,
        "INVALID_REQUEST",
        "snCode",
    )


def test_a_read_only_field_that_is_meant_to_set_something_is_refused(ledger, line):
    project, serial = {"projectId": line["projectId"]}, ledger.serial(line)
    batch = f"/delivery-batches/{ledger.batch(line['projectId'])['id']}"
    for method, path, body, names in [
        ("POST", "/license-sns", project | {"snCode": "S"}, "contractId contractNo contractLineNo status"),
        ("PUT", f"/license-sns/{serial['id']}", {}, "projectCode contractNo"),
        ("POST", "/delivery-batches", project | {"batchCode": "D"}, "contractNo status"),
        ("PUT", batch, {}, "projectCode contractNo"),
        ("POST", f"{batch}/lines", {"description": "A", "quantity": 1}, "contractLineNo"),
        ("POST", "/contracts", project | {"contractNo": "C"}, "status"),
        ("POST", "/projects", {"code": "P", "name": "P"}, "customerId"),
    ]:
        for name in names.split():
            assert ledger.refused(method, path, **body, **{name: "X"}) == (400, "INVALID_REQUEST", name)
    assert ledger.do("POST", "/license-sns", **serial | {"snCode": "COPY"})["contractLineId"] == line["id"]
    assert (
        ledger.do("PUT", f"/license-sns/{serial['id']}", **serial | {"contractLineId": None})["contractNo"]
        is None
    )


def test_a_contracts_serials_are_found_and_given_one_remark(ledger, line):
    second = ledger.do(
        "POST", f"/contracts/{line['contractId']}/lines", lineNo=2, description="B", quantity=1
    )
    ids = [ledger.serial(each, activationRemark="Old")["id"] for each in (line, second)]
    ledger.serial(ledger.contract_line({"id": line["projectId"]}))
    assert ledger.ids("/license-sns", contractId=line["contractId"]) == ids[::-1]
    for change, remark in [
        ({"status": "ISSUED"}, "Old"),
        ({"status": "ACTIVATED", "activationRemark": " Voucher 7 "}, "Voucher 7"),
        ({"activationRemark": ""}, None),
    ]:
        changed = ledger.do("PATCH", "/license-sns", ids=ids, **change)["items"]
        assert [(each["contractLineNo"], each["activationRemark"]) for each in changed] == [
            (2, remark),
            (1, remark),
        ]
    assert ledger.trail("LICENSE_SN", {"id": ids[0]})[-1]["oldValue"] == {"activationRemark": "Voucher 7"}


def test_an_absent_field_is_kept_and_null_clears(ledger, line):
    batch = ledger.batch(line["projectId"], plannedDeliveryDate="2027-01-05", remarks="Dock 4")
    changed = ledger.do("PUT", f"/delivery-batches/{batch['id']}", remarks=None)
    assert (changed["plannedDeliveryDate"], changed["remarks"]) == ("2027-01-05", None)
    serial = ledger.serial(line, activationRemark="By phone")
    changed = ledger.do("PUT", f"/license-sns/{serial['id']}", contractLineId=None)
    assert (changed["projectId"], changed["contractLineId"]) == (line["projectId"], None)
    assert changed["activationRemark"] == "By phone"


def test_every_role_reads_and_only_delivery_changes(org, ledger):
    finance = Ledger(org, "Finance")
    for path in everything(ledger):
        assert finance.client.get("/api/v1" + path.partition("/lines")[0]).status_code == 200
        assert finance.refused("PUT", path)[:2] == (403, "PERMISSION_DENIED")
    assert finance.refused("PATCH", "/license-sns", ids=[1], status="ISSUED")[0] == 403
    assert ledger.refused("PUT", "/settings", deliveryGate=True)[0] == 403
    assert refusal(org.site.client().get("/api/v1/license-sns"))[0] == 401


def test_another_organisation_sees_and_uses_nothing(site, ledger, line):
    stranger = Ledger(site.organization())
    for path in everything(ledger).keys() - {"/settings"}:
        assert stranger.refused("PUT", path)[:2] == (404, "NOT_FOUND")
    for path in ("/projects", "/contracts", "/delivery-batches", "/license-sns"):
        assert stranger.get(path)["total"] == 0
    serial = ledger.serial(line)
    assert stranger.trail("LICENSE_SN", serial) == []
    assert stranger.refused("PATCH", "/license-sns", ids=[serial["id"]], status="REVOKED")[2] == "ids"
    assert (
        stranger.refused("POST", "/license-sns", snCode="A", contractLineId=line["id"])[2] == "contractLineId"
    )
    assert stranger.refused("POST", "/license-sns", snCode="A", projectId=line["projectId"])[2] == "projectId"
    stranger.serial(projectId=stranger.project()["id"], snCode=serial["snCode"])


def test_lists_are_filtered_and_paged_newest_first(ledger, line):
    other = ledger.project(code="Zürich-9", name="Lakeside depot")
    first = ledger.batch(line["projectId"], contractId=line["contractId"], batchCode="DLV-100%")["id"]
    second = ledger.batch(other["id"])["id"]
    ledger.move("delivery-batches", second, "CANCELLED")
    assert ledger.ids("/delivery-batches") == [second, first]
    for wanted in (
        {"projectId": line["projectId"]},
        {"contractId": line["contractId"]},
        {"status": "PENDING"},
        {"keyword": "%"},
        {"keyword": " dlv-100%"},
    ):
        assert ledger.ids("/delivery-batches", **wanted) == [first]
    page = ledger.get("/delivery-batches", page=2, size=1)
    assert (page["total"], page["page"], page["size"], page["totalPages"]) == (2, 2, 1, 2)
    assert [batch["id"] for batch in page["items"]] == [first]
    assert ledger.get("/delivery-batches", page=9)["total"] == 2

    assert ledger.ids("/projects", keyword="ZÜR") == ledger.ids("/projects", keyword="depot") == [other["id"]]
    ledger.project(code="Zürich-90")
    assert ledger.ids("/projects", keyword="zürich-9")[0] == other["id"]
    assert ledger.ids("/contracts", projectId=other["id"]) == ledger.ids("/contracts", status="CLOSED") == []

    ledger.configure(orphanSerials="warn")
    bound, orphan = ledger.serial(line, "ISSUED", snCode="AB_1")["id"], ledger.serial(snCode="ABC")["id"]
    assert ledger.ids("/license-sns", snCode="ab") == [orphan, bound]
    assert ledger.ids("/license-sns", snCode="b") == []
    assert ledger.ids("/license-sns", orphan="true") == [orphan]
    for wanted in (
        {"projectId": line["projectId"]},
        {"contractLineId": line["id"]},
        {"status": "ISSUED"},
        {"snCode": "ab_"},
        {"orphan": "false"},
    ):
        assert ledger.ids("/license-sns", **wanted) == [bound]


@pytest.mark.parametrize("quantity", ["0.0001", "2.5", "999999999.9999", "1e3", "7.10000"])
def test_a_quantity_comes_back_exactly(ledger, line, quantity):
    body = f'{{"lineNo": 2, "description": "Hours", "quantity": {quantity}}}'
    answer = ledger.client.post(f"/api/v1/contracts/{line['contractId']}/lines", content=body)
    assert answer.json()["quantity"] == float(quantity)
