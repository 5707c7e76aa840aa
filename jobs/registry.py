"""Everything that a worker does."""

from jobs.kinds import Chore, TaskKind

KINDS: list[TaskKind] = []

CHORES: list[Chore] = []
