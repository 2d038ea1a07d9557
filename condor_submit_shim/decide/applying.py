"""One job's way through the policy: which rules match it, and the edits that they and the checks make."""

from __future__ import annotations

from ..rules import checks, parts
from ..rules.edits import INTERIM, OBSERVED
from ..rules.job_editor import JobEditor
from ..rules.matching import MATCHED, UNKNOWN, match
from .on_error import attempt
from .plan import JobEdits

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import TypeVar

    from ..policy.model import Policy, Rule
    from ..rules.edits import Change, Note
    from ..rules.job_editor import Vetoes
    from ..rules.matching import Outcome
    from ..submission.job import Job

    Edit = TypeVar("Edit", Change, Note)


class MatchedRules:
    """Every rule's outcome. Two are equal if the same rules apply, whatever kept the others out."""

    __slots__ = ("_key", "applicable", "outcomes")

    def __init__(self, outcomes: list[Outcome]) -> None:
        self.outcomes = outcomes
        self.applicable = [it for it in outcomes if it.result in (MATCHED, UNKNOWN)]
        self._key = tuple([(it.rule, it.unknown) for it in self.applicable])

    def __eq__(self, other: object) -> bool:
        return isinstance(other, MatchedRules) and self._key == other._key

    def __hash__(self) -> int:
        return hash(self._key)


def match_rules(rules: list[Rule], job: Job) -> MatchedRules:
    return MatchedRules([match(rule, job) for rule in rules])


def apply_rules(policy: Policy, job: Job, matched: MatchedRules, opted_out: bool, vetoes: Vetoes) -> JobEdits:
    enforced = [outcome for outcome in matched.applicable if not outcome.rule.observes]
    now = _edit(JobEditor(policy, job, vetoes), enforced, opted_out, enforce=not policy.observes)
    changes, notes = list(now.changes.values()), now.notes
    if policy.observes or len(enforced) < len(matched.applicable):
        # An observed rule can alter what a later one does, so all of them run once more.
        then = _edit(JobEditor(policy, job, {}), matched.applicable, opted_out, enforce=True)
        changes, notes = _marked(changes, list(then.changes.values())), _marked(notes, then.notes)
    return JobEdits(job.id, matched.outcomes, changes, notes)


def _edit(editor: JobEditor, outcomes: list[Outcome], opted_out: bool, enforce: bool) -> JobEditor:
    """`enforce` is for what belongs to no rule: the checks, and `dag_nodes`."""
    for outcome in outcomes:
        if outcome.unknown:
            editor.location = outcome.rule.location
            editor.undecided(outcome.unknown)
            continue
        for action in outcome.rule.actions:
            part = parts.load("actions", action.name)
            editor.location = action.location
            attempt(editor, part.edit if hasattr(part, "edit") else part.apply, action.setting)
    if editor.policy.dag_nodes == "shim" and enforce:
        from ..rules.dag_nodes import send_through_shim

        editor.location = editor.policy.location("dag_nodes")
        attempt(editor, send_through_shim, opted_out)
    if editor.choose_builds:
        editor.location, choose = editor.choose_builds
        attempt(editor, lambda _: choose())
    if not opted_out:
        checks.run(editor, enforce)  # before our clauses, so that they judge the user's requirements
    if editor.clauses or editor.platforms:
        from ..rules.placement import add_requirements  # a policy that only tags jobs has no use for it

        editor.location = editor.clauses[0][0] if editor.clauses else editor.platforms_location
        attempt(editor, add_requirements)
    return editor


def _marked(now: list[Edit], then: list[Edit]) -> list[Edit]:
    """Both lists as one, with a mark on each edit that is only in one of them."""
    interim, observed = [it for it in now if it not in then], [it for it in then if it not in now]
    for edits, mode in ((interim, INTERIM), (observed, OBSERVED)):
        for edit in edits:
            edit.mode = mode
    return now + observed
