"""Sorts the jobs of one statement into autoclusters, where the policy reads what differs between them."""

from __future__ import annotations

from ..base import limits
from ..base.errors import OverLimit
from ..language.macro_set import JOB_COUNTERS
from ..submission.job import Job, JobId
from .plan import QueuePlan

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Hashable
    from typing import Any, Protocol

    from ..language.description import Statement
    from ..submission.submission import Submission
    from .plan import JobEdits

    class Decider(Protocol):
        submission: Submission
        reads: set[str]
        kept: set[str]
        merges: bool

        def match(self, job: Job) -> Hashable: ...
        def apply(self, job: Job, matched: Any) -> JobEdits: ...


_REMEMBERED = 4096  # distinct rows; forgetting one costs only the time to decide it again


def sort_rows(decider: Decider, statement: Statement) -> QueuePlan:
    """Raises Unsure if the jobs cannot be told apart."""
    while not (queue := _Pass(decider, statement).run()):
        pass
    return queue


class _Pass:
    def __init__(self, decider: Decider, statement: Statement) -> None:
        self.decider = decider
        self.statement = statement
        self.queue = QueuePlan(statement.index, [])
        self.kept = statement.varying(decider.kept)
        self.kept_values = _values_of(statement, self.kept)
        self.applied: dict[Hashable, set[str]] = {}  # for each set of rules, the variables that it has read
        self.by_applied: dict[Hashable, int] = {}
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
        values_read, known = _values_of(statement, read), len(decider.reads)
        by_values: dict[Hashable, int] = {}
        for nth, row in enumerate(statement.selected()):
            for step in range(queue.steps):
                choice = by_values.get(values_read(row, step))
                if choice is None:
                    choice = self._decide(JobId(statement.index, nth, step), row)
                    if statement.varying(decider.kept) != self.kept:
                        return None
                    if len(decider.reads) > known or len(by_values) > _REMEMBERED:
                        read, known = statement.varying(decider.reads), len(decider.reads)
                        if bool(read & JOB_COUNTERS) != by_step:
                            return None
                        values_read, by_values = _values_of(statement, read), {}
                    by_values[values_read(row, step)] = choice
                queue.choices[row * queue.steps + step] = choice
        return queue

    def _decide(self, job: JobId, row: int) -> int:
        """The index of the job's edits. They are made only if no job that applying reads alike has been."""
        decider, statement = self.decider, self.statement
        matched = decider.match(Job(decider.submission, job, decider.reads))
        applied = self.applied.setdefault(matched, set(self.kept))
        choice = self.by_applied.get((matched, _values_of(statement, applied)(row, job.step)))
        if choice is None:
            reads: set[str] = set()
            edits = decider.apply(Job(decider.submission, job, reads), matched)
            applied |= statement.varying(reads)
            choice = self._merge(edits, (matched, edits.effect(), self.kept_values(row, job.step)))
            if len(self.by_applied) > _REMEMBERED and decider.merges:
                self.by_applied.clear()
            self.by_applied[matched, _values_of(statement, applied)(row, job.step)] = choice
        return choice

    def _merge(self, edits: JobEdits, result: Hashable) -> int:
        """Jobs that were read differently, and end up with the same changes, are one autocluster."""
        known = self.queue.edits
        choice = self.by_result.setdefault(result, len(known)) if self.decider.merges else len(known)
        if choice == len(known):
            known.append(edits)
        else:
            known[choice].take_notes(edits)
        return choice


def _values_of(statement: Statement, names: set[str]) -> Callable[[int, int], Hashable]:
    """From a job's row and step, to all that `names` can show of it."""
    if not names.issubset(statement.queue.variables):
        return lambda row, step: (None, row, step)
    rows = statement.rows()
    columns = [column for column, name in enumerate(statement.queue.variables) if name in names]
    return lambda row, _: tuple([rows[row][column] for column in columns])
