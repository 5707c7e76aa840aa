"""Our copy of SAP's production orders."""

from uuid import UUID

from app.core.actor import Actor
from app.core.paging import Page
from app.core.permissions import Permission
from app.core.runtime import Runtime
from app.sap.client import SapClient
from app.sap.keys import normal_number, normal_operation
from app.sap.listing import Search
from app.sap.wire import Operation, Order
from db.pool import Connection
from db.queries import sap_orders
from db.queries.executions import SyncSummary
from db.queries.organizations import lock_organization
from db.queries.sap_orders import SapOrder


async def list_orders(runtime: Runtime, actor: Actor, search: Search) -> Page[SapOrder]:
    actor.require(Permission.READ)
    async with runtime.connection() as db:
        found = await sap_orders.list_orders(
            db, actor.organization_id, search.text, search.limit, search.offset
        )
        return search.of(found, await sap_orders.count_orders(db, actor.organization_id, search.text))


async def fetch(client: SapClient) -> dict[str, SapOrder]:
    orders = (_ours(order, operations) for order, operations in await client.orders())
    return {order.order_no: order for order in orders}


async def replace(db: Connection, organization_id: UUID, fetched: dict[str, SapOrder]) -> SyncSummary:
    await lock_organization(db, organization_id)
    known = {order.order_no: order for order in await sap_orders.list_orders(db, organization_id)}
    written = [order for number, order in fetched.items() if known.get(number) != order]
    added, removed = fetched.keys() - known.keys(), known.keys() - fetched.keys()
    await sap_orders.store_orders(db, organization_id, written)
    await sap_orders.remove_orders(db, organization_id, list(removed))
    return SyncSummary(len(fetched), len(added), len(written) - len(added), len(removed))


def _ours(order: Order, operations: list[Operation]) -> SapOrder:
    return SapOrder(
        order_no=normal_number(order.number),
        material=order.material or "",
        plant=order.plant or "",
        quantity=order.quantity,
        unit=order.unit or "",
        released=order.released == "X",
        # Parallel sequences can repeat a number. The first is the standard sequence's, which we confirm.
        operations={normal_operation(step.number): step.work_center or "" for step in reversed(operations)},
    )
