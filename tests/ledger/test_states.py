"""Every pair of statuses, in each machine."""

from itertools import product

import pytest

from tests.support.ledger import ROUTE_TO

SERIAL_MOVES = {
    "REGISTERED": ["ISSUED", "REVOKED"],
    "ISSUED": ["ACTIVATED", "REVOKED"],
    "ACTIVATED": ["SUSPENDED", "REVOKED"],
    "SUSPENDED": ["ACTIVATED", "REVOKED"],
    "REVOKED": [],
}
DELIVERY_MOVES = {"PENDING": ["DELIVERED", "CANCELLED"], "DELIVERED": [], "CANCELLED": []}
CONTRACT_MOVES = {"ACTIVE": ["CLOSED", "CANCELLED"], "CLOSED": [], "CANCELLED": []}


def check_move(ledger, kind, entity_type, entity, target, moves):
    status, events = entity["status"], ledger.trail(entity_type, entity)
    assert entity["nextStatuses"] == moves[status]
    if target in moves[status]:
        assert ledger.move(kind, entity["id"], target)["status"] == target
        [event] = ledger.trail(entity_type, entity)[len(events) :]
        assert event["action"] == f"{entity_type}_STATUS_CHANGED"
        assert (event["oldValue"], event["newValue"]) == ({"status": status}, {"status": target})
    else:
        refused = ledger.refused("PATCH", f"/{kind}/{entity['id']}/status", status=target)
        assert refused == (409, f"{entity_type}_ILLEGAL_STATUS", "status")
        assert ledger.get(f"/{kind}/{entity['id']}") == entity
        assert ledger.trail(entity_type, entity) == events


def test_serials(ledger, line):
    for status, target in product(ROUTE_TO, repeat=2):
        check_move(ledger, "license-sns", "LICENSE_SN", ledger.serial(line, status), target, SERIAL_MOVES)


def test_deliveries(ledger, line):
    for status, target in product(DELIVERY_MOVES, repeat=2):
        batch = ledger.deliver(line, 1, status)
        check_move(ledger, "delivery-batches", "DELIVERY_BATCH", batch, target, DELIVERY_MOVES)


def test_contracts(ledger):
    project = ledger.project()
    for status, target in product(CONTRACT_MOVES, repeat=2):
        contract = ledger.contract(project)
        if status != "ACTIVE":
            contract = ledger.do("PUT", f"/contracts/{contract['id']}", status=status)
        check_move(ledger, "contracts", "CONTRACT", contract, target, CONTRACT_MOVES)


@pytest.mark.parametrize("status", ["DELIVERED", "CANCELLED"])
def test_a_finished_batch_keeps_its_lines_and_binding(ledger, line, status):
    batch = ledger.deliver(line, 1, status)
    path, item = f"/delivery-batches/{batch['id']}", batch["lines"][0]["id"]
    for method, where, body in [
        ("POST", f"{path}/lines", {"description": "More", "quantity": 1}),
        ("PUT", f"{path}/lines/{item}", {"quantity": 2}),
        ("DELETE", f"{path}/lines/{item}", {}),
        ("PUT", path, {"batchCode": "OTHER"}),
        ("PUT", path, {"contractId": line["contractId"]}),
    ]:
        assert ledger.refused(method, where, **body)[:2] == (409, "DELIVERY_BATCH_ILLEGAL_STATUS")
    assert ledger.do("PUT", path, remarks="Signed for")["lines"] == batch["lines"]


def test_a_revoked_serial_is_final(ledger, line):
    path = f"/license-sns/{ledger.serial(line, 'REVOKED')['id']}"
    for change in ({"activationRemark": "Again"}, {"contractLineId": None}):
        assert ledger.refused("PUT", path, **change)[:2] == (409, "LICENSE_SN_ILLEGAL_STATUS")
    assert ledger.send("DELETE", path).status_code == 405
