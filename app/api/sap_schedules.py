"""SAP's orders, and the schedules that report work on them."""

from typing import Annotated
from uuid import UUID

import msgspec
from msgspec import UNSET, Meta, UnsetType

from app.core.paging import Page, RowId
from app.core.permissions import Permission
from app.http.call import Call
from app.http.routing import Router
from app.sap import orders, schedules
from app.sap.listing import Paging, Search
from app.sap.schedules import WorkOrderDetail
from db.queries.sap_orders import SapOrder
from db.queries.schedules import Version, VersionStatus

router = Router("/api/sap", "SAP")

Text = Annotated[str, Meta(max_length=200)]


class VersionChange(msgspec.Struct, forbid_unknown_fields=True):
    status: VersionStatus


class WorkOrderChange(msgspec.Struct, rename="camel", forbid_unknown_fields=True):
    version_no: Text | UnsetType = UNSET
    work_order_no: Text | UnsetType = UNSET
    order_no: Text | int | UnsetType = UNSET
    operation: Text | int | UnsetType = UNSET
    equipment: Text | UnsetType = UNSET
    start: Text | UnsetType = UNSET
    end: Text | UnsetType = UNSET
    reported_quantity: Text | int | float | UnsetType | None = UNSET
    frozen: bool | Text | UnsetType | None = UNSET


@router.get("/orders", Permission.READ)
async def list_sap_orders(call: Call, query: Search) -> Page[SapOrder]:
    """List SAP's production orders as the last sync found them. `q` is part of a number or material."""
    return await orders.list_orders(call.runtime, call.actor, query)


@router.get("/versions", Permission.READ)
async def list_versions(call: Call, query: Paging) -> Page[Version]:
    """List schedule versions, newest first."""
    return await schedules.list_versions(call.runtime, call.actor, query)


@router.get("/versions/{versionId}", Permission.READ)
async def get_version(call: Call, version_id: UUID) -> Version:
    """One schedule version."""
    return await schedules.get_version(call.runtime, call.actor, version_id)


@router.patch("/versions/{versionId}", Permission.PLAN)
async def change_version(call: Call, version_id: UUID, body: VersionChange) -> Version:
    """Archive a version, or make it active again."""
    return await schedules.set_status(call.runtime, call.actor, version_id, body.status)


@router.get("/versions/{versionId}/work-orders", Permission.READ)
async def list_work_orders(call: Call, version_id: UUID, query: Paging) -> Page[WorkOrderDetail]:
    """List a version's work orders, each with how it stands in SAP."""
    return await schedules.list_work_orders(call.runtime, call.actor, version_id, query)


@router.get("/work-orders/{workOrderId}", Permission.READ)
async def get_work_order(call: Call, work_order_id: RowId) -> WorkOrderDetail:
    """One work order, with how it stands in SAP."""
    return await schedules.get_work_order(call.runtime, call.actor, work_order_id)


@router.patch("/work-orders/{workOrderId}", Permission.PLAN)
async def change_work_order(call: Call, work_order_id: RowId, body: WorkOrderChange) -> WorkOrderDetail:
    """Change the fields given. One that is already posted is never sent again."""
    return await schedules.edit_work_order(call.runtime, call.actor, work_order_id, msgspec.to_builtins(body))
