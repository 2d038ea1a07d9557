"""Groups jobs that agree in all that the policy looks at, so that each group is decided once.

HTCondor calls such a group an autocluster. Deciding a job records which macros were read, and
other jobs with the same values for those share its JobEdits. So a statement's rows are not even
loaded unless a rule reads a queue variable.
"""

from __future__ import annotations

from ..base.errors import Unsure
from ..submission.job import ALL_NAMES, Job, JobId
from .plan import QueuePlan

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Hashable
    from typing import Any

    from ..language.description import Statement
    from ..submission.submission import Submission
    from .plan import JobEdits


class Autoclusters:
    """`match` finds a job's rules, and `apply` makes its edits from them.

    They are apart because 5,000 executables may each need matching, and yet all get the same edits.
    With `merges`, rows whose edits come out the same are one autocluster too.
    """

    def __init__(
        self,
        submission: Submission,
        match: Callable[[Job], Hashable],
        apply: Callable[[Job, Any], JobEdits],
        merges: bool = True,
    ) -> None:
        self.submission = submission
        self.merges = merges
        self.reads: set[str] = set()
        self.kept: set[str] = set()  # the hand-over needs each job's own text for these
        self._match = match
        self._apply = apply
        self._decided: dict[Hashable, JobEdits] = {}  # for statements whose jobs are all alike

    def decide_all(self) -> list[QueuePlan]:
        """A QueuePlan for each statement. If a later one adds to `kept`, earlier ones may have to split."""
        statements = self.submission.description.statements
        while True:
            queues = [self._queue(statements[0])]
            known = len(self.kept)
            queues += map(self._queue, statements[1:])
            if len(self.kept) == known:
                return queues

    def match(self, job: Job) -> Hashable:
        return self._match(job)

    def apply(self, job: Job, matched: Any) -> JobEdits:
        edits = self._apply(job, matched)
        self.kept |= edits.kept
        self.reads |= job.reads | edits.kept
        return edits

    def _queue(self, statement: Statement) -> QueuePlan:
        if not statement.varying(self.reads):
            edits = self._decided.get(self._key(statement)) or self._first_job(statement)
            if not statement.varying(self.reads):  # still
                self._decided[self._key(statement)] = edits
                return QueuePlan(statement.index, [] if edits.refuses and statement.is_empty() else [edits])
        from .rows import sort_rows  # few policies read what differs from row to row

        try:
            return sort_rows(self, statement)
        except Unsure:  # the jobs cannot be told apart, so whatever reads a row will be unsure
            return QueuePlan(statement.index, [self._first_job(statement)])

    def _first_job(self, statement: Statement) -> JobEdits:
        job = JobId(statement.index)
        return self.apply(Job(self.submission, job), self.match(Job(self.submission, job, self.reads)))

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
