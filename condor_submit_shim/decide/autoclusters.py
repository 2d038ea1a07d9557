"""Groups jobs that agree in all that the policy looks at, so that each group is decided once.

HTCondor calls such a group an autocluster. Deciding a job records which macros were read, and
other jobs with the same values for those share its JobEdits. So a statement's rows are not even
loaded unless a rule reads a queue variable.
"""

from __future__ import annotations

from ..base import limits
from ..base.errors import OverLimit, Unsure
from ..language.macro_set import JOB_COUNTERS, ROW_COUNTERS
from ..submission.job import ALL_NAMES, Job, JobId
from .plan import QueuePlan

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Hashable
    from typing import Any

    from ..language.description import Statement
    from ..submission.submission import Submission
    from .plan import JobEdits

_COUNTERS = ROW_COUNTERS | JOB_COUNTERS


class Autoclusters:
    """`match` finds a job's rules, and `apply` makes its edits from them.

    They are apart because 5,000 executables may each need matching, and yet all get the same edits.
    """

    def __init__(
        self, submission: Submission, match: Callable[[Job], Hashable], apply: Callable[[Job, Any], JobEdits]
    ) -> None:
        self._submission = submission
        self._match = match
        self._apply = apply
        self.reads: set[str] = set()  # by either of them
        self._applied: set[str] = set()  # by `apply`
        self._decided: dict[Hashable, JobEdits] = {}  # for statements whose jobs are all alike

    def decide_all(self) -> list[QueuePlan]:
        """A QueuePlan for each statement.

        The hand-over needs every job's own text for a key that any job changes. So statements that
        were taken for alike are decided again when a later one brings up a new key.
        """
        statements = self._submission.description.statements
        while True:
            queues = [self._queue(statements[0])]
            known = len(self._applied)
            queues += map(self._queue, statements[1:])
            if len(self._applied) == known:
                return queues

    def _queue(self, statement: Statement) -> QueuePlan:
        if not _varying(statement, self.reads):
            edits = self._decided.get(self._key(statement)) or self._first_job(statement)
            if not _varying(statement, self.reads):  # still
                self._decided[self._key(statement)] = edits
                return QueuePlan(statement.index, [] if edits.refuses and statement.is_empty() else [edits])
        try:
            while not (queue := self._row_by_row(statement)):
                pass
        except Unsure:  # the jobs cannot be told apart, so whatever reads a row will be unsure
            queue = QueuePlan(statement.index, [self._first_job(statement)])
        return queue

    def _first_job(self, statement: Statement) -> JobEdits:
        job = JobId(statement.index)
        return self._edits(job, self._match(Job(self._submission, job, self.reads)))

    def _edits(self, job: JobId, matched: Hashable) -> JobEdits:
        edits = self._apply(Job(self._submission, job, self._applied), matched)
        self.reads |= self._applied
        return edits

    def _key(self, statement: Statement) -> Hashable:
        """All that has been read of any job so far, as this statement has it."""
        macros, first = statement.macros, statement.first_in_cluster
        return (
            *map(macros.values.get, sorted(self.reads)),
            macros.unread_part,
            frozenset(macros.unknown),
            frozenset([*macros.values, *statement.queue.variables]) if ALL_NAMES in self.reads else None,
            None if first is statement else self._key(first),  # it lends its universe
        )

    def _row_by_row(self, statement: Statement) -> QueuePlan | None:
        """None if a row read a variable that earlier rows were not told apart by: then begin again."""
        read, applied = _varying(statement, self.reads), _varying(statement, self._applied)
        queue = QueuePlan(statement.index, [])
        if read & JOB_COUNTERS:
            queue.steps = statement.steps()
            if queue.steps * len(statement.rows()) > limits.NUMBERED_JOBS:
                raise OverLimit(f"a rule reads the numbers of more than {limits.NUMBERED_JOBS} jobs")
        queue.choices = [0] * (queue.steps * len(statement.rows()))
        to_match, to_apply = _values_of(statement, read), _values_of(statement, applied)
        by_values: dict[Hashable, int] = {}
        by_rules: dict[Hashable, int] = {}
        for nth, row in enumerate(statement.selected()):
            for step in range(queue.steps):
                if (values := to_match(row, step)) not in by_values:
                    job = JobId(statement.index, nth, step)
                    matched = self._match(Job(self._submission, job, self.reads))
                    by_values[values] = by_rules.setdefault((matched, to_apply(row, step)), len(by_rules))
                    if len(by_rules) > len(queue.edits):
                        queue.edits.append(self._edits(job, matched))
                    if (
                        _varying(statement, self.reads) != read
                        or _varying(statement, self._applied) != applied
                    ):
                        return None
                queue.choices[row * queue.steps + step] = by_values[values]
        return queue


def _varying(statement: Statement, names: set[str]) -> set[str]:
    """Those of `names` that differ from one job of the statement to the next."""
    return names.intersection((*statement.queue.variables, *_COUNTERS))


def _values_of(statement: Statement, names: set[str]) -> Callable[[int, int], Hashable]:
    """From a job's row and step, to all that `names` can show of it."""
    if not names.issubset(statement.queue.variables):
        return lambda row, step: (row, step)
    rows = statement.rows()
    columns = [column for column, name in enumerate(statement.queue.variables) if name in names]
    return lambda row, _: tuple([rows[row][column] for column in columns])
