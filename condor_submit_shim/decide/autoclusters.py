"""Groups jobs that agree in all that the policy looks at, so that each group is decided once.

HTCondor calls such a group an autocluster. Deciding a job records which macros were read, and
other jobs with the same values for those share its JobEdits (memo.py). So a statement's rows are not even
loaded unless a rule reads a queue variable.
"""

from __future__ import annotations

from ..base.errors import Unsure
from ..submission.job import Job, JobId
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

    def decide_all(self) -> list[QueuePlan]:
        """A QueuePlan for each statement. If a later one adds to `kept`, earlier ones may have to split."""
        description, decide = self.submission.description, self._decide
        if len(description.statements) > 1:
            from .memo import Decisions, look_at_statements

            decide = Decisions(self, look_at_statements(self.submission)).of
        while True:
            queues = [self._queue(description.statements[0], decide)]
            known = self.kept & description.changing
            queues += [self._queue(statement, decide) for statement in description.statements[1:]]
            if self.kept & description.changing == known:
                return queues

    def match(self, job: Job) -> Hashable:
        try:
            return self._match(job)
        finally:
            self.reads |= job.reads

    def apply(self, job: Job, matched: Any) -> JobEdits:
        edits = self._apply(job, matched)
        self.kept |= edits.kept
        self.reads |= job.reads
        self.reads |= edits.kept
        return edits

    def _queue(self, statement: Statement, decide: Callable[[Job], JobEdits]) -> QueuePlan:
        first = Job(self.submission, JobId(statement.index), self.reads)
        if not statement.varying(self.reads):
            edits = decide(first)
            if not statement.varying(self.reads):  # still
                return QueuePlan(statement.index, [] if edits.refuses and statement.is_empty() else [edits])
        from .rows import sort_rows  # few policies read what differs from row to row

        try:
            return sort_rows(self, statement)
        except Unsure:  # the jobs cannot be told apart, so whatever reads a row will be unsure
            return QueuePlan(statement.index, [self._decide(first)])

    def _decide(self, job: Job) -> JobEdits:
        return self.apply(job, self.match(job))
