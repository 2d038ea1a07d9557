"""Groups jobs that agree in all that the policy looks at, so that each group is decided once.

HTCondor calls such a group an autocluster. Deciding a job records which macros were read, and other
jobs with the same texts for those share its JobEdits. So a statement's rows are not even loaded
unless a rule reads a queue variable.
"""

from __future__ import annotations

from ..base.errors import Unsure
from ..job.expansion import STATEMENT, JobId
from ..job.job import Job
from ..language.macro_set import JOB_COUNTERS
from .plan import QueuePlan

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Hashable

    from ..language.description import Statement
    from ..submission.submission import Submission
    from .plan import JobEdits

REMEMBERED = 4096  # different jobs; forgetting one costs only the time to decide it again


class Autoclusters:
    def __init__(self, submission: Submission, decide: Callable[[Job], JobEdits], reads: set[str]) -> None:
        """`decide` adds to `reads`, through the job that it is given."""
        self._submission = submission
        self._decide = decide
        self._reads = reads
        self._changing: list[str] = []  # those of them that may differ between statements
        self._known_reads = 0
        self._by_texts: dict[Hashable, JobEdits] = {}

    def decide_all(self) -> list[QueuePlan]:
        """A QueuePlan for each statement."""
        return list(map(self._queue, self._submission.description.statements))

    def _queue(self, statement: Statement) -> QueuePlan:
        if not statement.varying(self._reads):
            edits = self._of_statement(statement)
            if not statement.varying(self._reads):  # still
                return QueuePlan(statement.index, [] if edits.refuses and statement.is_empty() else [edits])
        try:
            while not (queue := self._of_rows(statement)):
                pass
            return queue
        except Unsure:  # the jobs cannot be told apart, so whatever reads a row will be unsure
            job = Job(self._submission, JobId(statement.index), self._reads)
            return QueuePlan(statement.index, [self._decide(job)])

    def _of_statement(self, statement: Statement) -> JobEdits:
        """For one whose jobs are all alike."""
        if edits := self._by_texts.get(key := self._texts_of(statement)):
            return edits
        edits = self._decide(Job(self._submission, JobId(statement.index), self._reads))
        if len(self._reads) > self._known_reads or len(self._by_texts) > REMEMBERED:
            self._known_reads, self._by_texts = len(self._reads), {}
            self._changing = list(self._reads & statement.description.changing)
            key = self._texts_of(statement)
        if not statement.varying(self._reads):
            self._by_texts[key] = edits
        return edits

    def _texts_of(self, statement: Statement) -> Hashable:
        if STATEMENT in self._reads:
            return statement.index
        return *map(statement.macros.values.get, self._changing), *statement.queue.variables

    def _of_rows(self, statement: Statement) -> QueuePlan | None:
        """None if it turns out that the jobs of one row must be told apart: then begin again."""
        reads, queue = self._reads, QueuePlan(statement.index, [])
        if by_step := bool(statement.varying(reads) & JOB_COUNTERS):
            queue.steps = statement.steps()
        queue.choices = [0] * (queue.steps * len(statement.rows()))
        texts_of, known_reads = _texts_read(statement, reads), len(reads)
        by_texts: dict[Hashable, int] = {}
        choices: dict[JobEdits, int] = {}
        for nth, row in enumerate(statement.selected()):
            for step in range(queue.steps):
                if (choice := by_texts.get(texts := texts_of(row, step))) is None:
                    edits = self._decide(Job(self._submission, JobId(statement.index, nth, step), reads))
                    if len(reads) > known_reads or len(by_texts) > REMEMBERED:
                        if bool(statement.varying(reads) & JOB_COUNTERS) != by_step:
                            return None
                        texts_of, known_reads, by_texts = _texts_read(statement, reads), len(reads), {}
                        texts = texts_of(row, step)
                    choice = by_texts[texts] = choices.setdefault(edits, len(choices))
                queue.choices[row * queue.steps + step] = choice
        queue.edits = list(choices)
        return queue


def _texts_read(statement: Statement, reads: set[str]) -> Callable[[int, int], Hashable]:
    """From a job's row and step, to all that `reads` can show of it."""
    names, variables = statement.varying(reads), statement.queue.variables
    if not names.issubset(variables):
        return lambda row, step: (row, step)
    rows, columns = statement.rows(), [column for column, name in enumerate(variables) if name in names]
    if len(columns) == len(variables):
        return lambda row, _: rows[row]
    return lambda row, _: tuple([rows[row][column] for column in columns])
