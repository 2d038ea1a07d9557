"""Gives each job its own text for some attributes: the one that it would have by itself."""

from __future__ import annotations

from collections.abc import Hashable, Iterable

from ..base import reasons
from ..base.errors import Unsure
from ..decide.autoclusters import Autoclusters
from ..decide.plan import JobEdits, QueuePlan
from ..job import marks
from ..job.changes import Change
from ..job.job import Job
from ..language.commands import canonical, commands_with
from ..submission.submission import Submission
from .asking import Commands, ads_of, commands_of
from .kinds import Attributes, Kind, Kinds, attributes_of, edits_of


class CannotBeTakenBack(Exception):
    """A job must not have this attribute, and `undefined` would not do."""


def restate(kinds: Kinds, names: set[str]) -> list[QueuePlan]:
    """Splits the kinds by all that has a say in these attributes, and asks about each part. Raises Unsure."""
    parts: dict[Kind, dict[Hashable, tuple[JobEdits, Commands]]] = {}

    def sort(job: Job) -> JobEdits:
        kind = edits_of(job, kinds.queues)
        assert isinstance(kind, Kind)
        commands, known = commands_of(job.edited(kinds.changes_of(job)), names), parts.setdefault(kind, {})
        if (key := tuple(commands.items())) not in known:
            known[key] = JobEdits({}), commands
        return known[key][0]

    queues = Autoclusters(kinds.submission, sort, kinds.reads).decide_all()
    for kind, known in parts.items():
        ads = _ads(kinds.submission, kind, [kind.edited | commands for _, commands in known.values()])
        for (edits, commands), ad in zip(known.values(), ads):
            if kind.intended:  # a statement without jobs has no ad
                _check(kinds.submission, names, ad, commands)
            edits.changes = _changes(kinds.submission, names, ad | kind.inherited)
        if not all(edits.changes for edits, _ in known.values()):
            raise Unsure(reasons.REJECTED_IN_DRY_RUN)
    return queues


def _ads(submission: Submission, kind: Kind, jobs: list[Commands]) -> Iterable[Attributes]:
    if jobs == [kind.edited] or not kind.intended:
        return [kind.intended] * len(jobs)
    return ({name: text for name, (_, text) in ad.items()} for ad in ads_of(submission, jobs) or ())


def _check(submission: Submission, names: set[str], ad: Attributes, commands: Commands) -> None:
    for command in commands_with("lasting"):
        name = command.in_ad[0]
        is_moot = command.name == "require_gpus" and ad.get("requestgpus", "undefined") in ("undefined", "0")
        if name in names and name not in ad and not is_moot:
            raise CannotBeTakenBack(name)
    # If HTCondor has computed with a mark, what it printed is of no use to us.
    for key in (key for key, text in commands.items() if marks.START in text):
        for name in names & attributes_of({canonical(key)}, submission) & ad.keys():
            if f"my.{name}" not in commands and marks.START not in ad[name]:
                raise Unsure(reasons.COMPUTED_FROM, key=key)


def _changes(submission: Submission, names: set[str], ad: Attributes) -> dict[str, Change]:
    changes = {}
    for name in sorted(names):
        key = f"my.{name}"
        spelled = submission.description.spelled.get(key) or submission.spelled.get(key) or f"MY.{name}"
        changes[key] = Change(spelled, ad.get(name, "undefined"))
    if "requirements" in names:  # with both, the real binary prints a warning
        changes["requirements"] = Change("requirements", "")
    return changes
