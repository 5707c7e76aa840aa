"""Rows and requests that the tests of robots share."""

from collections import Counter
from urllib.parse import quote

from app.importers.changes import Changes, Row
from app.importers.registry import IMPORTERS
from app.importers.robot_example import WHOLE_LIFE
from tests.support.importing import data, import_rows, records

ARM, BASE = "SKU-EXAMPLE-001", "SKU-EXAMPLE-002"
DELIVERED = {"startingStage": "DELIVERY_DELIVERED", "deliveredDate": "2025-04-15"}
EVERY_FIELD = {"startingStage": "RETURN_SCRAPPED", **WHOLE_LIFE}


def add_master_data(org):
    """The templates' examples, written directly, since five imports would take most of a test's time."""
    site = org.site
    for kind in ("model", "sku", "supplier", "customer", "location"):
        importer = IMPORTERS[f"master-{kind}"]
        rows = [Row(0, example) for example in importer.examples]
        changes = Changes(site.runtime.pool, org.operator, site.settings, None, "create", rows, {}, {}, True)
        site.run(importer.insert(changes))


def unit(number, sku=ARM, **values):
    return {"ffsn": f"R-{number:05}", "modelCode": sku.replace("SKU", "MODEL"), "skuCode": sku, **values}


def ticket(number, robot=1, **values):
    about = {"issueTypeCode": "BATTERY", "severity": "HIGH", "openedAt": "2025-05-06T07:30:00Z"}
    return {"ticketNo": f"T-{number:05}", "robotFfsn": unit(robot)["ffsn"], **about, **values}


def order(client, po_no, *lines):
    """Each line is a SKU and a quantity."""
    head = {"poNo": po_no, "supplierCode": "SUP-EXAMPLE-001", "currencyCode": "CNY", "unitPrice": "16800.5"}
    rows = [head | {"lineNo": at, "skuCode": sku, "quantity": n} for at, (sku, n) in enumerate(lines, 1)]
    return import_rows(client, "purchase-order", rows)


def publish(client, po_no):
    return client.post(f"/robot-manager/purchase-orders/{quote(po_no)}/publish")


def placeholders(client):
    return Counter(
        (each["poNo"], each["skuCode"]) for each in records(client, "robot-unit") if not each["ffsn"]
    )


def only(client, type, code):
    (record,) = records(client, type, q=code)
    return record


def events(client, record):
    return data(client.get(f"/robot-manager/records/robot-unit/{record['id']}/events"))["items"]


def reasons(batch, severity="ERROR"):
    return [
        (issue["rowNo"], issue["field"], issue["params"].get("reason"))
        for issue in batch.issues
        if issue["severity"] == severity
    ]
