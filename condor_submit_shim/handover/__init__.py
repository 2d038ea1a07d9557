"""From the Plan to the exec. Nothing else knows how a change is spelled for the real binary."""

from __future__ import annotations

from ..base.errors import Unreadable
from ..decide import decide
from ..language.escaping import literal
from .lines import Inexpressible, Lines, simple_lines
from .route import Handover, hand_over

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ..decide.plan import Plan
    from ..policy.model import Policy, PolicyLocation
    from ..submission.submission import Submission


def prepare(
    policy: Policy, submission: Submission, failure: Unreadable | None = None
) -> tuple[Plan, Handover]:
    """Everything that is decided, with nothing done yet. `explain` shows just this.

    If the real binary cannot be told to make some change, the jobs are decided again without it.
    """
    vetoes: dict[tuple[PolicyLocation, str], str] = {}
    while True:
        plan = decide(policy, submission, vetoes, failure)
        if plan.refusals:
            return plan, Handover(submission.arguments.words)
        try:
            handover = hand_over(_lines(plan, submission), plan, submission)
            handover.words += plan.options
            return plan, handover
        except Inexpressible as problem:
            if culprits := _culprits(plan, problem.keys) - vetoes.keys():
                vetoes |= dict.fromkeys(culprits, str(problem))
            elif failure:
                raise
            else:
                failure = Unreadable(f"it cannot know {problem}")
        except Unreadable as reason:  # met in a value that only the hand-over looks at
            if failure:
                raise
            failure = reason


def _lines(plan: Plan, submission: Submission) -> Lines:
    if plan.must_fail:
        return Lines([f"error : refused: {literal(plan.must_fail)}"])
    if lines := simple_lines(plan, submission):
        return lines
    from .spelling import spell  # most submissions are spared its import

    return spell(plan, submission)


def _culprits(plan: Plan, keys: list[str]) -> set[tuple[PolicyLocation, str]]:
    """The changes to these keys that only some jobs get; if there are none, all changes to them."""
    per_job = [
        {(location, key) for key in keys if key in edits.changes for location in edits.changes[key].locations}
        for edits in plan.edits
    ]
    every = set.union(*per_job)
    return every - set.intersection(*per_job) or every
