"""What the tests that run for every importer need to know of each. A type with no sample fails them."""

from collections.abc import Callable
from dataclasses import dataclass, field

from app.importers.registry import IMPORTERS
from tests.robots import fleet
from tests.sap.plant import WORK
from tests.support.importing import import_examples, import_rows
from tests.support.ledger import Ledger


@dataclass(frozen=True)
class Sample:
    # A valid row with every field that can be filled, for any number. Values are as the records show them.
    row: Callable[[int], dict]
    # Changes that give each row a warning and no error.
    warned: dict
    # A change that an update may make.
    updated: dict
    # The table that takes a row last, for the tests that block or break its insert.
    table: str
    # Makes what the rows and the template's examples refer to.
    prepare: Callable = lambda org: None
    # Changes that break one of the type's own rules, if it has any.
    broken: dict = field(default_factory=dict)

    def rows(self, count):
        return [self.row(number) for number in range(1, count + 1)]


def examples_of(*types):
    return lambda org: import_examples(org.admin, *types)


def named(number):
    return {"code": f"C-{number:05}", "name": f"Name {number}"}


def party(number):
    contact = {"contactName": f"Desk {number}", "email": f"desk{number}@example.com"}
    numbers = {"phone": f"+86 21 5550 {number:04}", "taxId": f"TAX{number:09}"}
    return named(number) | {"countryCode": "CN", "address": "1 Road"} | contact | numbers


def order_line(number):
    return {
        "poNo": f"PO-{(number + 1) // 2:05}",
        "supplierCode": "SUP-EXAMPLE-001",
        "currencyCode": "CNY",
        "lineNo": str(2 - number % 2),
        "skuCode": f"SKU-EXAMPLE-00{2 - number % 2}",
        "quantity": "3",
        "unitPrice": "10.5",
        "expectedDate": "2026-03-04",
        "note": f"Line {number}",
    }


def serial(number):
    bound = {"projectCode": "PRJ-EXAMPLE-001", "contractNo": "CT-EXAMPLE-001", "contractLineNo": "1"}
    return {"snCode": f"SN-{number:05}", **bound, "activationRemark": f"Key {number}"}


def example_contract(org):
    ledger = Ledger(org)
    ledger.configure(orphanSerials="warn")
    ledger.contract_line(ledger.project(code="PRJ-EXAMPLE-001"), contractNo="CT-EXAMPLE-001")


def what_units_need(org):
    """A SKU besides the examples, which the example order would keep from being deleted."""
    fleet.add_master_data(org)
    import_examples(org.admin, "purchase-order")
    import_rows(org.admin, "master-sku", [named(1) | {"modelCode": "MODEL-EXAMPLE-001"}])


def what_tickets_need(org):
    fleet.add_master_data(org)
    examples = [example | {"poNo": None} for example in IMPORTERS["robot-unit"].examples]
    import_rows(org.admin, "robot-unit", [*examples, fleet.unit(1)])


def service_ticket(number):
    """Only the hundredth is open, so that opening another is what gives a warning."""
    closed = None if number == 100 else "2025-05-07T00:00:00Z"
    return fleet.ticket(number, customerFeedback=f"Call {number}", closedAt=closed)


def work_order(number):
    return {"versionNo": "V1", "workOrderNo": f"WO-{number:05}", **WORK, "orderNo": "1000100"}


def example_sap_order(org):
    columns = "organization_id, order_no, material, plant, quantity, unit, released, operations"
    statement = (
        f"INSERT INTO sap_orders ({columns}) VALUES ($1, '1000100', 'ARM', '1010', 10, 'PC', true, $2)"
    )
    org.site.sql(statement, org.id, {"0010": "LINE-1", "0020": "RIG-2"})


SAME_NAME, RENAMED = {"name": "Name 100"}, {"name": "Renamed"}

SAMPLES = {
    "master-model": Sample(lambda n: named(n) | {"description": "An arm"}, SAME_NAME, RENAMED, "models"),
    "master-sku": Sample(
        lambda n: named(n) | {"modelCode": "MODEL-EXAMPLE-001", "listPrice": "12.25", "currencyCode": "EUR"},
        SAME_NAME,
        {"modelCode": "MODEL-EXAMPLE-002", "listPrice": "13"},
        "skus",
        examples_of("master-model"),
    ),
    "master-supplier": Sample(party, SAME_NAME, RENAMED, "suppliers"),
    "master-customer": Sample(party, SAME_NAME, RENAMED, "customers"),
    "master-location": Sample(
        lambda n: named(n) | {"type": "PORT", "address": "2 Quay", "countryCode": "DE"},
        SAME_NAME,
        RENAMED,
        "locations",
    ),
    "purchase-order": Sample(
        order_line,
        {"unitPrice": "0"},
        {"quantity": "4"},
        "purchase_order_lines",
        examples_of("master-model", "master-sku", "master-supplier"),
        broken={"currencyCode": "USD"},
    ),
    "license-sn": Sample(
        serial,
        dict.fromkeys(("projectCode", "contractNo", "contractLineNo")),
        {"activationRemark": "Activated on site"},
        "license_sns",
        example_contract,
        broken={"contractLineNo": None},
    ),
    "robot-unit": Sample(
        lambda n: fleet.unit(n, skuCode="C-00001", **fleet.EVERY_FIELD),
        {"startingStage": "SERVICE_IN_USE"},
        {"startingStage": "RETURN_REFURBISHED", "operatingHours": "1300"},
        "robot_units",
        what_units_need,
        broken={"scrapDate": "2020-01-01"},
    ),
    "service-ticket": Sample(
        service_ticket,
        {"closedAt": None},
        {"severity": "LOW"},
        "service_tickets",
        what_tickets_need,
        broken={"closedAt": "2020-01-01T00:00:00Z"},
    ),
    # Its one warning needs a posting, so tests/sap has it.
    "work-order": Sample(
        work_order,
        {},
        {"reportedQuantity": "3"},
        "work_orders",
        example_sap_order,
        broken={"end": "2020-01-01T00:00:00Z"},
    ),
}


def types_where(applies):
    return [type for type, importer in IMPORTERS.items() if type in SAMPLES and applies(importer)]
