"""What happens when something cannot be known. Nothing else looks at the policy's `on_error`.

One value is unknown (Unsure)      The rule or the edit that needed it leaves an UNDECIDED note.
The description is (Unreadable)    The jobs are taken for one job of which nothing is known, so
                                   rules that need nothing of the job still apply.
The shim itself has failed         No job is changed.

Under `on_error: refuse`, each of these becomes a refusal. A description that the real binary rejects
is no fault of ours, and gets that binary's own error. But the reader can be wrong about that.
"""

from __future__ import annotations

from ..base.errors import Rejected, Unknowable, Unreadable
from ..policy.model import PolicyLocation
from ..rules.notes import AUDIT, REFUSAL, UNDECIDED, Note
from .plan import Plan

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from ..policy.model import Policy
    from ..submission.submission import Submission

_REFUSED = "this site refuses such jobs"


def follow(
    policy: Policy, submission: Submission, decide_jobs: Callable[[], Plan], failure: Unreadable | None
) -> Plan:
    """The Plan of `decide_jobs`, with whatever it could not decide dealt with."""
    if not failure:
        try:
            submission.read()
            plan = decide_jobs()
        except Unreadable as reason:  # also from a value or a row that only a rule looks at
            failure = reason
        except Exception as fault:
            failure = Unreadable(f"internal fault ({type(fault).__name__}: {fault})")
    if failure:
        submission.forget_description()
        plan = decide_jobs()
        plan.unread, plan.rejected = str(failure), isinstance(failure, Rejected)
        plan.is_unknowable = isinstance(failure, Unknowable)
        plan.undecided.clear()  # one reason explains them all
        message = f"the shim cannot read the jobs: {failure}"
        if plan.rejected and _refuses(policy):
            from ..submission.dry_run import is_accepted  # it starts a process

            accepted = is_accepted(submission.real, submission.environ, submission.arguments, submission.text)
            plan.rejected = not accepted
            plan.must_fail = f"{message}; {_REFUSED}" if accepted is None else ""
        plan.add(Note(AUDIT if plan.rejected else UNDECIDED, policy.location("on_error"), message))
    if _refuses(policy):
        for note in plan.undecided:
            plan.refusals.append(Note(REFUSAL, note.location, f"{note.message}; {_REFUSED}"))
    return plan


def after_fault(policy: Policy | None, reason: str) -> Plan:
    """The last resort. Without a policy, because its compiled copy is damaged, jobs go through."""
    plan = Plan()
    where = policy.location("on_error") if policy else PolicyLocation("on_error", "", 0)
    plan.add(Note(UNDECIDED, where, f"the shim failed ({reason})"))
    if policy and _refuses(policy):
        plan.add(Note(REFUSAL, where, f"the shim failed ({reason}); tell your admin"))
    return plan


def _refuses(policy: Policy) -> bool:
    return policy.on_error == "refuse" and not policy.observes
