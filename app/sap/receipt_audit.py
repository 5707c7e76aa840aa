"""The audit row for what is learnt of a receipt after its execution has let go of it."""

from typing import Any

from app.core import audit
from app.core.actor import Actor
from db.pool import Connection
from db.queries.receipts import Receipt, lock_receipt


async def record(db: Connection, actor: Actor, step: str, before: Receipt, **facts: Any) -> None:
    after = await lock_receipt(db, before.idem_key)
    old, new = (
        {"status": each.status, "confirmation": each.confirmation, "problem": each.problem}
        for each in (before, after)
    )
    context = {"workOrderNo": before.work_order_no, "executionId": before.execution_id, **facts}
    await audit.record(
        db, actor, audit.Event(f"SAP_RECEIPT_{step}", "SAP_RECEIPT", before.idem_key, old, new, context)
    )
