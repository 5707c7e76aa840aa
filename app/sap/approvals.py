"""Deciding on what was staged. The last approval makes the execution, its grant and its task together."""

from uuid import UUID

import msgspec

from app.core.actor import Actor
from app.core.errors import NOT_FOUND, PERMISSION_DENIED, Fault, Refusal
from app.core.i18n import N_
from app.core.paging import Page
from app.core.permissions import Permission
from app.core.runtime import Runtime
from app.sap import envelope, evidence, grants
from app.sap.listing import Paging
from app.sap.reasons import reason
from app.sap.selection import Item
from db.pool import Connection
from db.queries import approvals, executions
from db.queries.approvals import Approval, ApprovalStatus, Verdict
from db.queries.organizations import get_organization
from db.queries.receipts import Reason
from db.queries.tasks import add_task

TASK_KIND = "sap-execution"

CLOSED = Fault("APPROVAL_CLOSED", N_("This request is no longer waiting for a decision."), 409)
SAME_USER = Fault(
    "APPROVAL_SAME_USER", N_("You have already approved this. Another approver must decide."), 409
)
OTHER_PARAMS = Fault(
    "APPROVAL_PARAMS_MISMATCH", N_("This is not what you were shown. Open the request again."), 409
)


class ApprovalDetail(Approval):
    approvals_needed: int
    items: list[Item]
    previous_execution_id: str | None
    # Why this reader cannot approve it. None: they can.
    cannot_approve: Reason | None
    # For one that waits: why it would be refused if it ran now. Only `get_approval` looks.
    outdated: Reason | None = None


async def list_approvals(
    runtime: Runtime, actor: Actor, paging: Paging, status: ApprovalStatus | None = None
) -> Page[Approval]:
    actor.require(Permission.READ)
    async with runtime.connection() as db:
        found = await approvals.list_approvals(db, actor.organization_id, status, paging.limit, paging.offset)
        return paging.of(found, await approvals.count_approvals(db, actor.organization_id, status))


async def waiting_for(runtime: Runtime, actor: Actor) -> list[Approval]:
    """What this user could approve now."""
    pending = await list_approvals(runtime, actor, Paging(), "PENDING")
    async with runtime.connection() as db:
        return [approval for approval in pending.items if not await _obstacle(db, actor, approval, "approve")]


async def follow_ups_of(runtime: Runtime, actor: Actor, execution_id: UUID) -> list[Approval]:
    actor.require(Permission.READ)
    async with runtime.connection() as db:
        return await approvals.follow_ups_of(db, actor.organization_id, execution_id)


async def get_approval(runtime: Runtime, actor: Actor, confirm_id: UUID) -> ApprovalDetail:
    actor.require(Permission.READ)
    async with runtime.connection() as db, db.transaction(isolation="repeatable_read", readonly=True):
        shown = await detail(db, actor, await require_approval(db, actor.organization_id, confirm_id))
        if shown.status == "PENDING":
            shown.outdated = await grants.foresee_refusal(db, actor.organization_id, shown, runtime.settings)
    return shown


async def decide(
    runtime: Runtime,
    actor: Actor,
    confirm_id: UUID,
    params_hash: str,
    decision: Verdict,
    note: str | None = None,
) -> ApprovalDetail:
    actor.require(Permission.APPROVE)
    async with runtime.transaction() as db:
        approval, task_id = await _lock(db, actor, confirm_id), None
        obstacle = await _obstacle(db, actor, approval, decision)
        if not obstacle and params_hash != approval.params_hash:
            obstacle = OTHER_PARAMS()
        if obstacle:
            await evidence.record(db, actor, "DECISION_REFUSED", approval, problem=reason(obstacle))
        else:
            await approvals.add_decision(
                db, confirm_id, actor.user_id, sorted(actor.roles), decision, params_hash, note
            )
            if decision == "reject":
                await approvals.close_approval(db, confirm_id, "REJECTED")
            elif len(approval.approvals) + 1 >= envelope.APPROVERS_NEEDED[approval.action]:
                task_id = await _start(db, actor.organization_id, approval)
            shown = await _audited(db, actor, "APPROVED" if decision == "approve" else "REJECTED", confirm_id)
    # Raised only now, so that its audit row is committed.
    if obstacle:
        raise obstacle
    if task_id:
        await runtime.doorbell.ring(task_id)
    return shown


async def withdraw(runtime: Runtime, actor: Actor, confirm_id: UUID) -> ApprovalDetail:
    """Frees its work orders to be staged again."""
    actor.require(Permission.PLAN)
    async with runtime.transaction() as db:
        if (await _lock(db, actor, confirm_id)).status != "PENDING":
            raise CLOSED()
        await approvals.close_approval(db, confirm_id, "WITHDRAWN")
        return await _audited(db, actor, "WITHDRAWN", confirm_id)


async def require_approval(db: Connection, organization_id: UUID, confirm_id: UUID) -> Approval:
    if approval := await approvals.find_approval(db, organization_id, confirm_id):
        return approval
    raise NOT_FOUND(field="confirmId")


async def detail(db: Connection, actor: Actor, approval: Approval) -> ApprovalDetail:
    obstacle, params = await _obstacle(db, actor, approval, "approve"), approval.approval_params
    return ApprovalDetail(
        **msgspec.structs.asdict(approval),
        approvals_needed=envelope.APPROVERS_NEEDED[approval.action],
        items=envelope.readable_items(await approvals.checkpoint_items(db, approval.confirm_id)),
        previous_execution_id=params.get("previousExecutionId") if isinstance(params, dict) else None,
        cannot_approve=reason(obstacle) if obstacle else None,
    )


async def _lock(db: Connection, actor: Actor, confirm_id: UUID) -> Approval:
    await approvals.lock_approval(db, actor.organization_id, confirm_id)
    return await require_approval(db, actor.organization_id, confirm_id)


async def _audited(db: Connection, actor: Actor, step: str, confirm_id: UUID) -> ApprovalDetail:
    approval = await require_approval(db, actor.organization_id, confirm_id)
    await evidence.record(db, actor, step, approval)
    return await detail(db, actor, approval)


async def _obstacle(db: Connection, actor: Actor, approval: Approval, decision: Verdict) -> Refusal | None:
    if approval.status != "PENDING":
        return envelope.EXPIRED() if approval.status == "EXPIRED" else CLOSED()
    if not actor.may(Permission.APPROVE):
        return PERMISSION_DENIED(permission=Permission.APPROVE.value)
    if any(made.user_id == actor.user_id for made in approval.approvals):
        return SAME_USER()
    own = decision == "approve" and actor.user_id == approval.requester_id
    if own and not (await get_organization(db, actor.organization_id)).requester_may_approve:
        return envelope.OWN_REQUEST()
    return None


async def _start(db: Connection, organization_id: UUID, approval: Approval) -> UUID:
    await approvals.close_approval(db, approval.confirm_id, "APPROVED")
    direction = next(direction for direction, action in envelope.ACTIONS.items() if action == approval.action)
    execution_id = await executions.add_execution(db, organization_id, approval.confirm_id, direction)
    items = envelope.readable_items(await approvals.checkpoint_items(db, approval.confirm_id))
    await executions.add_items(db, execution_id, items)
    await approvals.add_grant(db, execution_id, approval)
    return await add_task(db, TASK_KIND, organization_id, execution_id)
