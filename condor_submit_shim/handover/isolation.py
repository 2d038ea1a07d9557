"""Keeps a change to the jobs that it is for, where only the real binary knows how.

A dry run of each kind of job by itself gives the ad that it should have. Another, of all kinds in
their real order, shows what they would get. Every attribute that differs is then *restated*: each
job gets it as a `MY.Attribute`, which beats whatever it would inherit. That repeats until the two agree.
"""

from __future__ import annotations

import os
from collections.abc import Hashable, Iterator
from concurrent.futures import ThreadPoolExecutor

from ..base import limits
from ..base.errors import Rejected, Unsure
from ..decide.autoclusters import Autoclusters
from ..decide.plan import JobEdits, Plan, QueuePlan
from ..language.commands import canonical, is_attribute
from ..language.escaping import literal
from ..rules.edits import Change
from ..submission import dry_run
from ..submission.dry_run import Ad
from ..submission.job import Job
from ..submission.submission import Submission
from .lines import Inexpressible
from .snapshots import CLUSTER_WIDE, SELF_CONTAINED, Markers, Snapshot, description
from .values import when_absent

_ALONE = 12  # kinds of job that get a dry run each; more share one with those that are changed alike
_SET_BY_SELF_CONTAINED = {name for names in SELF_CONTAINED.values() for name in names}
_NEVER_COMPARED = {"clusterid", "procid", "qdate", "enteredcurrentstatus"}
# HTCondor takes these from the file of a cluster's first job, with or without us.
_SIZES = {"executablesize", "imagesize", "diskusage", "transferinputsizemb"}
_SIZED_BY = {
    "executable",
    "shell",
    "universe",
    "vm_memory",
    "image_size",
    "disk_usage",
    *(f"my.{name}" for name in _SIZES),
}
# The daemons act on the mere presence of these, so `undefined` cannot take them away.
_NEVER_UNDEFINED = ("deferraltime", "cron", "require")


def isolate(plan: Plan, submission: Submission, keys: set[str]) -> list[QueuePlan]:
    """The Plan's queues, with the attributes restated that a change to `keys` would get wrong."""
    try:
        return _Isolation(plan, submission, keys, set()).run()
    except Inexpressible as problem:
        # One change that cannot be made should not cost the others.
        alone = {key for key in problem.keys if len(problem.keys) > 1 and _fails(plan, submission, key, keys)}
        raise Inexpressible(str(problem), *(alone or problem.keys)) from None


def _fails(plan: Plan, submission: Submission, key: str, keys: set[str]) -> bool:
    try:
        _Isolation(plan, submission, {key}, keys - {key}).run()
    except Inexpressible:
        return True
    return False


