"""Runs an approved sync, inbound or outbound."""

from app.sap import running
from app.sap.approvals import TASK_KIND
from jobs.kinds import TaskKind

SAP_EXECUTION = TaskKind(TASK_KIND, running.run, running.interrupted)
