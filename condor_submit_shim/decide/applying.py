"""One job's way through the policy: which rules match it, and the edits that they and the checks make."""

from __future__ import annotations

from ..base.errors import Contradiction
from ..job.changes import INTERIM, OBSERVED
from ..job.expansion import STATEMENT
from ..language.macro_set import COUNTERS
from ..rules.checks import UNQUOTED_STRING, has_strings
from ..rules.job_editor import ROUTING, JobEditor
from ..rules.matching import MATCHED, UNKNOWN, Outcome, match
from .autoclusters import REMEMBERED
from .plan import JobEdits
from .script import Script
from .steps import steps_for

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Hashable
    from typing import TypeVar

    from ..job.changes import Change
    from ..job.job import Job
    from ..policy.model import Policy, Rule
    from ..rules.draft import Draft
    from ..rules.index import Index
    from ..rules.job_editor import Vetoes
    from ..rules.notes import Note
    from ..submission.submission import Submission
    from .stamping import Stamper
    from .user_defaults import UserDefaults

    Edit = TypeVar("Edit", Change, Note)


def marks_jobs(policy: Policy) -> bool:
    is_idle = policy.observes and all(rule.observes for rule in policy.rules)
    return policy.stamp or (bool(policy.export) and not is_idle)


class Applier:
    """The rules that are in force for one submission, whose description has been read."""

    def __init__(
        self,
        policy: Policy,
        submission: Submission,
        opted_out: bool,
        vetoes: Vetoes,
        defaults: UserDefaults | None,
    ) -> None:
        self._policy = policy
        self._opted_out = opted_out
        self._vetoes = vetoes
        self._defaults = defaults
        is_fixed = policy.checks.get(UNQUOTED_STRING) == "fix" and not (opted_out or policy.observes)
        self._mends = is_fixed and has_strings(submission, policy)
        # Only a preview tries every rule, and keeps the outcome of those that do not apply.
        self._explains = not submission.is_real
        self._varying = {*submission.description.changing, *COUNTERS, STATEMENT}
        self._settled: dict[Rule, Outcome | None] = {}  # the outcome that every job has, if there is one
        self._scripts: dict[Hashable, Script] = {}
        self._by_rules: dict[Hashable, JobEdits] = {}  # where the rules that match settle all
        self._outcomes: dict[Hashable, list[Outcome]] = {}  # one list for all jobs with the same rules
        self._by_effect: dict[Hashable, JobEdits] = {}
        self._stamper: Stamper | None = None
        self._index: Index | None = None
        if policy.index and not self._explains:
            from ..rules import index

            self._index = index.Index(policy.index)
        self._rules = [] if self._index else policy.rules

    def decide(self, job: Job) -> JobEdits:
        """Jobs that end up with the same edits share one object."""
        seen = job.edited(self._defaults.changes_for(job)) if self._defaults else job
        if self._mends:
            from ..rules.checks.unquoted_string import mended

            seen = seen.edited(mended(seen, self._policy))
        rules = map(self._policy.rule, self._index.candidates(seen)) if self._index else self._rules
        if self._opted_out:
            from .mandatory import with_what_they_read  # few submissions opt out

            outcomes = with_what_they_read(list(rules), lambda rule: self._match(rule, seen))
        else:
            outcomes = [self._settled.get(rule) or self._match(rule, seen) for rule in rules]
        if any(outcome.rule.sees_edits for outcome in outcomes):
            from .seeing_edits import settled

            outcomes = settled(outcomes, self._policy, seen, self._vetoes)
        applicable = [outcome for outcome in outcomes if outcome.result in (MATCHED, UNKNOWN)]
        key = tuple([(each.rule, str(each.unknown)) if each.unknown else each.rule for each in applicable])
        if edits := self._by_rules.get(key):
            return edits
        edits, is_constant = self._edits(job, seen, key, applicable)
        if self._policy.stamp:
            is_constant &= self._stamp(job, edits, applicable)
        edits.outcomes = outcomes if self._explains else self._outcomes.setdefault(key, applicable)
        if len(self._by_effect) > REMEMBERED:
            self._by_effect = {}
        known = self._by_effect.setdefault((key, *edits.effect()), edits)
        if known is not edits and known.changes == edits.changes:
            known.take_notes(edits)
            edits = known
        if is_constant:
            self._by_rules[key] = edits
        return edits

    def _stamp(self, job: Job, edits: JobEdits, outcomes: list[Outcome]) -> bool:
        """Returns whether it is the same for every job with these edits."""
        if (stamper := self._stamper) is None:
            from . import stamping

            is_brief = (self._policy.location("stamp"), "") in self._vetoes
            stamper = self._stamper = stamping.Stamper(self._policy.digest, self._varying, is_brief)
        rules = [outcome.rule.name for outcome in outcomes if outcome.result == MATCHED]
        changes, reads = job.expansion.recording(lambda: stamper.changes_for(job, edits, rules))
        edits.changes |= changes
        return reads.isdisjoint(self._varying)

    def _match(self, rule: Rule, job: Job) -> Outcome:
        """The first time, find out whether the rule reads anything in which jobs can differ."""
        if rule.sees_edits:
            return Outcome(rule, MATCHED, [])  # until the outcomes of the rules before it are known
        if rule in self._settled or self._defaults or self._mends:
            return self._settled.get(rule) or match(rule, job, self._policy)
        outcome, reads = job.expansion.recording(lambda: match(rule, job, self._policy))
        self._settled[rule] = outcome if reads.isdisjoint(self._varying) else None
        return outcome

    def _edits(self, job: Job, seen: Job, key: Hashable, outcomes: list[Outcome]) -> tuple[JobEdits, bool]:
        """And whether every job that matches these rules gets the same."""
        enforced = [outcome for outcome in outcomes if not outcome.rule.observes]
        now, is_constant = self._draft(job, seen, key, enforced, is_observing=False)
        if not self._policy.observes and len(enforced) == len(outcomes):
            edits = JobEdits(now.changes, notes=now.notes)
            edits.clauses = now.last_placement.joined
            return edits, is_constant
        # An observed rule can alter what a later one does, so all of them run once more.
        then, is_constant_too = self._draft(job, seen, key, outcomes, is_observing=True)
        changes, observed = _with_modes(list(now.changes.values()), list(then.changes.values()))
        notes, observed_notes = _with_modes(now.notes, then.notes)
        edits = JobEdits(dict(zip(now.changes, changes)), notes=notes + observed_notes, observed=observed)
        clauses, observed_clauses = _with_modes(now.last_placement.joined, then.last_placement.joined)
        edits.clauses = clauses + observed_clauses
        return edits, is_constant and is_constant_too

    def _draft(
        self, job: Job, seen: Job, key: Hashable, outcomes: list[Outcome], is_observing: bool
    ) -> tuple[Draft, bool]:
        """The steps run again if a change contradicts the job, or is to one of ROUTING."""
        policy, vetoes = self._policy, {} if is_observing else self._vetoes
        route: dict[str, Change] = {}
        findings: tuple[object, ...] = ()  # what the runs so far have shown
        while True:
            if is_new := (script := self._scripts.get((key, is_observing, findings))) is None:
                enforce = is_observing or not policy.observes
                steps = steps_for(
                    policy, outcomes, self._defaults, self._opted_out, enforce, marks_jobs(policy)
                )
                script = self._scripts[key, is_observing, findings] = Script(list(steps), self._varying)
            assert script
            editor = JobEditor(policy, job, seen, vetoes, route)
            try:
                script.run(editor)
            except Contradiction as found:
                vetoes, route = {**vetoes, **found.vetoes}, {}
                findings = *findings, *found.vetoes, str(found)
                continue
            changes = editor.draft.changes
            if route or changes.keys().isdisjoint(ROUTING):
                return editor.draft, is_new and not findings and script.is_constant
            route = {name: changes[name] for name in ROUTING if name in changes}
            findings = *findings, *route.values()


def _with_modes(now: list[Edit], then: list[Edit]) -> tuple[list[Edit], list[Edit]]:
    """Those that count now, and those that only would. An edit that is in only one list says which."""
    enforced = [edit if edit in then else edit.in_mode(INTERIM) for edit in now]
    return enforced, [edit.in_mode(OBSERVED) for edit in then if edit not in now]
