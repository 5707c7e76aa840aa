"""Asks SAP after the receipts whose outcome is unknown."""

from app.sap.receipts import look_up_due
from jobs.kinds import Chore

SAP_LOOKUP = Chore("sap-lookup", look_up_due, lambda settings: settings.stale_seconds / 2)
