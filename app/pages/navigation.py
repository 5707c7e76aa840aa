"""The side bar. A user sees the entries that their roles allow."""

from dataclasses import dataclass

from app.core.actor import Actor
from app.core.i18n import N_
from app.core.permissions import Permission


@dataclass(frozen=True)
class Entry:
    label: str
    path: str
    icon: str
    permission: Permission = Permission.READ
    # Other paths that count as this entry's.
    covers: tuple[str, ...] = ()


SECTIONS = {
    "": [Entry(N_("Home"), "/", "home")],
    N_("Imports"): [
        Entry(N_("New import"), "/robot-manager/import", "upload"),
        Entry(N_("Import history"), "/robot-manager/import/batches", "clock", Permission.IMPORT),
    ],
    N_("Records"): [
        Entry(N_("Purchase orders"), "/records/purchase-order", "cart"),
        Entry(N_("Robot units"), "/records/robot-unit", "robot"),
        Entry(N_("Service tickets"), "/records/service-ticket", "ticket"),
        Entry(N_("Master data"), "/records/master-supplier", "database", covers=("/records/master-",)),
    ],
    N_("Ledger"): [
        Entry(N_("Projects"), "/projects", "folder"),
        Entry(N_("Contracts"), "/contracts", "file"),
        Entry(N_("Deliveries"), "/deliveries", "truck"),
        Entry(N_("Licence serials"), "/licenses/sn", "key", covers=("/records/license-sn",)),
    ],
    "SAP": [
        Entry(N_("Sync"), "/sap", "sync", covers=("/records/work-order",)),
        Entry(N_("Approvals"), "/approvals", "check-circle"),
        Entry(N_("Receipts"), "/sap/receipts", "receipt"),
    ],
    N_("Administration"): [
        Entry(N_("Users"), "/admin/users", "user", Permission.ADMINISTER),
        Entry(N_("Settings"), "/admin/settings", "sliders", Permission.ADMINISTER),
        Entry(N_("Audit log"), "/admin/audit", "list", Permission.ADMINISTER),
    ],
}


def sections_for(actor: Actor) -> dict[str, list[Entry]]:
    allowed = {
        title: [entry for entry in entries if actor.may(entry.permission)]
        for title, entries in SECTIONS.items()
    }
    return {title: entries for title, entries in allowed.items() if entries}


def current_entry(path: str) -> Entry | None:
    """The one with the longest path that this one starts with."""
    matching = {
        prefix: entry
        for entries in SECTIONS.values()
        for entry in entries
        for prefix in (entry.path, *entry.covers)
        if (path == "/" if prefix == "/" else path.startswith(prefix))
    }
    return matching[max(matching, key=len)] if matching else None