class _Isolation:
    def __init__(self, plan: Plan, submission: Submission, keys: set[str], left_out: set[str]) -> None:
        self.plan = plan
        self.submission = submission
        self.keys = keys
        self.touched = {name for edits in plan.edits for name in edits.changes} - left_out
        self.spelled = {name: it.key for edits in plan.edits for name, it in edits.changes.items()}
        self.spelled |= submission.description.spelled
        self.ignored = _NEVER_COMPARED | (set() if self.touched & _SIZED_BY else _SIZES)
        self.restated = {name[3:] for name in keys if is_attribute(name)}
        self.told_apart: set[str] | None = None  # those of them by which `_sort` has split the jobs
        self.markers = Markers()
        self.queues: list[QueuePlan] = []
        self.snapshots: dict[JobEdits, Snapshot] = {}
        self.intended: dict[JobEdits, Ad] = {}

    def run(self) -> list[QueuePlan]:
        if fixed := self.keys & CLUSTER_WIDE:
            raise _only_some(fixed)
        try:
            while self._restate_more():
                pass
            for edits in self.snapshots:
                self._restate(edits)
            return self.queues
        except Unsure as reason:
            raise Inexpressible(str(reason), *self.keys) from None

    def _restate_more(self) -> bool:
        """False once every job would get the ad that it should have."""
        while self.told_apart != (needed := self.restated & _SET_BY_SELF_CONTAINED):
            self.told_apart = needed
            self._sort()
        wrong = self._wrong_attributes()
        if wrong and wrong <= self.restated:
            raise _only_some(self._keys_behind(wrong))
        self.restated |= wrong
        return bool(wrong)

    def _sort(self) -> None:
        """Split the autoclusters by all that may have a say in a restated attribute, and ask about each."""
        originals = {queue.statement: queue for queue in self.plan.queues}
        made: dict[JobEdits, Snapshot] = {}

        def match(job: Job) -> Hashable:
            queue = originals[job.id.statement]
            job.reads |= self.plan.reads
            if not queue.edits:
                return None
            edits = queue.edits_of(job.statement.selected()[job.id.nth] if queue.choices else 0, job.id.step)
            return edits, *(_shape(job, edits, name) for name in sorted(self.touched & SELF_CONTAINED.keys()))

        def apply(job: Job, matched: tuple[JobEdits, ...] | None) -> JobEdits:
            if len(made) >= limits.DRY_RUN_JOBS:
                raise Unsure(f"what HTCondor makes of more than {limits.DRY_RUN_JOBS} different jobs")
            changes = (
                [it for name, it in matched[0].changes.items() if name in self.touched] if matched else []
            )
            edits = JobEdits(job.id, [], changes, [])
            made[edits] = Snapshot(job, edits, self.restated, self.markers)
            return edits

        self.queues = Autoclusters(self.submission, match, apply, merges=False).decide_all()
        # A statement without jobs may describe one that HTCondor would reject.
        statements = self.submission.description.statements
        queues = [it for it in self.queues if not statements[it.statement].is_empty()] or self.queues
        self.snapshots = {edits: made[edits] for queue in queues for edits in queue.edits}
        self.intended = self._ask({edits: it.as_intended() for edits, it in self.snapshots.items()})
        if len(self.intended) < len(self.snapshots):
            if dry_run.is_accepted(self.submission) is False:
                raise Rejected("a job that HTCondor rejects")
            raise Unsure("what HTCondor makes of this change: it rejects the job in a dry run")
        printed = {f"my.{name}": f"MY.{it}" for ad in self.intended.values() for name, (it, _) in ad.items()}
        self.spelled = printed | self.spelled
        self.restated |= {name[3:] for it in self.snapshots.values() for name in it.outranking}
        if self.submission.may_materialize_late:  # a job factory derives less anew than a dry run does
            before = self._ask({edits: it.own for edits, it in self.snapshots.items() if it.changed})
            self.restated |= {name for edits, ad in before.items() for name in self._differences(edits, ad)}
            self.restated -= self._restated_by_policy() | {"jobuniverse"}
            self.restated |= {"requirements"} if "requirements" in self.keys else set()

    def _restated_by_policy(self) -> set[str]:
        """Attributes that every job has a text for anyway."""
        return {name[3:] for name in self.touched - self.keys if is_attribute(name)}

    def _ask(self, jobs: dict[JobEdits, dict[str, str]]) -> dict[JobEdits, Ad]:
        """Each job's ad, free of what other jobs are given. Those that HTCondor rejects are missing."""
        groups: dict[Hashable, list[JobEdits]] = {}
        for edits in jobs:
            alike = frozenset(edits.changes), frozenset(jobs[edits]), self.snapshots[edits].job.universe
            groups.setdefault(edits if len(jobs) <= _ALONE else alike, []).append(edits)

        def run(group: list[JobEdits]) -> list[Ad]:
            ads = dry_run.ads_of(
                self.submission, description([(0, jobs[edits]) for edits in group], self.spelled)
            )
            return ads if ads and len(ads) == len(group) else []

        with ThreadPoolExecutor(min(os.cpu_count() or 1, 4)) as pool:
            results = list(pool.map(run, groups.values()))
        return {edits: ad for group, ads in zip(groups.values(), results) for edits, ad in zip(group, ads)}

    def _wrong_attributes(self) -> set[str]:
        order = list(self._order())
        jobs = [(cluster, self._as_handed_over(edits)) for cluster, edits in order]
        ads = dry_run.ads_of(self.submission, description(jobs, self.spelled))
        if ads is None or len(ads) != len(order):
            raise _only_some(self.keys)
        return {name for (_, edits), ad in zip(order, ads) for name in self._differences(edits, ad)}

    def _order(self) -> Iterator[tuple[int, JobEdits]]:
        """Clusters and their kinds of job, as in the submission, without repeating what inherits alike."""
        clusters: dict[int, dict[JobEdits, None]] = {}
        for queue in self.queues:
            statement = self.submission.description.statements[queue.statement]
            if queue.edits and not statement.is_empty():
                clusters.setdefault(statement.first_in_cluster.index, {}).update(dict.fromkeys(queue.edits))
        seen: set[Hashable] = set()
        previous, last_given = None, None
        for number, (first, *others) in enumerate(clusters.values()):
            if not (pairs := {(previous, first), *((first, it) for it in others)}) <= seen:
                if previous and last_given != number - 1:
                    yield number - 1, previous
                yield from ((number, edits) for edits in (first, *others))
                seen, last_given = seen | pairs, number
            previous = first

    def _as_handed_over(self, edits: JobEdits) -> dict[str, str]:
        snapshot = self.snapshots[edits]
        absent = {name: when_absent(name) for name in self.touched if not snapshot.job.spelling(name)}
        for name in self.touched - snapshot.changed.keys():  # our line for it hides its other spellings
            if spelling := snapshot.job.spelling(name):
                absent[name] = snapshot.own.get(spelling, "")
        restated = {f"my.{name}": _text(self.intended[edits], name) for name in self.restated}
        ours = {name: text for name, text in absent.items() if not is_attribute(name)} | snapshot.changed
        ours |= {name: when_absent(name) for name, text in ours.items() if not text}
        return snapshot.own | ours | {name: literal(text) for name, text in restated.items()}

    def _differences(self, edits: JobEdits, ad: Ad) -> set[str]:
        intended = self.intended[edits]
        names = (ad.keys() | intended.keys()) - self.ignored - self._restated_by_policy()
        return {name for name in names if _text(ad, name) != _text(intended, name)}

    def _restate(self, edits: JobEdits) -> None:
        snapshot, ad = self.snapshots[edits], self.intended[edits]
        self._check_markers(snapshot, ad)
        for name in sorted(self.restated):
            if name.startswith(_NEVER_UNDEFINED) and name not in ad:
                raise _only_some(self._keys_behind({name}))
            text = self.markers.restore(_text(ad, name))
            edits.changes[f"my.{name}"] = Change(self.spelled.get(f"my.{name}", f"MY.{name}"), text, (), None)
        if "requirements" in self.restated:  # with both, the real binary prints a warning
            edits.changes["requirements"] = Change("requirements", "", (), None)

    def _check_markers(self, snapshot: Snapshot, ad: Ad) -> None:
        """If HTCondor has computed with a marker, what it printed is of no use to us."""
        given = snapshot.as_intended()
        for name, text in given.items():
            for attribute in self.restated & _attributes_of(snapshot.job, {canonical(name)}) & ad.keys():
                if f"my.{attribute}" not in given and self.markers.found_in(text) - self.markers.found_in(
                    _text(ad, attribute)
                ):
                    raise Unsure(f"what HTCondor makes of {name}")

    def _keys_behind(self, attributes: set[str]) -> set[str]:
        job = next(iter(self.snapshots.values())).job
        return {key for key in self.keys if attributes & _attributes_of(job, {key})} or self.keys


def _only_some(keys: set[str]) -> Inexpressible:
    return Inexpressible("how to make this change for only some jobs of a cluster", *keys)


def _text(ad: Ad, name: str) -> str:
    """The submit language cannot remove an attribute, so `undefined` counts as none."""
    return ad[name][1] if name in ad else "undefined"


def _attributes_of(job: Job, keys: set[str]) -> set[str]:
    commands = [None if is_attribute(key) else job.command(key) for key in keys]
    names = [*filter(is_attribute, keys), *(name for it in commands if it for name in it.attributes)]
    return {name[3:].lower() for name in names}


def _shape(job: Job, edits: JobEdits, name: str) -> Hashable:
    """All that decides which attributes a self-contained command sets."""
    text = job.simplify(edits.changes[name].text if name in edits.changes else job.text(name), rows=True)
    return text if text.lower() in ("", "/dev/null", "0", "1", "undefined") else text.startswith('"')
