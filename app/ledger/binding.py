"""What may be tied to what. These rules are pure: requests and imports both go through them."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import TypeVar

from msgspec.structs import replace

from app.core.errors import Fault
from app.core.i18n import N_
from app.ledger.book import Book
from app.ledger.states import ISSUED, SERIAL
from db.queries import contracts, organizations, projects
from db.queries.contracts import ContractLine
from db.queries.organizations import Organization
from db.queries.projects import Project
from db.queries.serials import SerialValues

Values = TypeVar("Values", bound=SerialValues)

NO_PROJECT = Fault("PROJECT_NOT_FOUND", N_("There is no such project."))
NO_CONTRACT = Fault("CONTRACT_NOT_FOUND", N_("There is no such contract."))
NO_CONTRACT_LINE = Fault("CONTRACT_LINE_NOT_FOUND", N_("There is no such contract line."))
OTHER_PROJECT = Fault(
    "CONTRACT_PROJECT_MISMATCH", N_("The contract {contractNo} belongs to another project.")
)
NOT_ACTIVE = Fault(
    "CONTRACT_NOT_ACTIVE",
    N_("The contract {contractNo} is closed or cancelled, so it takes no new deliveries or serials."),
)
ORPHAN_REFUSED = Fault("LICENSE_SN_ORPHAN", N_("A serial needs a project or a contract line."))
ORPHAN_WARNING = Fault(
    ORPHAN_REFUSED.code, N_("This serial has no project or contract line yet."), reason="allowed"
)
REVOKED = Fault(SERIAL.illegal.code, N_("A revoked serial cannot be changed."), 409, "revoked")
LINE_GATE = Fault(
    "DELIVERY_GATE_BLOCKED",
    N_(
        "Line {lineNo} of {contractNo} has {delivered} delivered and {issued} issued. "
        "The delivery gate allows no more serials to be issued than were delivered."
    ),
    409,
    "line",
)
PROJECT_GATE = Fault(
    LINE_GATE.code,
    N_("The project {projectCode} has no delivered batch, so the delivery gate lets no serial be issued."),
    409,
    "project",
)
ORPHAN_GATE = Fault(
    LINE_GATE.code,
    N_("The delivery gate lets no serial be issued without a project or a contract line."),
    409,
    "orphan",
)


def check_line(
    line: ContractLine, project_id: int | None, is_new: bool, field: str = "contractLineId"
) -> None:
    if project_id not in (None, line.project_id):
        raise OTHER_PROJECT(field=field, contractNo=line.contract_no)
    if is_new and line.contract_status != "ACTIVE":
        raise NOT_ACTIVE(field=field, contractNo=line.contract_no)


@dataclass
class SerialRules:
    """The part of the ledger that some serials are about to be bound to."""

    settings: Organization
    projects: Mapping[int, Project]
    lines: Mapping[int, ContractLine]
    _gained: Counter[int | None] = field(default_factory=Counter)

    @classmethod
    async def load(
        cls, book: Book, project_ids: Iterable[int | None], line_ids: Iterable[int | None]
    ) -> "SerialRules":
        lines = await book.many(contracts.get_lines, [*set(filter(None, line_ids))])
        wanted = {*filter(None, project_ids), *(line.project_id for line in lines)}
        return cls(
            await organizations.get_organization(book.db, book.organization_id),
            {project.id: project for project in await book.many(projects.get_projects, [*wanted])},
            {line.id: line for line in lines},
        )

    def bind(self, serial: Values, project_id: int | None, line_id: int | None) -> Values:
        """The serial as it would be with this binding. A line brings its project."""
        if project_id is not None and project_id not in self.projects:
            raise NO_PROJECT(field="projectId")
        line = None
        if line_id is not None:
            if (line := self.lines.get(line_id)) is None:
                raise NO_CONTRACT_LINE(field="contractLineId")
            check_line(line, project_id, is_new=line_id != serial.contract_line_id)
            project_id = line.project_id
        if project_id is None and self.settings.orphan_serials == "reject":
            raise ORPHAN_REFUSED(field="projectId")
        return replace(
            serial,
            project_id=project_id,
            project_code=self.projects[project_id].code if project_id else None,
            contract_line_id=line_id,
            contract_no=line.contract_no if line else None,
            contract_line_no=line.line_no if line else None,
        )

    def revise(
        self, serial: Values, project_id: int | None, line_id: int | None, remark: str | None
    ) -> Values:
        revised = replace(self.bind(serial, project_id, line_id), activation_remark=remark)
        if serial.status == "REVOKED" and revised != serial:
            raise REVOKED(field="status")
        return revised

    def release(self, before: SerialValues, after: SerialValues) -> None:
        """Frees the place that a serial leaves. Call it for all before `admit`, so that two can swap."""
        if _place(before) not in (None, _place(after)):
            self._gained[before.contract_line_id] -= 1

    def admit(self, before: SerialValues, after: SerialValues) -> None:
        """The delivery gate: asked of a serial that is issued, or bound elsewhere once issued."""
        if not self.settings.delivery_gate or _place(after) in (None, _place(before)):
            return
        if after.contract_line_id is not None:
            self._take_place(self.lines[after.contract_line_id])
        elif after.project_id is None:
            raise ORPHAN_GATE(field="projectId")
        elif not self.projects[after.project_id].has_delivery:
            raise PROJECT_GATE(field="projectId", projectCode=after.project_code)

    def _take_place(self, line: ContractLine) -> None:
        if line.issued + self._gained[line.id] + 1 > line.delivered:
            counts = {"delivered": line.delivered, "issued": line.issued}
            raise LINE_GATE(
                field="contractLineId", contractNo=line.contract_no, lineNo=line.line_no, **counts
            )
        self._gained[line.id] += 1


def _place(serial: SerialValues) -> tuple[int | None, int | None] | None:
    return (serial.project_id, serial.contract_line_id) if serial.status in ISSUED else None
