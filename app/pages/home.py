"""The home page: what waits for this user."""

from collections.abc import Awaitable, Callable

from app.core.permissions import Permission
from app.http.call import Call
from app.pages import approvals, sap
from app.pages.routing import PageRouter, View

router = PageRouter()

# Each gives one card, or None when nothing of its kind waits.
INBOXES: list[Callable[[Call], Awaitable[View | None]]] = [
    approvals.waiting_approvals,
    sap.unknown_receipts,
]


@router.get("/", Permission.READ)
async def home(call: Call) -> View:
    cards = [await inbox(call) for inbox in INBOXES]
    return View("home.html", cards=[card for card in cards if card])
