"""Everything that a worker does."""

from jobs.kinds import Chore, TaskKind
from jobs.sap_execution import SAP_EXECUTION
from jobs.sap_lookup import SAP_LOOKUP

KINDS: list[TaskKind] = [
    SAP_EXECUTION,
]

CHORES: list[Chore] = [
    SAP_LOOKUP,
]
