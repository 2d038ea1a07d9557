"""decide(): from a policy and a submission to the Plan, which everything else only reads."""

from __future__ import annotations

from ..base import unix
from ..base.errors import Unreadable
from ..rules.edits import AUDIT, NOTES, REFUSAL, Note
from . import on_error, opt_out
from .applying import Applier
from .autoclusters import Autoclusters
from .plan import Plan

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ..policy.model import Policy
    from ..rules.job_editor import Vetoes
    from ..submission.job import Job
    from ..submission.submission import Submission
    from .applying import MatchedRules
    from .plan import JobEdits


def decide(
    policy: Policy, submission: Submission, vetoes: Vetoes | None = None, failure: Unreadable | None = None
) -> Plan:
    """With a `failure`, decide as if the description could not be read for that reason."""
    asked = opt_out.asked_by(submission)
    opted_out = bool(asked) and opt_out.is_allowed(policy, submission.submitter)
    applier = Applier(policy, opted_out, vetoes or {}, explains=not submission.is_real)
    if policy.user_defaults and not opted_out and _has_defaults(submission):
        from .user_defaults import UserDefaults

        applier.defaults = UserDefaults(submission)
    # With nothing to apply, even stdin stays as it is.
    plan = _decide_jobs(applier, submission, failure) if applier.has_work else Plan()

    where = policy.location("opt_out")
    if opted_out:
        plan.opted_out = asked
    elif asked == opt_out.FLAG and not policy.observes:
        message = f"this site does not let {submission.submitter.user} opt out; submit without {asked}"
        plan.refusals.insert(0, Note(REFUSAL, where, message))
    elif asked:
        plan.add(Note(AUDIT, where, f"{asked} is ignored: this user may not opt out"))
    return plan


def _has_defaults(submission: Submission) -> bool:
    return submission.defaults is not None or unix.exists(submission.users_file("defaults"))


def _decide_jobs(applier: Applier, submission: Submission, failure: Unreadable | None) -> Plan:
    refusals: list[Note] = []

    def apply(job: Job, matched: MatchedRules) -> JobEdits:
        edits = applier.apply(job, matched)
        if edits.refuses and len(refusals) < NOTES and not job.statement.is_empty():
            refusals.extend(edits.enforced_notes(REFUSAL))
        return edits

    def decide_all() -> Plan:
        while (
            True
        ):  # again if a rule gave the real binary an option, such as -spool, that others must know of
            options = len(submission.arguments.options)
            applier.settled.clear()
            autoclusters = Autoclusters(submission, applier.match, apply)
            plan = Plan(autoclusters.decide_all(), autoclusters.reads)
            if len(submission.arguments.options) == options:
                plan.add(*(applier.defaults.notes() if applier.defaults else ()))
                return plan

    plan = on_error.follow(applier.policy, submission, decide_all, failure)
    plan.add(*refusals)  # one that was decided stands, whatever went wrong after it
    return plan
