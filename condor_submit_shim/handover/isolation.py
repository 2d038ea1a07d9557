"""Keeps a change to the jobs that it is for, where only the real binary knows how.

Dry runs show the ad that each kind of job should have: the one that it gets without us, with what its
own changes make of it. Another, of all kinds in their real order, shows what they would get. Every
attribute that differs is then *restated*: each job gets it as a `MY.Attribute`, which beats whatever
it would inherit. That repeats until the two agree.
"""

from __future__ import annotations

from collections.abc import Hashable

from ..base import limits, reasons
from ..base.errors import Rejected, Unsure
from ..decide.plan import Plan, QueuePlan
from ..job.ad import SIZES
from ..language.commands import canonical, command_for, commands_with, is_attribute, spellings
from ..submission.dry_run import is_accepted
from ..submission.submission import Ad, Submission
from .asking import Commands, ads_of
from .kinds import Attributes, Kind, Kinds, attributes_of
from .leaks import shape
from .lines import Inexpressible
from .restating import CannotBeTakenBack, restate

_ALONE = 12  # kinds of job that get a dry run each; more share one with those that are alike
_NEVER_COMPARED = {"clusterid", "procid", "qdate", "enteredcurrentstatus"}


def isolate(plan: Plan, submission: Submission, keys: set[str]) -> list[QueuePlan]:
    """For each statement, the attributes to restate, which a change to `keys` would get wrong."""
    try:
        return _Isolation(plan, submission, keys, set()).run()
    except Inexpressible as problem:
        # One change that cannot be made should not cost the others.
        alone = {key for key in problem.keys if len(problem.keys) > 1 and _fails(plan, submission, key, keys)}
        raise Inexpressible(problem.reason, *(alone or problem.keys)) from None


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
        changed = {name: change.key for name, change in plan.changes.items()}
        submission.spelled |= changed
        self.touched = changed.keys() - left_out
        # HTCondor takes the sizes from the file of a cluster's first job, with or without us.
        sizing = {*(command.name for command in commands_with("sized")), *(f"my.{name}" for name in SIZES)}
        self.ignored = _NEVER_COMPARED | (set() if self.touched & sizing else set(SIZES))
        # Every job has a text for these anyway.
        self.ignored |= {name[3:] for name in self.touched - keys if is_attribute(name)}
        self.restated = {name[3:] for name in keys if is_attribute(name)} | ({"requirements"} & keys)
        self.order: list[tuple[int, Kind]] = []

    def run(self) -> list[QueuePlan]:
        if fixed := self.keys & {command.name for command in commands_with("unasked")}:
            raise _only_some(fixed)
        try:
            kinds = Kinds(self.plan, self.submission, self.touched)
            self.order = kinds.order
            self._find_intended(list(dict.fromkeys(kind for _, kind in kinds.order)))
            while wrong := self._wrong_attributes():
                if wrong <= self.restated:
                    raise _only_some(self._keys_behind(wrong))
                self.restated |= wrong
            return restate(kinds, self.restated) if self.restated else []
        except CannotBeTakenBack as attribute:
            raise _only_some(self._keys_behind(set(attribute.args))) from None
        except Unsure as reason:
            raise Inexpressible(reason, *self.keys) from None

    def _find_intended(self, kinds: list[Kind]) -> None:
        submission, edited = self.submission, self._alone({kind: kind.edited for kind in kinds})
        if len(edited) < len(kinds):
            if is_accepted(submission) is False:
                raise Rejected("a job that HTCondor rejects")
            raise Unsure(reasons.REJECTED_IN_DRY_RUN)
        # Jobs that are written alike inherit nothing from each other that they would not have alone.
        shapes = {frozenset((name, shape(text)) for name, text in kind.own.items()) for kind in kinds}
        may_inherit = len(shapes) > 1
        own = dict(edited)
        if may_inherit or submission.may_be_a_factory:
            own |= self._alone({kind: kind.own for kind in kinds if kind.changes})
        without_us = self._together([kind.own for _, kind in self.order]) if may_inherit else None
        for (_, kind), ad in reversed(list(zip(self.order, without_us or ()))):
            changed = self._differences(own[kind], edited[kind]) | attributes_of(
                set(kind.changes), submission
            )
            inherited = self._differences(ad, own[kind]) - changed
            kind.inherited = {name: ad.get(name, "undefined") for name in inherited}
        for kind in kinds:
            kind.intended = edited[kind] | kind.inherited
            # An attribute of the user's would beat our change to its command.
            replaced = kind.own.keys() - kind.edited.keys() - kind.changes.keys()
            self.restated |= {name[3:] for name in replaced if is_attribute(name)}
            if submission.may_be_a_factory:  # it derives less anew than a dry run does
                self.restated |= self._differences(own[kind], edited[kind]) - {"jobuniverse"}

    def _alone(self, jobs: dict[Kind, Commands]) -> dict[Kind, Attributes]:
        """Each job's ad, free of what other jobs are given. Those that HTCondor rejects are missing."""
        groups: dict[Hashable, list[Kind]] = {}
        for kind, commands in jobs.items():
            shapes = [
                (name, shape(text) if _is_only_copied(name) else text) for name, text in commands.items()
            ]
            groups.setdefault(kind if len(jobs) <= _ALONE else (kind.universe, *shapes), []).append(kind)
        if len(groups) > limits.DRY_RUNS:
            raise Unsure(reasons.TOO_MANY_KINDS, limit=limits.DRY_RUNS)
        found: dict[Kind, Attributes] = {}
        for group in groups.values():
            ads = ads_of(self.submission, [jobs[kind] for kind in group])
            found |= dict(zip(group, map(self._attributes, ads or ())))
        return found

    def _together(self, jobs: list[Commands]) -> list[Attributes] | None:
        has_statements = len(self.submission.description.statements) > 1
        ads = ads_of(self.submission, jobs, [cluster for cluster, _ in self.order] if has_statements else ())
        found = list(map(self._attributes, ads or ()))
        return found if len(found) == len(jobs) else None

    def _attributes(self, ad: Ad) -> Attributes:
        for name, (printed, _) in ad.items():
            self.submission.spelled.setdefault(f"my.{name}", f"MY.{printed}")
        return {name: text for name, (_, text) in ad.items()}

    def _wrong_attributes(self) -> set[str]:
        ads = self._together([self._as_handed_over(kind) for _, kind in self.order])
        if ads is None:
            raise _only_some(self.keys)
        pairs = zip(self.order, ads)
        return {name for (_, kind), ad in pairs for name in self._differences(ad, kind.intended)}

    def _as_handed_over(self, kind: Kind) -> Commands:
        """Every job has our line for a key, which hides the key's other spellings."""
        commands = kind.own | kind.edited
        for name in self.touched:
            theirs = [commands.pop(spelling) for spelling in spellings(name) if spelling in commands]
            if name in kind.changes:
                commands[name] = kind.edited.get(name, "")
            elif theirs or not is_attribute(name):
                commands[name] = theirs[0] if theirs else ""
        return commands | {f"my.{name}": kind.intended.get(name, "undefined") for name in self.restated}

    def _differences(self, one: Attributes, other: Attributes) -> set[str]:
        """The submit language cannot remove an attribute, so `undefined` counts as none."""
        names = (one.keys() | other.keys()) - self.ignored
        return {name for name in names if one.get(name, "undefined") != other.get(name, "undefined")}

    def _keys_behind(self, attributes: set[str]) -> set[str]:
        return {key for key in self.keys if attributes & attributes_of({key}, self.submission)} or self.keys


def _is_only_copied(name: str) -> bool:
    """Whether the shape of its text is all that can matter to other attributes."""
    command = command_for(canonical(name))
    return (
        not command or command.is_plain or command.has_a_say_in is not None or "from-cwd" in command.columns
    )


def _only_some(keys: set[str]) -> Inexpressible:
    return Inexpressible(Unsure(reasons.ONLY_SOME_JOBS), *keys)
