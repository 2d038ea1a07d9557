"""One job's way through the policy: which rules match it, and the edits that they and the checks make."""

from __future__ import annotations

from ..language.macro_set import COUNTERS
from ..rules import checks, parts
from ..rules.edits import INTERIM, MARK, OBSERVED
from ..rules.job_editor import JobEditor
from ..rules.matching import MATCHED, UNKNOWN, match
from ..submission.job import ALL_NAMES
from .plan import JobEdits

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import TypeVar

    from ..policy.model import Policy, PolicyLocation, Rule
    from ..rules.edits import Change, Note
    from ..rules.index import Index
    from ..rules.job_editor import Vetoes
    from ..rules.matching import Outcome
    from ..submission.job import Job
    from .user_defaults import UserDefaults

    Edit = TypeVar("Edit", Change, Note)


class MatchedRules:
    """The rules' outcomes. Two are equal if the same rules apply, whatever kept the others out."""

    __slots__ = ("_key", "applicable", "outcomes")

    def __init__(self, outcomes: list[Outcome], keeps_all: bool) -> None:
        self.applicable = [it for it in outcomes if it.result in (MATCHED, UNKNOWN)]
        self.outcomes = outcomes if keeps_all else self.applicable
        self._key = tuple([(it.rule, it.unknown) for it in self.applicable])

    def __eq__(self, other: object) -> bool:
        return isinstance(other, MatchedRules) and self._key == other._key

    def __hash__(self) -> int:
        return hash(self._key)


class Applier:
    """The rules that are in force for one submission."""

    def __init__(self, policy: Policy, opted_out: bool, vetoes: Vetoes, explains: bool) -> None:
        """Only with `explains` is every rule tried, and the outcome kept of those that do not apply."""
        self.policy = policy
        self.defaults: UserDefaults | None = None
        self.marks = bool(policy.export) and not (policy.observes and all(it.observes for it in policy.rules))
        self.settled: dict[Rule, Outcome | None] = {}  # the outcome that every job has, if there is one
        self._opted_out = opted_out
        self._vetoes = vetoes
        self._explains = explains
        self._said: dict[PolicyLocation, set[str]] = {}
        self._index: Index | None = None
        if policy.index and not explains:
            from ..rules import index

            self._index = index.Index(policy.index)

    @property
    def has_work(self) -> bool:
        return not self._opted_out or self.marks or any(rule.mandatory for rule in self.policy.rules)

    def match(self, job: Job) -> MatchedRules:
        policy, job = self.policy, self.defaults.given_to(job) if self.defaults else job
        rules = map(policy.rule, self._index.candidates(job)) if self._index else policy.rules
        outcomes = [
            self.settled.get(rule) or self._match(rule, job)
            for rule in rules
            if rule.mandatory or not self._opted_out
        ]
        return MatchedRules(outcomes, self._explains)

    def _match(self, rule: Rule, job: Job) -> Outcome:
        """The first time, find out whether the rule reads anything in which jobs can differ."""
        if rule in self.settled or job.questions is None or self.defaults:
            return match(rule, job, self.policy)
        outcome = match(rule, watched := job.with_reads(set()), self.policy)
        job.reads |= watched.reads
        description = job.statement.description
        differs = watched.reads & (description.changing | COUNTERS | {ALL_NAMES})
        self.settled[rule] = outcome if description.is_complete and not differs else None
        return outcome

    def apply(self, job: Job, matched: MatchedRules) -> JobEdits:
        policy = self.policy
        enforced = [outcome for outcome in matched.applicable if not outcome.rule.observes]
        now = self._edit(job, enforced, is_observing=False)
        changes, notes = list(now.changes.values()), now.notes
        if policy.observes or len(enforced) < len(matched.applicable):
            # An observed rule can alter what a later one does, so all of them run once more.
            then = self._edit(job, matched.applicable, is_observing=True)
            changes, notes = _marked(changes, list(then.changes.values())), _marked(notes, then.notes)
        return JobEdits(job.id, matched.outcomes, changes, notes, now.kept)

    def _edit(self, job: Job, outcomes: list[Outcome], is_observing: bool) -> JobEditor:
        policy, defaults = self.policy, self.defaults
        enforce = is_observing or not policy.observes  # for what belongs to no rule
        editor = JobEditor(
            policy, defaults.given_to(job) if defaults else job, {} if is_observing else self._vetoes
        )
        editor.said = self._said
        for outcome in outcomes:
            editor.is_observing = outcome.rule.observes
            _run_rule(editor, outcome)
        if policy.dag_nodes == "shim" and enforce:
            from ..rules.dag_nodes import send_through_shim

            editor.location = policy.location("dag_nodes")
            editor.attempt("dag_nodes", lambda: send_through_shim(editor, self._opted_out))
        if editor.choose_builds:
            editor.location, choose = editor.choose_builds
            editor.attempt("builds", choose)
        if not self._opted_out:
            checks.run(editor, enforce)  # before our clauses, so that they judge the user's requirements
        if editor.clauses or editor.platforms:
            from ..rules.placement import add_requirements  # a policy that only tags jobs has no use for it

            editor.location = editor.clauses[0].locations[0] if editor.clauses else editor.platforms_location
            editor.attempt("requirements", lambda: add_requirements(editor))
        if defaults and enforce:
            defaults.write(editor, job)
        if self.marks:
            editor.attempt(MARK, lambda: _mark(editor, "opted-out" if self._opted_out else "applied"))
        return editor


def _run_rule(editor: JobEditor, outcome: Outcome) -> None:
    if outcome.unknown:
        editor.location = outcome.rule.location
        editor.undecided(outcome.unknown)
        return
    editor.begin_rule()
    for action in outcome.rule.actions:
        apply = parts.action(action.name).apply
        editor.location = action.location
        editor.attempt(action.name, lambda: apply(editor, action.setting))  # noqa: B023


def _mark(editor: JobEditor, word: str) -> None:
    editor.support(f"MY.{MARK}", f'"{word}"')
    if editor.job.ignoring_unknowns().grid_resource[:1] == [
        "condor"
    ]:  # the remote schedd has a policy of its own
        editor.support(f"MY.remote_{MARK}", "undefined")


def _marked(now: list[Edit], then: list[Edit]) -> list[Edit]:
    """Both lists as one, with a mark on each edit that is only in one of them."""
    interim, observed = [it for it in now if it not in then], [it for it in then if it not in now]
    for edits, mode in ((interim, INTERIM), (observed, OBSERVED)):
        for edit in edits:
            edit.mode = mode
    return now + observed
