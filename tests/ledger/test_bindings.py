"""What may be tied to what, under each setting."""

import pytest

MISMATCH = "CONTRACT_PROJECT_MISMATCH"


def test_codes_are_unique_whatever_their_case_or_width(ledger):
    project = ledger.project(code="Ab-1")
    contract = ledger.contract(
        project, contractNo="Ab-1", lines=[{"lineNo": 1, "description": "A", "quantity": 1}]
    )
    bound = {"projectId": project["id"]}
    assert ledger.batch(project["id"], batchCode="Ab-1")["batchCode"] == "Ab-1"
    assert ledger.serial(snCode=" Ab-1 ", **bound)["snCode"] == "Ab-1"
    for twin in ("Ab-1", "aB-1", "ＡＢ－１ "):
        assert ledger.refused("POST", "/projects", code=twin, name="N") == (
            409,
            "PROJECT_CODE_EXISTS",
            "code",
        )
        for path, field in {
            "/contracts": "contractNo",
            "/delivery-batches": "batchCode",
            "/license-sns": "snCode",
        }.items():
            assert ledger.refused("POST", path, **bound, **{field: twin})[::2] == (409, field)
    assert ledger.refused("PUT", f"/projects/{ledger.project()['id']}", code="AB-1")[0] == 409
    again = {"lineNo": 1, "description": "B", "quantity": 1}
    assert ledger.refused("POST", f"/contracts/{contract['id']}/lines", **again)[::2] == (409, "lineNo")


def test_a_project_names_a_live_customer(org, ledger):
    add = """INSERT INTO customers (organization_id, code, name, deleted_at)
        VALUES ($1, 'Acme', 'A', NULL), ($1, 'Gone', 'G', now())"""
    org.site.sql(add, org.id)
    project = ledger.project(customerCode="ACME")
    assert (project["customerCode"], project["customerName"]) == ("Acme", "A")
    path = f"/projects/{project['id']}"
    assert ledger.refused("PUT", path, customerCode="Gone") == (400, "CUSTOMER_NOT_FOUND", "customerCode")
    assert ledger.do("PUT", path, name="Renamed")["customerCode"] == "Acme"
    assert ledger.do("PUT", path, customerCode=None)["customerCode"] is None


def test_a_batch_takes_only_a_contract_of_its_project(ledger, line):
    other = ledger.project()["id"]
    assert ledger.refused("POST", "/delivery-batches", batchCode="D")[2] == "projectId"
    body = {"batchCode": "D", "projectId": other, "contractId": line["contractId"]}
    assert ledger.refused("POST", "/delivery-batches", **body) == (400, MISMATCH, "contractId")
    path = f"/delivery-batches/{ledger.batch(other)['id']}"
    assert ledger.refused("PUT", path, contractId=line["contractId"]) == (400, MISMATCH, "contractId")
    assert ledger.refused("PUT", f"/contracts/{line['contractId']}", projectId=other)[2] == "projectId"


def test_a_delivery_line_stays_within_its_batchs_project_and_contract(ledger, line):
    sibling, foreign = ledger.contract_line({"id": line["projectId"]}), ledger.contract_line()
    free, tied = (
        ledger.deliver(sibling, 1, "PENDING"),
        ledger.batch(line["projectId"], contractId=line["contractId"]),
    )
    lines, item = f"/delivery-batches/{tied['id']}/lines", {"description": "A", "quantity": 1}
    added = ledger.do("POST", lines, **item)
    for wrong, code in ((sibling, "CONTRACT_LINE_MISMATCH"), (foreign, MISMATCH)):
        for method, path in (("POST", lines), ("PUT", f"{lines}/{added['id']}")):
            assert ledger.refused(method, path, **item, contractLineId=wrong["id"]) == (
                400,
                code,
                "contractLineId",
            )
    for change in ({"contractId": line["contractId"]}, {"projectId": foreign["projectId"]}):
        assert (
            ledger.refused("PUT", f"/delivery-batches/{free['id']}", **change)[2] == "lines[0].contractLineId"
        )
    assert ledger.refused("DELETE", f"{lines}/{free['lines'][0]['id']}")[0] == 404


