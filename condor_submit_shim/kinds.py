"""Sorts a submission's jobs into kinds, so that the policy is applied once per kind.

Deciding a job records which macros were read. Jobs that agree on those get the same Draft, so
rows are not even loaded unless a rule reads a queue variable.
"""

from __future__ import annotations

from . import limits
from .errors import OverLimit, Unsure
from .submission.job import ALL_NAMES, Job
from .submission.scope import JOB_COUNTERS, ROW_COUNTERS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Hashable, Iterator

    from .draft import Draft
    from .submission.statement import Statement


class Batch:
    """The jobs of one statement.

    With several drafts, `kinds[row * steps + step]` is the index of a job's own; `steps` is 1
    where a row's jobs are alike.
    """

    __slots__ = ("drafts", "kinds", "statement", "steps")

    def __init__(self, statement: Statement, drafts: list[Draft]) -> None:
        self.statement = statement
        self.drafts = drafts
        self.kinds: list[int] = []
        self.steps = 1

    def draft_of(self, row: int, step: int) -> Draft:
        return self.drafts[self.kinds[row * self.steps + step % self.steps] if self.kinds else 0]


class Sorter:
    def __init__(self, decide: Callable[[Job], Draft]) -> None:
        self._decide = decide
        self._reads: set[str] = set()
        self._names: list[str] = []  # `_reads` as it was when the drafts below were made
        self._drafts: dict[Hashable, Draft] = {}

    def sort(self, statements: list[Statement]) -> list[Batch]:
        batches: dict[int, Batch] = {}
        pending = list(range(len(statements)))
        while pending:
            # Jobs that were taken for alike may differ in a macro that a later one brought up.
            stale: list[int] = []
            for index in pending:
                known = len(self._reads)
                batches[index] = self._batch(statements[index])
                if len(self._reads) > known:
                    stale = [done for done in batches if done != index]
            pending = stale
        return [batches[index] for index in range(len(statements))]

    def _batch(self, statement: Statement) -> Batch:
        if not self._varies(statement):
            draft = self._drafts.get(self._key(statement)) or self._first_draft(statement)
            if not self._varies(statement):
                empty = draft.refusals and statement.is_empty()
                return Batch(statement, [] if empty else [draft])
        try:
            while not (batch := self._by_row(statement)):
                pass
        except Unsure:  # the jobs cannot be told apart, so whatever reads a row will be unsure
            batch = Batch(statement, [self._decide(Job(statement, self._reads))])
        self._forget_if_outgrown()
        return batch

    def _first_draft(self, statement: Statement) -> Draft:
        draft = self._decide(Job(statement, self._reads))
        self._forget_if_outgrown()
        if not self._varies(statement):
            self._drafts[self._key(statement)] = draft
        return draft

    def _forget_if_outgrown(self) -> None:
        if len(self._names) < len(self._reads):
            self._names = list(self._reads)
            self._drafts.clear()

    def _varies(self, statement: Statement) -> bool:
        reads = self._reads
        return not (
            reads.isdisjoint(statement.queue.variables)
            and reads.isdisjoint(ROW_COUNTERS)
            and reads.isdisjoint(JOB_COUNTERS)
        )

    def _key(self, statement: Statement) -> Hashable:
        scope, leader = statement.scope, statement.leader
        return (
            *map(scope.values.get, self._names),
            scope.opaque,
            frozenset(scope.doubts),
            frozenset([*scope.values, *statement.queue.variables]) if ALL_NAMES in self._reads else None,
            None if leader is statement else self._key(leader),  # it lends its universe
        )

    def _by_row(self, statement: Statement) -> Batch | None:
        """None if a row turned out to need more than was looked at: then it all begins again."""
        variables = statement.queue.variables
        live = {*variables, *ROW_COUNTERS, *JOB_COUNTERS}
        read = live & self._reads
        batch = Batch(statement, [])
        if read & JOB_COUNTERS:
            batch.steps = statement.steps()
            if batch.steps * len(statement.rows()) > limits.NUMBERED_JOBS:
                raise OverLimit(f"a rule reads the numbers of more than {limits.NUMBERED_JOBS} jobs")
        batch.kinds = [0] * (batch.steps * len(statement.rows()))
        by_values: dict[Hashable, int] = {}
        for nth, step, slot, values in _jobs(statement, batch.steps, read):
            if values not in by_values:
                draft = self._decide(Job(statement, self._reads, nth, step))
                if live & self._reads != read:
                    return None
                by_values[values] = len(batch.drafts)
                batch.drafts.append(draft)
            batch.kinds[slot] = by_values[values]
        return batch


def _jobs(statement: Statement, steps: int, read: set[str]) -> Iterator[tuple[int, int, int, Hashable]]:
    """Each job's position, its slot in `kinds`, and what the policy can see of it."""
    rows = statement.rows()
    columns = [column for column, name in enumerate(statement.queue.variables) if name in read]
    numbered = not read.issubset(statement.queue.variables)
    for nth, row in enumerate(statement.selected()):
        for step in range(steps):
            slot = row * steps + step
            yield nth, step, slot, slot if numbered else tuple([rows[row][at] for at in columns])
