"""Every field of every route gets every kind of bad value."""

import json

import pytest

from tests.support.ledger import Ledger, refusal

HUGE = ["9" * 30, "1e400", "1e" + "9" * 30, "-1", "0"]
TEXT = ["7", "[]", "{}", "true", json.dumps("x" * 2001), r'"a\u0000b"', r'"a\u0007b"']
NAME = [*TEXT, "null", '""', r'" \u3000"']
CODE = [*NAME, r'"a\nb"']
NUMBER = [*HUGE, '"one"', "1.5", "true", "[]"]
ID = [*NUMBER, "987654321"]
QUANTITY = [
    *HUGE,
    "1e9",
    "0.00001",
    "1.00000000000000000000000000000001",
    "1e-400",
    '"NaN"',
    '"sNaN"',
    '"Infinity"',
    '"two"',
    "null",
    "true",
]
DATE = ['"2027-02-30"', '"15/04/2027"', '"10000-01-01"', "20270415"]
STATUS = ['"DONE"', '"issued"', "1", r'"\u0000"']

BAD = {
    "code": CODE,
    "name": NAME,
    "customerCode": TEXT,
    "contractNo": CODE,
    "batchCode": CODE,
    "snCode": CODE,
    "projectId": ID,
    "contractId": ID,
    "contractLineId": ID,
    "lineNo": [*NUMBER, "null"],
    "sortOrder": [value for value in NUMBER if value != "0"],
    "description": NAME,
    "quantity": QUANTITY,
    "plannedDeliveryDate": DATE,
    "remarks": TEXT,
    "activationRemark": TEXT,
    "status": STATUS,
    "ids": ["[]", "1", '["a"]', "[987654321]", f"[{'9' * 30}]", json.dumps([1] * 10_001)],
    "orphanSerials": ['"allow"', "null"],
    "deliveryGate": ['"yes"', "1", "null"],
}
ROUTES = [
    ("POST PUT", "/projects", "project", "code name customerCode"),
    ("POST PUT", "/contracts", "contract", "contractNo projectId"),
    ("POST PUT", "/contracts/{contract}/lines", "line", "lineNo description quantity"),
    ("POST PUT", "/delivery-batches", "batch", "projectId contractId batchCode plannedDeliveryDate remarks"),
    ("POST PUT", "/delivery-batches/{batch}/lines", "item", "sortOrder description quantity contractLineId"),
    ("POST PUT", "/license-sns", "serial", "snCode projectId contractLineId activationRemark"),
    ("PATCH", "/contracts/{contract}/status", None, "status"),
    ("PATCH", "/delivery-batches/{batch}/status", None, "status"),
    ("PATCH", "/license-sns/{serial}/status", None, "status"),
    ("PATCH", "/license-sns", None, "ids status projectId contractLineId activationRemark"),
    ("PUT", "/settings", None, "orphanSerials deliveryGate"),
]


@pytest.fixture(scope="module")
def world(site):
    ledger = Ledger(site.organization(), "Administrator")
    line = ledger.contract_line()
    batch = ledger.deliver(line, 1, "PENDING")
    ids = {"project": line["projectId"], "contract": line["contractId"], "line": line["id"]}
    return ledger, ids | {
        "batch": batch["id"],
        "item": batch["lines"][0]["id"],
        "serial": ledger.serial(line)["id"],
    }


def good_values(ids):
    texts = dict.fromkeys(["code", "name", "contractNo", "batchCode", "snCode", "description"], "NEW")
    others = {"lineNo": 2, "quantity": 1, "projectId": ids["project"], "ids": [ids["serial"]]}
    return {name: json.dumps(value) for name, value in (texts | others).items()}


@pytest.mark.parametrize(("methods", "path", "item", "fields"), ROUTES)
def test_a_bad_value_is_refused_by_name_and_changes_nothing(world, methods, path, item, fields):
    ledger, ids = world
    events = ledger.get("/audit-events")["total"]
    for method in methods.split():
        is_update = method == "PUT" and item
        url = "/api/v1" + path.format(**ids) + (f"/{ids[item]}" if is_update else "")
        good = (
            {}
            if is_update
            else {name: value for name, value in good_values(ids).items() if name in fields.split()}
        )
        for field, value in [
            ("misspelt", "1"),
            *((name, bad) for name in fields.split() for bad in BAD[name]),
        ]:
            body = "{" + ",".join(f'"{name}": {text}' for name, text in (good | {field: value}).items()) + "}"
            answer = ledger.client.request(method, url, content=body)
            assert answer.status_code == 400, (method, field, value[:40])
            assert refusal(answer)[2].partition("[")[0] == field, (method, value[:40])
        for body in ('{"a', "[]", "null", b"\xff\xfe", '{"status": "\\ud800"'):
            assert refusal(ledger.client.request(method, url, content=body))[0] == 400
    assert ledger.get("/audit-events")["total"] == events


@pytest.mark.parametrize(
    ("path", "fields"),
    [
        ("/projects", "keyword"),
        ("/contracts", "projectId status keyword"),
        ("/delivery-batches", "projectId contractId status keyword"),
        ("/license-sns", "projectId contractId contractLineId status snCode orphan"),
        ("/audit-events", "entityType entityId action actor"),
    ],
)
def test_a_bad_filter_is_refused_by_name(world, path, fields):
    for field in ["page", "size", *fields.split()]:
        for value in ("a\0b", "9" * 300):
            answer = world[0].client.get(f"/api/v1{path}", params={field: value})
            assert refusal(answer) == (400, "INVALID_REQUEST", field)
    assert world[0].get(path, page=10**9, size=1000)["items"] == []


@pytest.mark.parametrize("unknown", ["987654321", "9" * 30, "abc", "-1", "%00"])
def test_an_unknown_id_in_a_path_is_named(world, unknown):
    ledger, ids = world
    for path, field in {
        "/projects/?": "id",
        "/contracts/?": "id",
        "/delivery-batches/?": "id",
        "/license-sns/?": "id",
        f"/contracts/?/lines/{ids['line']}": "contractId",
        f"/contracts/{ids['contract']}/lines/?": "lineId",
        f"/delivery-batches/?/lines/{ids['item']}": "batchId",
        f"/delivery-batches/{ids['batch']}/lines/?": "lineId",
    }.items():
        assert ledger.refused("PUT", path.replace("?", unknown)) == (404, "NOT_FOUND", field)


def test_a_bad_nested_line_is_named_and_its_batch_is_not_kept(ledger):
    lines = [{"description": "A", "quantity": 1}, {"description": "B", "quantity": 0}]
    body = {"projectId": ledger.project()["id"], "batchCode": "D", "lines": lines}
    assert ledger.refused("POST", "/delivery-batches", **body)[2] == "lines[1].quantity"
    assert ledger.ids("/delivery-batches") == []


def test_a_batch_and_a_contract_hold_a_thousand_lines(ledger):
    project, item = ledger.project(), {"description": "A", "quantity": 1}
    batch = ledger.batch(project["id"], lines=[item] * 1000)
    contract = ledger.contract(project, lines=[item | {"lineNo": at + 1} for at in range(1000)])
    assert [line["sortOrder"] for line in batch["lines"]] == [line["lineNo"] for line in contract["lines"]]
    assert ledger.refused("POST", f"/delivery-batches/{batch['id']}/lines", **item)[2] == "lines"
    assert ledger.refused("POST", f"/contracts/{contract['id']}/lines", **item, lineNo=1001)[2] == "lines"
