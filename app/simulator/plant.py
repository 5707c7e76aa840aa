"""The simulated books: orders, and every confirmation posted to them. Repeats are booked like any other."""

from decimal import Decimal
from typing import Any

import msgspec

from app.simulator.model import CONFIRMATION

Row = dict[str, Any]
DAY_MS = 86_400_000


class SapError(Exception):
    def __init__(self, status: int, code: str, message: str) -> None:
        super().__init__(message)
        self.status, self.code, self.message = status, code, message


class Order(msgspec.Struct, rename="camel", forbid_unknown_fields=True):
    order_no: str
    quantity: Decimal
    material: str = "FG-ARM-6"
    plant: str = "1010"
    unit: str = "PC"
    released: bool = True
    operations: dict[str, str] = msgspec.field(
        default_factory=lambda: {"0010": "ASSEMBLY", "0020": "TESTING"}
    )

    def row(self) -> Row:
        return {
            "ManufacturingOrder": self.order_no,
            "Material": self.material,
            "ProductionPlant": self.plant,
            "TotalQuantity": str(self.quantity),
            "ProductionUnit": self.unit,
            "OrderIsReleased": "X" if self.released else "",
            "LastChangeDateTime": "20260105083000",
        }

    def operation_rows(self) -> list[Row]:
        return [
            {"ManufacturingOrder": self.order_no, "ManufacturingOrderOperation": number, "WorkCenter": centre}
            for number, centre in self.operations.items()
        ]


SAMPLE_ORDERS = (
    Order("1000100", Decimal(40)),
    Order("1000101", Decimal(120), "FG-AMR-200"),
    Order("1000102", Decimal(500), "SF-GEARBOX", operations={"0010": "MILLING", "0020": "ASSEMBLY"}),
    Order("1000103", Decimal("250.5"), "SF-CABLE", unit="M", operations={"0010": "CUTTING"}),
    Order("1000104", Decimal(25), "FG-ARM-12", released=False),
)


class Plant:
    def __init__(self) -> None:
        self.orders = {order.order_no: order for order in SAMPLE_ORDERS}
        self.confirmations: list[Row] = []

    def confirm(self, body: Any) -> Row:
        _check_types(body)
        row = {name: declared.initial for name, declared in CONFIRMATION.properties.items()} | body
        self._check_against_order(row)
        return self._book(row)

    def reverse(self, group: str, count: str) -> Row:
        for row in self.confirmations:
            standing = not row["IsReversed"] and not row["IsReversal"]
            if standing and (row["ConfirmationGroup"], row["ConfirmationCount"]) == (group, count):
                reversal = self._book(row | {"IsReversal": True})
                row["IsReversed"] = True
                return reversal
        raise SapError(404, "SIM/CONFIRMATION", f"No confirmation {group}/{count} stands")

    def _book(self, row: Row) -> Row:
        """As in SAP, an operation has one group, and its confirmations are counted within it."""
        place = row["OrderID"], row["OrderOperation"]
        earlier = [
            other for other in self.confirmations if (other["OrderID"], other["OrderOperation"]) == place
        ]
        group = earlier[0]["ConfirmationGroup"] if earlier else str(5001 + len(self.confirmations))
        self.confirmations.append(
            row | {"ConfirmationGroup": group, "ConfirmationCount": str(len(earlier) + 1)}
        )
        return self.confirmations[-1]

    def _check_against_order(self, row: Row) -> None:
        order = self.orders.get(row["OrderID"])
        if order is None:
            raise SapError(400, "SIM/ORDER", f"Order {row['OrderID']} does not exist")
        if not order.released:
            raise SapError(400, "SIM/STATUS", f"Order {order.order_no} is not released")
        if row["OrderOperation"] not in order.operations:
            raise SapError(
                400, "SIM/OPERATION", f"Order {order.order_no} has no operation {row['OrderOperation']}"
            )
        centre = order.operations[row["OrderOperation"]]
        expected = {
            "Plant": order.plant,
            "ConfirmationUnit": order.unit,
            "WorkCenter": centre,
            "Sequence": "0",
        }
        for name, value in expected.items():
            if row[name] not in ("", value):
                raise SapError(400, "SIM/VALUE", f"{name} must be {value} for order {order.order_no}")
        if Decimal(row["ConfirmationYieldQuantity"]) < 0:
            raise SapError(400, "SIM/VALUE", "The yield cannot be negative")


def _check_types(body: Any) -> None:
    if not isinstance(body, dict):
        raise SapError(400, "SIM/BODY", "The body must be a JSON object")
    for name, value in body.items():
        declared = CONFIRMATION.properties.get(name)
        if declared is None or not declared.writable:
            raise SapError(400, "SIM/PROPERTY", f"Property {name} is invalid")
        if not declared.accepts(value):
            raise SapError(400, "SIM/TYPE", f"Property {name} has an invalid value")
        if declared.type == "DateTime" and int(value[6:-2]) % DAY_MS:
            raise SapError(400, "SIM/TYPE", f"Property {name} is a date and takes no time of day")
