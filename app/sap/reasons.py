"""Refusals that are kept, not raised."""

from app.core.errors import Refusal
from db.queries.receipts import Reason


def reason(refusal: Refusal) -> Reason:
    return Reason(refusal.code, refusal.params)
