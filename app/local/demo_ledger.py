"""The demo's ledger, made over HTTP. Each step looks first, so a second run adds nothing."""

from collections.abc import Callable

from app.local.client import Client, Json
from app.local.samples import Sample

API = "/api/v1"
CUSTOMER, CONTRACT, PREFIX = "CUS-001", "CT-2026-014", "SN-FLEET-"
PROJECT = {"code": "PRJ-HARBOUR", "name": "Harbour warehouse automation", "customerCode": CUSTOMER}
CONTRACT_LINES = [
    {"lineNo": 1, "description": "Fleet control licence", "quantity": 40},
    {"lineNo": 2, "description": "Vision module licence", "quantity": 12},
    {"lineNo": 3, "description": "Commissioning days", "quantity": 7.5},
]
# Code, planned date, a quantity for each contract line, and whether it has arrived.
BATCHES = (("DLV-0001", "2026-11-16", (24, 6, 3.5), True), ("DLV-0002", "2027-02-01", (16, 6, 4), False))

CUSTOMERS = Sample(
    "customers.xlsx",
    "master-customer",
    "code name countryCode",
    [(CUSTOMER, "Example Harbour Logistics", "NL")],
)
SERIALS = Sample(
    "serials.xlsx",
    "license-sn",
    "snCode contractNo contractLineNo",
    [(f"{PREFIX}{number:04}", CONTRACT, 1) for number in range(1, 25)],
)


def fill_ledger(client: Client, import_sample: Callable[[Sample], None]) -> None:
    import_sample(CUSTOMERS)
    project = _ensure(client, "/projects", "code", PROJECT)
    agreed = {"contractNo": CONTRACT, "projectId": project["id"], "lines": CONTRACT_LINES}
    _add_deliveries(client, _ensure(client, "/contracts", "contractNo", agreed))
    import_sample(SERIALS)
    _move_serials(client, 20, "REGISTERED", "ISSUED")
    _move_serials(client, 14, "ISSUED", "ACTIVATED")


def _add_deliveries(client: Client, contract: Json) -> None:
    agreed = client.call("GET", f"{API}/contracts/{contract['id']}/lines")["items"]
    for code, planned, quantities, has_arrived in BATCHES:
        lines = [
            {"description": line["description"], "quantity": quantity, "contractLineId": line["id"]}
            for line, quantity in zip(agreed, quantities, strict=False)
        ]
        bound = {"projectId": contract["projectId"], "contractId": contract["id"], "lines": lines}
        batch = _ensure(
            client,
            "/delivery-batches",
            "batchCode",
            bound | {"batchCode": code, "plannedDeliveryDate": planned},
        )
        if has_arrived and batch["status"] == "PENDING":
            client.call("PATCH", f"{API}/delivery-batches/{batch['id']}/status", json={"status": "DELIVERED"})


def _move_serials(client: Client, count: int, status: str, target: str) -> None:
    first = {row[0] for row in SERIALS.rows[:count]}
    found = client.call("GET", f"{API}/license-sns", params={"snCode": PREFIX, "status": status})["items"]
    if ids := [serial["id"] for serial in found if serial["snCode"] in first]:
        client.call("PATCH", f"{API}/license-sns", json={"ids": ids, "status": target})


def _ensure(client: Client, path: str, key: str, wanted: Json) -> Json:
    found: list[Json] = client.call("GET", API + path, params={"keyword": wanted[key]})["items"]
    return found[0] if found else client.call("POST", API + path, json=wanted)
