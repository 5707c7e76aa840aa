"""Which status may follow which."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Generic, TypeVar

from app.core.errors import Fault, Refusal
from app.core.i18n import N_
from db.queries.contracts import ContractStatus
from db.queries.deliveries import DeliveryStatus
from db.queries.serials import SerialStatus

Status = TypeVar("Status", bound=str)

ILLEGAL_MOVE = N_("The status cannot go from {from} to {to}.")


@dataclass(frozen=True)
class Machine(Generic[Status]):
    illegal: Fault
    moves: Mapping[Status, tuple[Status, ...]]

    def sources(self, target: Status) -> list[Status]:
        return [status for status, targets in self.moves.items() if target in targets]

    def refusal(self, status: Status, target: Status) -> Refusal:
        return self.illegal(field="status", to=target, nextStatuses=self.moves[status], **{"from": status})


CONTRACT = Machine[ContractStatus](
    Fault("CONTRACT_ILLEGAL_STATUS", ILLEGAL_MOVE, 409),
    {"ACTIVE": ("CLOSED", "CANCELLED"), "CLOSED": (), "CANCELLED": ()},
)
DELIVERY = Machine[DeliveryStatus](
    Fault("DELIVERY_BATCH_ILLEGAL_STATUS", ILLEGAL_MOVE, 409),
    {"PENDING": ("DELIVERED", "CANCELLED"), "DELIVERED": (), "CANCELLED": ()},
)
SERIAL = Machine[SerialStatus](
    Fault("LICENSE_SN_ILLEGAL_STATUS", ILLEGAL_MOVE, 409),
    {
        "REGISTERED": ("ISSUED", "REVOKED"),
        "ISSUED": ("ACTIVATED", "REVOKED"),
        "ACTIVATED": ("SUSPENDED", "REVOKED"),
        "SUSPENDED": ("ACTIVATED", "REVOKED"),
        "REVOKED": (),
    },
)
# The customer holds a serial in any of these, so it counts against what was delivered.
ISSUED = frozenset({"ISSUED", "ACTIVATED", "SUSPENDED"})
