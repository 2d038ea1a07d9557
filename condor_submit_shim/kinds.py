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
    from collections.abc import Callable, Hashable

    from .draft import Draft
    from .policy.model import Rule
    from .submission.statement import Statement

    Verdict = tuple[tuple[Rule, str], ...]  # the rules that match, and those in doubt with the reason

_COUNTERS = ROW_COUNTERS | JOB_COUNTERS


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
    """`match` finds a job's rules, and `apply` makes a Draft of them."""

    def __init__(self, match: Callable[[Job], Verdict], apply: Callable[[Job, Verdict], Draft]) -> None:
        self._match = match
        self._apply = apply
        self._reads: set[str] = set()
        self._applied: set[str] = set()  # the part of `_reads` that `apply` has read
        self._names: list[str] = []  # `_reads` as it was when the drafts below were made
        self._drafts: dict[Hashable, Draft] = {}

    def sort(self, statements: list[Statement]) -> list[Batch]:
        batches: dict[int, Batch] = {}
        pending = list(range(len(statements)))
        while pending:
            # Jobs that were taken for alike may differ in a macro that a later one brought up.
            stale: list[int] = []
            for index in pending:
                known = len(self._reads), len(self._applied)
                batches[index] = self._batch(statements[index])
                if (len(self._reads), len(self._applied)) != known:
                    stale = [done for done in batches if done != index]
            pending = stale
        return [batches[index] for index in range(len(statements))]

    def _batch(self, statement: Statement) -> Batch:
        if not _live(statement, self._reads):
            draft = self._drafts.get(self._key(statement))
            if not draft:
                first = self._first_draft(statement)
                if not _live(statement, self._reads):
                    draft = self._drafts[self._key(statement)] = first
            if draft:
                return Batch(statement, [] if draft.refusals and statement.is_empty() else [draft])
        try:
            while not (batch := self._by_row(statement)):
                pass
        except Unsure:  # the jobs cannot be told apart, so whatever reads a row will be unsure
            batch = Batch(statement, [self._first_draft(statement)])
        return batch

    def _first_draft(self, statement: Statement) -> Draft:
        return self._draft(statement, 0, 0, self._match(Job(statement, self._reads)))

    def _draft(self, statement: Statement, nth: int, step: int, verdict: Verdict) -> Draft:
        draft = self._apply(Job(statement, self._applied, nth, step), verdict)
        self._reads |= self._applied
        return draft

    def _key(self, statement: Statement) -> Hashable:
        if len(self._names) < len(self._reads):
            self._names = list(self._reads)
            self._drafts.clear()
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
        read, applied = _live(statement, self._reads), _live(statement, self._applied)
        batch = Batch(statement, [])
        if read & JOB_COUNTERS:
            batch.steps = statement.steps()
            if batch.steps * len(statement.rows()) > limits.NUMBERED_JOBS:
                raise OverLimit(f"a rule reads the numbers of more than {limits.NUMBERED_JOBS} jobs")
        batch.kinds = [0] * (batch.steps * len(statement.rows()))
        to_match, to_apply = _view(statement, read), _view(statement, applied)
        seen: dict[Hashable, int] = {}
        kinds: dict[Hashable, int] = {}
        for nth, row in enumerate(statement.selected()):
            for step in range(batch.steps):
                if (values := to_match(row, step)) not in seen:
                    verdict = self._match(Job(statement, self._reads, nth, step))
                    seen[values] = kinds.setdefault((verdict, to_apply(row, step)), len(kinds))
                    if len(kinds) > len(batch.drafts):
                        batch.drafts.append(self._draft(statement, nth, step, verdict))
                    if (_live(statement, self._reads), _live(statement, self._applied)) != (read, applied):
                        return None
                batch.kinds[row * batch.steps + step] = seen[values]
        return batch


def _live(statement: Statement, names: set[str]) -> set[str]:
    """Those of `names` that differ from one job of the statement to the next."""
    return names.intersection((*statement.queue.variables, *_COUNTERS))


def _view(statement: Statement, names: set[str]) -> Callable[[int, int], Hashable]:
    """From a job's row and step, to all that `names` can show of it."""
    if not names.issubset(statement.queue.variables):
        return lambda row, step: (row, step)
    rows = statement.rows()
    columns = [column for column, name in enumerate(statement.queue.variables) if name in names]
    return lambda row, _: tuple([rows[row][column] for column in columns])
