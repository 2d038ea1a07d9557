"""Sorts a submission's jobs into kinds, which set the same attributes and inherit alike.

isolation.py asks the real binary about one job of each kind, so its cost does not grow with the rows.
"""

from __future__ import annotations

from collections.abc import Hashable, Iterator

from ..base import limits, reasons
from ..base.errors import Unsure
from ..decide.autoclusters import Autoclusters
from ..decide.plan import JobEdits, Plan, QueuePlan
from ..job.changes import Change
from ..job.job import Job
from ..job.universe import universe_of
from ..language.commands import canonical, command_for, is_attribute
from ..submission.submission import Submission
from .asking import commands_of, macros_of, text_of
from .leaks import shape

Attributes = dict[str, str]  # an ad's expressions, by name in lower case
_DISTINCT = 6  # so many texts of one command each make a kind; further ones count by their shape


class Kind(JobEdits):
    """Its first job stands for all."""

    def __init__(self, job: Job, changes: dict[str, Change]) -> None:
        super().__init__(changes)
        job = Job(job.submission, job.expansion.id)  # which does not record its reads
        self.own, self.edited = commands_of(job), commands_of(job.edited(changes))
        self.universe = universe_of(job)
        self.intended: Attributes = {}  # the ad that it should have
        self.inherited: Attributes = {}  # what of that it has from another job, with or without us


class Kinds:
    def __init__(self, plan: Plan, submission: Submission, touched: set[str]) -> None:
        """Only the changes to the keys in `touched` count. Raises Unsure."""
        self.plan = plan
        self.submission = submission
        self.touched = touched
        self.reads = set(plan.reads)  # the macros that tell the kinds apart
        description = submission.description
        differing = {name for name, _ in description.references()} | description.changing
        # A command that has a say only in attributes which we leave alone need not tell jobs apart.
        relevant = macros_of(submission, attributes_of(touched, submission))
        self._keys = list(dict.fromkeys(canonical(name) for name in relevant if name in differing))
        self._distinct: dict[str, set[str]] = {}
        self._known: dict[Hashable, Kind] = {}
        self.queues = Autoclusters(submission, self._sort, self.reads).decide_all()
        self.order = list(self._in_order())  # each with the number of its cluster

    def changes_of(self, job: Job) -> dict[str, Change]:
        edits = edits_of(job, self.plan.queues)
        return (
            {name: change for name, change in edits.changes.items() if name in self.touched} if edits else {}
        )

    def _sort(self, job: Job) -> Kind:
        changes = self.changes_of(job)
        texts = [(key, text_of(job, key)) for key in self._keys if job.spelling(key)]
        texts += [(f"new {name}", change.value) for name, change in changes.items()]
        key = universe_of(job), *((name, self._counted(name, text)) for name, text in texts)
        if key not in self._known:
            if len(self._known) >= limits.DRY_RUN_JOBS:
                raise Unsure(reasons.TOO_MANY_KINDS, limit=limits.DRY_RUN_JOBS)
            self._known[key] = Kind(job, changes)
        return self._known[key]

    def _counted(self, name: str, text: str) -> Hashable:
        if len(distinct := self._distinct.setdefault(name, set())) < _DISTINCT:
            distinct.add(text)
        return text if text in distinct else shape(text)

    def _in_order(self) -> Iterator[tuple[int, Kind]]:
        """Clusters and their kinds of job, as in the submission, without repeating what inherits alike."""
        statements = self.submission.description.statements
        clusters: dict[int, dict[Kind, None]] = {}
        # A statement without jobs may describe one that HTCondor would reject.
        with_jobs = [queue for queue in self.queues if not statements[queue.statement].is_empty()]
        for queue in with_jobs or self.queues:
            cluster = clusters.setdefault(statements[queue.statement].first_in_cluster.index, {})
            cluster |= dict.fromkeys(edits for edits in queue.edits if isinstance(edits, Kind))
        seen: set[Hashable] = set()
        previous, last_given = None, None
        for number, (first, *others) in enumerate(filter(None, clusters.values())):
            if not (pairs := {(previous, first), *((first, other) for other in others)}) <= seen:
                if previous and last_given != number - 1:
                    yield number - 1, previous
                yield from ((number, kind) for kind in (first, *others))
                seen, last_given = seen | pairs, number
            previous = first


def edits_of(job: Job, queues: list[QueuePlan]) -> JobEdits | None:
    queue, id = queues[job.statement.index], job.expansion.id
    row = job.statement.selected()[id.nth] if queue.choices else 0
    return queue.edits_of(row, id.step) if queue.edits else None


def attributes_of(keys: set[str], submission: Submission) -> set[str]:
    """Those that the keys are, or set. In lower case, and without `MY.`."""
    commands = filter(None, (command_for(key, submission.extended) for key in keys if not is_attribute(key)))
    names = [*filter(is_attribute, keys), *(name for command in commands for name in command.attributes)]
    return {name[3:].lower() for name in names}
