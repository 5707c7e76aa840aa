"""The demo's workbooks. Every company in them is made up, and they are the same on every run."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from decimal import Decimal
from itertools import product
from pathlib import Path
from typing import Any

from openpyxl.styles import Font
from openpyxl.utils import get_column_letter

from app.sheets.writing import CellMaker, Value, add_sheet, new_workbook, to_bytes

Row = Sequence[Value]

ORDERS, LINES_IN_AN_ORDER = 250, 4
COLUMN_WIDTH = 24

MODELS = (
    ("AMR-200", "Tote carrier", "Mobile robot for loads up to 200 kg", 18_500),
    ("AMR-600", "Pallet carrier", "Mobile robot for loads up to 600 kg", 32_000),
    ("ARM-6", "Six-axis arm", "Collaborative arm with a reach of 1.3 m", 27_400),
    ("CLN-40", "Floor scrubber", "Cleaning robot with a 40-litre tank", 14_900),
)
VARIANTS = (("STD", "standard", 0), ("PRO", "extended battery", 2_400), ("CLD", "cold store", 3_900))
SKUS = tuple(
    (f"{model}-{variant}", f"{name}, {description}", model, price + extra, "USD")
    for (model, name, _, price), (variant, description, extra) in product(MODELS, VARIANTS)
)
SUPPLIERS = (
    ("SUP-001", "示例精密机械有限公司", "CN", "苏州市示例路 1 号", "CNY"),
    ("SUP-002", "示例机器人科技有限公司", "CN", "深圳市示例路 2 号", "CNY"),
    ("SUP-003", "Beispiel Antriebe GmbH", "DE", "Beispielstraße 3, Stuttgart", "EUR"),
    ("SUP-004", "Example Automation Inc.", "US", "4 Example Avenue, Pittsburgh", "USD"),
    ("SUP-005", "Example Drives Ltd", "GB", "5 Example Road, Sheffield", "GBP"),
)
PRICE_FACTORS = {"CNY": Decimal("5.6"), "EUR": Decimal("0.74"), "USD": Decimal("0.8"), "GBP": Decimal("0.62")}
ORDER_COLUMNS = "poNo supplierCode currencyCode lineNo skuCode quantity unitPrice expectedDate note"


@dataclass(frozen=True)
class Sample:
    file_name: str
    import_type: str
    columns: str
    rows: Sequence[Row]

    def save(self, directory: Path) -> Path:
        """A file that is there already is left alone, since someone may have been editing it."""
        path = directory / self.file_name
        if not path.exists():
            directory.mkdir(exist_ok=True)
            path.write_bytes(self._workbook())
        return path

    def _workbook(self) -> bytes:
        workbook, header = new_workbook(), self.columns.split()
        sheet: Any = add_sheet(workbook, "Data")
        sheet.freeze_panes = "A2"
        for number in range(1, len(header) + 1):
            sheet.column_dimensions[get_column_letter(number)].width = COLUMN_WIDTH
        sheet.append(list(map(CellMaker(sheet, font=Font(bold=True)), header)))
        cell = CellMaker(sheet)
        for row in self.rows:
            sheet.append(list(map(cell, row)))
        return to_bytes(workbook)


def _order_lines() -> Iterator[Row]:
    chance = random.Random(0)
    for order in range(1, ORDERS + 1):
        supplier, *_, currency = chance.choice(SUPPLIERS)
        expected = date(2027, 1, 4) + timedelta(weeks=order // 10)
        for line, (sku, _, _, list_price, _) in enumerate(chance.sample(SKUS, LINES_IN_AN_ORDER), 1):
            price, quantity = list_price * PRICE_FACTORS[currency], chance.randint(1, 12)
            yield f"DEMO-{order:04}", supplier, currency, line, sku, quantity, price, expected, None


MASTER_DATA = (
    Sample("models.xlsx", "master-model", "code name description", [model[:3] for model in MODELS]),
    Sample("skus.xlsx", "master-sku", "code name modelCode listPrice currencyCode", SKUS),
    Sample(
        "suppliers.xlsx",
        "master-supplier",
        "code name countryCode address email",
        [(*supplier[:4], f"orders@{supplier[0].lower()}.example.com") for supplier in SUPPLIERS],
    ),
)
ORDER_BOOK = Sample("orders-1000.xlsx", "purchase-order", ORDER_COLUMNS, list(_order_lines()))

DUE = date(2027, 3, 15)
MISTAKES = Sample(
    "orders-with-mistakes.xlsx",
    "purchase-order",
    ORDER_COLUMNS,
    [
        ("TRY-001", "SUP-004", "USD", 1, "AMR-200-STD", 2, 14_800, DUE, "Nothing is wrong with this row"),
        ("TRY-001", "SUP-004", "USD", 2, "AMR-600-PR0", 1, 27_520, DUE, "A zero in place of the letter O"),
        ("TRY-002", "SUP-03", "EUR", 1, "ARM-6-STD", 3, 20_276, DUE, "A digit missing from the supplier"),
        ("TRY-003", "SUP-001", "CNY", 1, "CLN-40-STD", 2.5, 83_440, DUE, "Half a robot"),
        ("TRY-004", "SUP-002", "CNY", 1, "ARM-6-PRO", 4, None, DUE, "No price"),
        ("TRY-005", "SUP-005", "GBP", 1, "AMR-200-CLD", 1, 13_888, "03/04/2027", "March or April?"),
        ("TRY-006", "SUP-004", "USD", 1, "CLN-40-PRO", 1, 0, DUE, "Free of charge: only a warning"),
    ],
)
