"""Which mandatory rules a job does not meet now, and what the observed rules would do to it."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field

from ...base.errors import Unreadable
from ...base.host import Host
from ...classad.implication import implies
from ...decide.applying import Applier
from ...decide.plan import JobEdits
from ...job import marks, stamp
from ...job.accounting import SUBMITTER
from ...job.changes import OBSERVED, Change
from ...job.expansion import JobId
from ...job.job import Job
from ...language.commands import is_private, shown
from ...policy.model import Policy
from ...rules.dependencies import identity, read_by, written_by
from ...rules.notes import REFUSAL, UNDECIDED, WARNING
from .ads import Ad
from .record import SHIM, Record, record_of
from .rerun import Rerun
from .values import Damaged, Given, has

_WOULD = {"change": "change", "clause": "change", REFUSAL: "refuse", WARNING: "warn"}


@dataclass
class Standing:
    record: Record
    unmet: dict[str, str] = field(default_factory=dict)  # by rule, with what is amiss
    undecided: dict[str, str] = field(default_factory=dict)
    observed: set[tuple[str, str]] = field(default_factory=set)  # a rule, and what it would do


class Compliance:
    def __init__(self, policy: Policy, host: Host, every_rule: bool = False) -> None:
        """With `every_rule`, a job is held to those that are not mandatory too."""
        self._digest = policy.digest
        self._held_to = {
            rule.name for rule in policy.rules if (rule.mandatory or every_rule) and not rule.observes
        }
        self._every_rule = every_rule
        self._observed = {stamp.label(rule.name): rule.name for rule in policy.rules if rule.observes}
        rules = policy.rules if self._held_to or self._observed else []
        actions = {action.name for action in policy.actions if action.location.name in self._held_to}
        requires = not actions.isdisjoint(("require", "run_on", "append"))
        self._rerun = Rerun(host, policy.with_rules(rules), also=("requirements",) * requires)
        self._feeding = _feeding_on_their_results(policy)
        self.attributes = self._rerun.attributes
        self.undecidable = {
            name: why for name, why in self._rerun.undecidable.items() if name in self._held_to
        }
        self.standing_of = self._rerun.once_for_each_kind(self._standing_of)

    def _standing_of(self, ad: Ad) -> Standing | None:
        """None if the ad is damaged."""
        standing = Standing(record := record_of(ad))
        try:
            now = self._rerun.values.in_ad(ad)
            given = self._rerun.values.as_submitted(now, record, keeps_edits=True)
            whole = binding = self._edits(ad, given, only_mandatory=False)
            if self._held_to and not self._every_rule:
                binding = self._edits(ad, given, only_mandatory=True)
        except (Damaged, Unreadable):
            return None
        for rule, problem in self._amiss(ad, now, binding, whole, record):
            if rule in self._held_to:
                standing.unmet.setdefault(rule, problem)
        for note in binding.enforced_notes(UNDECIDED):
            if note.location.name in self._held_to - standing.unmet.keys():
                standing.undecided.setdefault(note.location.name, note.message)
        standing.observed = set(self._would(record, whole))
        return standing

    def _edits(self, ad: Ad, given: dict[str, Given], only_mandatory: bool) -> JobEdits:
        (policy,) = self._rerun.policies
        if not policy.rules:
            return JobEdits({})
        submission = self._rerun.submission(ad, given)
        submission.read()
        return Applier(policy, submission, only_mandatory, {}, None).decide(Job(submission, JobId(0)))

    def _amiss(
        self, ad: Ad, now: dict[str, Given], edits: JobEdits, whole: JobEdits, record: Record
    ) -> Iterator[tuple[str, str]]:
        for note in edits.enforced_notes(REFUSAL):
            yield note.location.name, f"it would be refused: {note.public}"
        for clause in (clause for clause in edits.clauses if clause.mode != OBSERVED):
            if not implies(ad.get("requirements", ""), marks.with_references(clause.value)):
                yield clause.locations[0].name, f"its requirements lack {clause.public or 'the clause'}"
        for name, change in edits.changes.items():
            key = identity(change.key)
            later = whole.changes.get(name, change)  # a rule that is not mandatory may have had the last word
            present = now.get(key)
            if name == SUBMITTER.lower():  # the pool charges this one, whatever its two halves say
                present = Given(SUBMITTER, ad["accountinggroup"]) if "accountinggroup" in ad else None
            wanted = [Given(each.key, marks.with_references(each.value)) for each in (change, later)]
            if key == "requirements" or any(has(present, value) for value in wanted):
                continue
            is_done = present and (record.way == SHIM or record.policy) and not _is_recorded(record, key)
            for place in change.locations:
                if not (is_done and (place.name, key) in self._feeding):
                    yield place.name, _shortfall(change, present)

    def _would(self, record: Record, edits: JobEdits) -> Iterator[tuple[str, str]]:
        """A stamp of this policy knows more than an ad can tell."""
        if record.policy == self._digest:
            for entry in (entry for entry in record.entries if entry.is_observed):
                labels = [label for label in entry.rule.split(",") if label in self._observed]
                yield from ((self._observed[label], _WOULD[entry.kind]) for label in labels)
            return
        effects = [(place.name, "change") for change in edits.observed for place in change.locations]
        effects += [
            (note.location.name, _WOULD[note.kind])
            for note in edits.notes
            if note.mode == OBSERVED and note.kind in _WOULD
        ]
        yield from (effect for effect in effects if effect[0] in self._observed.values())


def _shortfall(change: Change, present: Given | None) -> str:
    if is_private(change.key) or change.is_private:
        return f"its {shown(change.key)} is not what the rule gives"
    wanted = f"gives {marks.with_references(change.value)}" if change.value else "takes it away"
    return f"its {shown(change.key)} is {present.text if present else 'not set'}, and the rule {wanted}"


def _is_recorded(record: Record, key: str) -> bool:
    """Whether the stamp has the value that the job was submitted with."""
    changes = (entry for entry in record.entries if entry.kind == "change" and entry.before != stamp.UNKNOWN)
    return any(entry.key.lower().replace("+", "my.") == key for entry in changes)


def _feeding_on_their_results(policy: Policy) -> set[tuple[str, str]]:
    """Rules and keys for which a second pass gives more than the first, and so proves nothing."""
    found = set()
    for action in policy.actions:
        keys = written_by(action) if action.name == "rewrite" else written_by(action) & read_by(action)
        if action.name == "append":
            keys |= {identity(key) for key, (kind, _) in action.setting.items() if kind in ("or", "and")}
        found |= {(action.location.name, key) for key in keys}
    return found
