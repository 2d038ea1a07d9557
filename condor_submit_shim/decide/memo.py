"""Spares a job the work that has been done for one like it."""

from __future__ import annotations

from ..base.errors import Unreadable, Unsure
from ..submission.job import ALL_NAMES, Job

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Hashable
    from typing import Any, Protocol

    from ..language.description import Statement
    from ..submission.job import Question
    from ..submission.submission import Submission
    from .plan import JobEdits

    Look = Callable[[Job], Hashable]  # all that some macros show of a job

    class Decider(Protocol):
        submission: Submission
        reads: set[str]
        kept: set[str]
        merges: bool

        def match(self, job: Job) -> Hashable: ...
        def apply(self, job: Job, matched: Any) -> JobEdits: ...


REMEMBERED = 1024  # different jobs; forgetting one costs only the time to decide it again


class Memo:
    """The results of some work on jobs, by the macros that it has read and the answers that it has got."""

    def __init__(
        self, work: Callable[[Job], Any], look_at: Callable[[set[str]], Look], forgets: bool
    ) -> None:
        self._work = work
        self._look_at = look_at
        self._forgets = forgets
        self._forget()

    def result(self, job: Job, also: set[str] | None = None) -> Any:
        """`also` has macros that tell jobs apart even if the work does not read them."""
        if also and not also <= self._names:
            self._learn(also, set())
        key = self._key(job)
        if key in self._results:
            return self._results[key]
        watched = Job(job.submission, job.id)
        questions = watched.questions = set()
        result = self._work(watched)
        if is_full := self._forgets and len(self._results) >= REMEMBERED:
            self._forget()  # what it has read too, as the work may read less by now
        if is_full or not (watched.reads <= self._names and questions.issubset(self._questions)):
            self._learn(watched.reads.union(also or ()), questions)
            key = self._key(job)
        self._results[key] = result
        return result

    def _forget(self) -> None:
        self._names: set[str] = set()
        self._questions: list[Question] = []
        self._results: dict[Hashable, Any] = {}
        self._look = self._look_at(self._names)

    def _learn(self, names: set[str], questions: set[Question]) -> None:
        self._names |= names
        self._questions += questions.difference(self._questions)
        self._look = self._look_at(self._names)
        self._results.clear()

    def _key(self, job: Job) -> Hashable:
        key = [self._look(job)]
        for question, arguments in self._questions:
            try:
                key.append(question(job, *arguments))
            except (Unreadable, Unsure) as reason:
                key.append(repr(reason))
        return tuple(key)


class Decisions:
    """Matching and applying, each with its memo: 5,000 executables may all get the same edits."""

    def __init__(
        self,
        decider: Decider,
        look_at: Callable[[set[str]], Look],
        apply: Callable[[Job, Hashable], Any] | None = None,
    ) -> None:
        self._decider = decider
        self._look_at = look_at
        self._apply = apply or decider.apply
        self._matched = Memo(decider.match, look_at, decider.merges)
        self._applied: dict[Hashable, Memo] = {}

    def of(self, job: Job) -> Any:
        matched = self._matched.result(job)
        if not (memo := self._applied.get(matched)):
            memo = Memo(lambda it: self._apply(it, matched), self._look_at, self._decider.merges)
            self._applied[matched] = memo
        return memo.result(job, self._decider.kept)


def look_at_statements(submission: Submission) -> Callable[[set[str]], Look]:
    """For statements whose jobs are all alike."""

    def look_at(names: set[str]) -> Look:
        changing = sorted(names & submission.description.changing)

        def values(statement: Statement) -> Hashable:
            if statement.varying(names):
                return statement.index
            macros, variables = statement.macros, statement.queue.variables
            return (
                tuple(map(macros.values.get, changing)),
                macros.unread_part,
                tuple(macros.unknown),
                ALL_NAMES in names and frozenset([*macros.values, *variables]),
            )

        def look(job: Job) -> Hashable:
            statement, first = job.statement, job.statement.first_in_cluster  # it lends its universe
            if first is statement:
                return values(statement)
            if first not in firsts:
                firsts[first] = values(first)
            return values(statement), firsts[first]

        firsts: dict[Statement, Hashable] = {}
        return look

    return look_at
