"""`sees: edited`: such a rule is matched against a rehearsal of the rules before it."""

from __future__ import annotations

from ..job.changes import Change, with_clause
from ..rules.job_editor import JobEditor
from ..rules.matching import MATCHED, match
from .steps import steps_of_rule

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ..job.job import Job
    from ..policy.model import Policy
    from ..rules.job_editor import Vetoes
    from ..rules.matching import Outcome


def settled(outcomes: list[Outcome], policy: Policy, job: Job, vetoes: Vetoes) -> list[Outcome]:
    """The same, with the true outcome for each rule that sees edits."""
    rehearsals = {observes: _Rehearsal(policy, job, vetoes) for observes in (False, True)}
    result: list[Outcome] = []
    for outcome in outcomes:
        rule = outcome.rule
        if rule.sees_edits:  # an enforced rule must not see what is only being observed
            matched = [earlier for earlier in result if earlier.result == MATCHED]
            before = [earlier for earlier in matched if rule.observes or not earlier.rule.observes]
            actions, outcome = outcome.actions, match(rule, rehearsals[rule.observes].after(before), policy)
            outcome.actions = actions
        result.append(outcome)
    return result


class _Rehearsal:
    def __init__(self, policy: Policy, job: Job, vetoes: Vetoes) -> None:
        self._editor = JobEditor(policy, job, job, vetoes)
        self._done = 0

    def after(self, outcomes: list[Outcome]) -> Job:
        """Each call's outcomes begin with those of the call before."""
        editor = self._editor
        for outcome in outcomes[self._done :]:
            editor.rule, editor.filler.job = outcome.rule, editor.job.edited(dict(editor.draft.changes))
            for step in steps_of_rule(outcome):
                editor.location = step.location
                step.run(editor)
        self._done = len(outcomes)
        changes = dict(editor.draft.changes)
        for clause in editor.draft.placement.clauses:
            key = editor.requirements_key
            own = editor.job.edited(changes).text(key)
            changes[key.lower()] = Change(key, with_clause(own, f"({clause.value})") if own else clause.value)
        return editor.job.edited(changes)
