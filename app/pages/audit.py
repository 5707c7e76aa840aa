"""The audit log."""

from uuid import UUID

from app.core.i18n import translate
from app.core.permissions import Permission
from app.http.call import Call
from app.identity import users
from app.importers.registry import IMPORTERS
from app.ledger import trail
from app.ledger.trail import EventFilter
from app.pages.routing import PageRouter, View
from db.queries.ledger import AuditEvent

router = PageRouter()

# The recorded value that people know a thing by.
NAMED_BY = {
    "PROJECT": "code",
    "CONTRACT": "contractNo",
    "DELIVERY_BATCH": "batchCode",
    "LICENSE_SN": "snCode",
    "SAP_RECEIPT": "workOrderNo",
    "WORK_ORDER": "workOrderNo",
}
SHORT_ID = 8


@router.get("/admin/audit", Permission.ADMINISTER)
async def list_events(call: Call, query: EventFilter) -> View:
    listing = await trail.search(call.runtime, call.actor, query)
    user_ids = {UUID(event.entity_id) for event in listing.items if event.entity_type == "USER"}
    user_names = await users.names_of(call.runtime, call.actor, user_ids)
    return View(
        "admin/audit.html",
        listing=listing,
        query=query,
        names={event.id: user_names.get(event.entity_id) or _name_in(event) for event in listing.items},
        record_kinds={
            each.batch_type: (translate(each.title, call.locale), None) for each in IMPORTERS.values()
        },
    )


def _name_in(event: AuditEvent) -> str | None:
    if event.entity_id == "all" or event.entity_type == "SETTINGS":
        return None
    values = (event.context or {}) | (event.old_value or {}) | (event.new_value or {})
    name = values.get("key") or values.get(NAMED_BY.get(event.entity_type))
    return str(name or f"#{event.entity_id if event.entity_id.isdigit() else event.entity_id[:SHORT_ID]}")
