"""The audit row of an approval's every step. Each carries the whole envelope, so it can be read alone."""

from typing import Any

from app.core import audit
from app.core.actor import Actor
from db.pool import Connection
from db.queries.approvals import Approval

POWER = {"sap.sync.inbound": "P2", "sap.sync.outbound": "P3"}


async def record(db: Connection, actor: Actor, step: str, approval: Approval, **facts: Any) -> None:
    params = approval.approval_params if isinstance(approval.approval_params, dict) else {}
    context = params | {
        "action": approval.action,
        "power": POWER[approval.action],
        "confirmId": approval.confirm_id,
        "paramsHash": approval.params_hash,
        "requester": {"userId": approval.requester_id, "name": approval.requester},
        "approvers": approval.approvals,
        "executionId": approval.execution_id,
    }
    action = f"SAP_{approval.action.rpartition('.')[2].upper()}_{step}"
    await audit.record(
        db, actor, audit.Event(action, "SAP_APPROVAL", approval.confirm_id, context=context | facts)
    )
