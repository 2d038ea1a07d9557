"""From the Plan to the exec. Nothing else knows how a change is spelled for the real binary."""

from __future__ import annotations

from ..base.errors import Rejected, Unknowable, Unreadable
from ..decide import decide
from ..rules.notes import MARK
from .escaping import literal
from .lines import Inexpressible, Lines, simple_lines
from .route import Handover, hand_over

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ..base.errors import Unsure
    from ..decide.plan import Plan
    from ..job.job import Job
    from ..policy.model import Policy, PolicyLocation
    from ..submission.submission import Ad, Submission

_OURS = f"my.{MARK}".lower()


def prepare(
    policy: Policy, submission: Submission, failure: Unreadable | None = None
) -> tuple[Plan, Handover]:
    """Everything that is decided, with nothing done yet. `explain` shows just this.

    If the real binary cannot be told to make some change, the jobs are decided again without it.
    """
    submission.ask = ask if submission.real else None
    vetoes: dict[tuple[PolicyLocation, str], Unsure] = {}
    while True:
        plan = decide(policy, submission, vetoes, failure)
        if plan.refusals:
            return plan, Handover(submission.arguments.words)
        submission.mind_factories(plan.changes)
        submission.arguments.make_way_for(plan.changes)
        try:
            handover = hand_over(_lines(plan, submission), plan, submission)
            handover.words += plan.options
            return plan, handover
        except Inexpressible as problem:
            stamp = policy.location("stamp"), ""
            if policy.stamp and stamp not in vetoes and any(key.startswith(_OURS) for key in problem.keys):
                vetoes[stamp] = problem.reason  # the record gives way before any rule does
            elif culprits := _culprits(plan, problem.keys) - vetoes.keys():
                vetoes |= dict.fromkeys(culprits, problem.reason)
            elif failure:
                raise
            else:
                failure = Unknowable(problem.reason)
        except Unreadable as reason:  # met in a value that only the hand-over looks at
            if failure:
                raise
            failure = reason


def ask(job: Job, about: set[str]) -> Ad | None:
    from .asking import ad_of  # it starts processes, which few submissions need

    return ad_of(job, about)


def _lines(plan: Plan, submission: Submission) -> Lines:
    if plan.must_fail:
        return Lines([f"error : refused: {literal(plan.must_fail)}"])
    if lines := simple_lines(plan, submission):
        return lines
    if _has_a_statement_too_many(submission):
        raise Rejected("a second queue statement, which this host forbids")
    from .spelling import spell  # most submissions are spared its import

    return spell(plan, submission)


def _has_a_statement_too_many(submission: Submission) -> bool:
    """The real binary's error should name the user's own file and line."""
    is_forbidden = submission.host.config.get("SUBMIT_PREVENT_MULTI_QUEUE", "").lower() == "true"
    if not (is_forbidden and submission.real) or len(submission.description.statements) < 2:
        return False
    from ..submission.dry_run import allows_several_statements

    return not allows_several_statements(submission.real, submission.environ)  # as it is set now


def _culprits(plan: Plan, keys: list[str]) -> set[tuple[PolicyLocation, str]]:
    """The changes to these keys that only some jobs get; if there are none, all changes to them."""
    per_job = [
        {(location, key) for key in keys if key in edits.changes for location in edits.changes[key].locations}
        for edits in plan.edits
    ]
    every = set.union(*per_job)
    return every - set.intersection(*per_job) or every
