"""The least that an import can do: read with calamine, then COPY orders, lines and entries, unchecked."""

from pathlib import Path
from typing import Any
from uuid import UUID, uuid4

from python_calamine import CalamineWorkbook

from app.core.runtime import Runtime
from bench.rig import statement
from db.queries import entries, plans

ORDER_COLUMNS = ["id", "organization_id", "po_no", "supplier_id", "currency_code"]
LINE_COLUMNS = ["organization_id", "order_id", "line_no", "sku_id", "quantity", "unit_price"]
LINE_COLUMNS += ["expected_date", "note"]
NO_HASH = bytes(32)


async def import_orders(runtime: Runtime, organization_id: UUID, file: Path) -> None:
    sheet: list[list[Any]] = CalamineWorkbook.from_path(file).get_sheet_by_index(0).to_python()
    header, *rows = sheet
    batch_id, orders = uuid4(), {row[0]: row for row in rows}
    async with runtime.transaction() as db:
        # Its foreign keys are checked by the same plans as Weighbridge's.
        await plans.plan_for_writing(db)
        ((suppliers, skus, first_id),) = await db.fetch(statement("floor_ids"), organization_id, len(orders))
        ids = {number: order_id for order_id, number in enumerate(orders, first_id)}
        await db.copy_records_to_table(
            "purchase_orders",
            columns=ORDER_COLUMNS,
            records=(
                (ids[number], organization_id, number, suppliers[row[1]], row[2])
                for number, row in orders.items()
            ),
        )
        await db.copy_records_to_table(
            "purchase_order_lines",
            columns=LINE_COLUMNS,
            records=(
                (organization_id, ids[number], int(line), skus[sku], int(quantity), str(price), day, note)
                for number, _, _, line, sku, quantity, price, day, note in rows
            ),
        )
        await entries.add_entries(
            db,
            (
                (batch_id, row_no, "OK", "CREATE", dict(zip(header, row, strict=True)), NO_HASH, None, None)
                for row_no, row in enumerate(rows, 2)
            ),
        )
