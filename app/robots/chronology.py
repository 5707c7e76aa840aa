"""Which of a unit's dates must not come before which.

The stages are not one timeline: a robot may be sold before it is built, paid for after it is delivered,
and lent, repaired or recalled in any order. So each sequence stands by itself.
"""

from collections.abc import Mapping
from itertools import pairwise

from app.fields import Value

_TO_WAREHOUSE = (
    "orderDate",
    "confirmationDate",
    "productionDate",
    "factoryTestDate",
    "departureDate",
    "declarationDate",
    "clearanceDate",
    "receivedDate",
)
_TO_CUSTOMER = (
    *_TO_WAREHOUSE,
    "inspectionDate",
    "configurationDate",
    "stockDate",
    "dispatchDate",
    "deliveredDate",
)
SEQUENCES = (
    (
        *_TO_CUSTOMER,
        "acceptanceDate",
        "inServiceDate",
        "returnRequestDate",
        "returnReceivedDate",
        "refurbishmentDate",
        "scrapDate",
    ),
    (*_TO_CUSTOMER, "acceptanceDate", "warrantyEndDate"),
    (*_TO_WAREHOUSE, "loanDate", "loanDueDate"),
    (*_TO_WAREHOUSE, "loanDate", "scrapDate"),
    (*_TO_WAREHOUSE, "repairDate", "scrapDate"),
    (*_TO_WAREHOUSE, "recallDate"),
    ("orderDate", "promisedDate"),
    ("orderDate", "bookingDate", "departureDate", "expectedArrivalDate"),
    ("reservationDate", "contractDate", "invoiceDate"),
    ("reservationDate", "contractDate", "paymentDate"),
    ("reservationDate", "contractDate", "plannedDeliveryDate"),
    ("reservationDate", "dispatchDate", "deliveredDate", "acceptanceDate"),
)


def dates_too_early(values: Mapping[str, Value]) -> dict[str, str]:
    """For each field whose date is too early, the field that it should not come before."""
    found: dict[str, str] = {}
    for sequence in SEQUENCES:
        for earlier, later in pairwise(filter(values.get, sequence)):
            # ISO dates sort as text.
            if str(values[later]) < str(values[earlier]):
                found.setdefault(later, earlier)
    return found
