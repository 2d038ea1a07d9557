"""Sorts the jobs of one statement into autoclusters, where the policy reads what differs between them."""

from __future__ import annotations

from ..base import limits
from ..base.errors import OverLimit
from ..language.macro_set import JOB_COUNTERS
from ..submission.job import Job, JobId
from .memo import REMEMBERED, Decisions
from .plan import QueuePlan

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Hashable

    from ..language.description import Statement
    from .memo import Decider, Look


def sort_rows(decider: Decider, statement: Statement) -> QueuePlan:
    """Raises Unsure if the jobs cannot be told apart."""
    while not (queue := _Pass(decider, statement).run()):
        pass
    return queue


class _Pass:
    def __init__(self, decider: Decider, statement: Statement) -> None:
        self.decider = decider
        self.statement = statement
        self.selected = statement.selected()
        self.queue = QueuePlan(statement.index, [])
        self.kept = statement.varying(decider.kept)
        self.kept_values = self._look_at(self.kept)
        self.by_result: dict[Hashable, int] = {}

    def run(self) -> QueuePlan | None:
        """None if it turns out that jobs which were taken together must be told apart: then begin again."""
        decider, statement, queue = self.decider, self.statement, self.queue
        read = statement.varying(decider.reads)
        if by_step := bool(read & JOB_COUNTERS):
            queue.steps = statement.steps()
            if queue.steps * len(statement.rows()) > limits.NUMBERED_JOBS:
                raise OverLimit(f"a rule reads the numbers of more than {limits.NUMBERED_JOBS} jobs")
        queue.choices = [0] * (queue.steps * len(statement.rows()))
        decisions = Decisions(decider, self._look_at, self._apply)
        values_read, known = _values_of(statement, read), len(decider.reads) + len(decider.kept)
        by_values: dict[Hashable, int] = {}
        for nth, row in enumerate(self.selected):
            for step in range(queue.steps):
                choice = by_values.get(values := values_read(row, step))
                if choice is None:
                    job = Job(decider.submission, JobId(statement.index, nth, step), decider.reads)
                    choice = decisions.of(job)
                    if len(decider.reads) + len(decider.kept) > known or len(by_values) > 4 * REMEMBERED:
                        read, known = statement.varying(decider.reads), len(decider.reads) + len(decider.kept)
                        if (
                            statement.varying(decider.kept) != self.kept
                            or bool(read & JOB_COUNTERS) != by_step
                        ):
                            return None
                        values_read, by_values = _values_of(statement, read), {}
                        values = values_read(row, step)
                    by_values[values] = choice
                queue.choices[row * queue.steps + step] = choice
        return queue

    def _apply(self, job: Job, matched: Hashable) -> int:
        """The index of its edits. Jobs that end up with the same changes are one autocluster."""
        edits, known = self.decider.apply(job, matched), self.queue.edits
        choice = len(known)
        if self.decider.merges:
            choice = self.by_result.setdefault((matched, edits.effect(), self.kept_values(job)), choice)
        if choice == len(known):
            known.append(edits)
        else:
            known[choice].take_notes(edits)
        return choice

    def _look_at(self, names: set[str]) -> Look:
        if not (varying := self.statement.varying(names)):
            return lambda _: None
        values, selected = _values_of(self.statement, varying), self.selected
        return lambda job: values(selected[job.id.nth], job.id.step)


def _values_of(statement: Statement, names: set[str]) -> Callable[[int, int], Hashable]:
    """From a job's row and step, to all that `names` can show of it."""
    if not names.issubset(statement.queue.variables):
        return lambda row, step: (None, row, step)
    rows = statement.rows()
    columns = [column for column, name in enumerate(statement.queue.variables) if name in names]
    if len(columns) == len(statement.queue.variables):
        return lambda row, _: rows[row]
    return lambda row, _: tuple([rows[row][column] for column in columns])