def test_a_serials_line_brings_its_project(ledger, line):
    other = ledger.contract_line()
    serial = ledger.serial(line)
    assert serial["projectId"] == line["projectId"]
    path, crossed = (
        f"/license-sns/{serial['id']}",
        {"projectId": other["projectId"], "contractLineId": line["id"]},
    )
    assert ledger.refused("POST", "/license-sns", snCode="X", **crossed) == (400, MISMATCH, "contractLineId")
    assert ledger.refused("PUT", path, **crossed)[1] == MISMATCH
    assert ledger.refused("PUT", path, projectId=other["projectId"])[1] == MISMATCH
    assert ledger.do("PUT", path, projectId=None)["projectId"] == line["projectId"]
    assert ledger.do("PUT", path, contractLineId=other["id"])["projectId"] == other["projectId"]


@pytest.mark.parametrize("status", ["CLOSED", "CANCELLED"])
def test_only_an_active_contract_takes_anything_new(ledger, line, status):
    bound, loose = ledger.serial(line), ledger.serial(projectId=line["projectId"])
    batch = ledger.deliver(line, 1, "PENDING")
    ledger.move("contracts", line["contractId"], status)
    tie = {"contractLineId": line["id"]}
    for method, path, body in [
        ("POST", "/license-sns", tie | {"snCode": "X"}),
        ("PUT", f"/license-sns/{loose['id']}", tie),
        ("PATCH", "/license-sns", tie | {"ids": [loose["id"]]}),
        ("POST", f"/delivery-batches/{batch['id']}/lines", tie | {"description": "A", "quantity": 1}),
        (
            "POST",
            "/delivery-batches",
            {"batchCode": "D", "projectId": line["projectId"], "contractId": line["contractId"]},
        ),
    ]:
        assert ledger.refused(method, path, **body)[:2] == (400, "CONTRACT_NOT_ACTIVE")
    assert ledger.refused("PUT", f"/contracts/{line['contractId']}/lines/{line['id']}", quantity=1)[0] == 409
    ledger.do("PUT", f"/license-sns/{bound['id']}", **tie, activationRemark="Still ours")
    ledger.move("license-sns", bound["id"], "ISSUED")
    ledger.move("delivery-batches", batch["id"], "DELIVERED")


def test_orphans_are_refused_until_the_setting_allows_them(ledger, line):
    serial, unbind = ledger.serial(line), {"projectId": None, "contractLineId": None}
    attempts = [
        ("POST", "/license-sns", {"snCode": "BARE"}),
        ("PUT", f"/license-sns/{serial['id']}", unbind),
        ("PATCH", "/license-sns", unbind | {"ids": [ledger.serial(line)["id"]]}),
    ]
    for method, path, body in attempts:
        assert ledger.refused(method, path, **body) == (400, "LICENSE_SN_ORPHAN", "projectId")
    ledger.configure(orphanSerials="warn")
    for method, path, body in attempts:
        ledger.do(method, path, **body)
    orphans = ledger.get("/license-sns", orphan="true")["items"]
    assert [(each["orphan"], each["warnings"][0]["code"]) for each in orphans] == [
        (True, "LICENSE_SN_ORPHAN")
    ] * 3

    ledger.configure(orphanSerials="reject")
    ledger.move("license-sns", orphans[0]["id"], "REVOKED")
    assert ledger.do("PUT", f"/license-sns/{serial['id']}", projectId=line["projectId"])["warnings"] == []


def test_settings_change_only_the_keys_given(org, ledger):
    defaults = {"orphanSerials": "reject", "deliveryGate": False, "requesterMayApprove": True}
    assert ledger.get("/settings") == defaults
    ledger.configure(deliveryGate=True)
    ledger.configure(requesterMayApprove=False)
    assert ledger.get("/settings") == defaults | {"deliveryGate": True, "requesterMayApprove": False}
    assert [event["new_value"] for event in org.audit("SETTINGS_UPDATED")] == [
        {"deliveryGate": True},
        {"requesterMayApprove": False},
    ]
