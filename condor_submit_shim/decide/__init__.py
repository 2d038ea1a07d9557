"""decide(): from a policy and a submission to the Plan, which everything else only reads."""

from __future__ import annotations

from ..base import unix
from ..base.errors import Unreadable
from ..rules.notes import AUDIT, NOTES, REFUSAL, Note
from . import on_error, opt_out
from .applying import Applier, marks_jobs
from .autoclusters import Autoclusters
from .plan import Plan

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ..job.job import Job
    from ..policy.model import Policy
    from ..rules.job_editor import Vetoes
    from ..submission.submission import Submission
    from .plan import JobEdits
    from .user_defaults import UserDefaults


def decide(
    policy: Policy, submission: Submission, vetoes: Vetoes | None = None, failure: Unreadable | None = None
) -> Plan:
    """With a `failure`, decide as if the description could not be read for that reason."""
    asked = opt_out.asked_by(submission)
    opted_out = bool(asked) and opt_out.is_allowed(policy, submission.submitter)
    # With nothing to apply, even stdin stays as it is.
    has_work = not opted_out or marks_jobs(policy) or any(rule.mandatory for rule in policy.rules)
    plan = _decide_jobs(policy, submission, opted_out, vetoes or {}, failure) if has_work else Plan()

    where = policy.location("opt_out")
    if opted_out:
        plan.opted_out = asked
    elif asked == opt_out.FLAG and not policy.observes:
        message = f"this site does not let {submission.submitter.user} opt out; submit without {asked}"
        plan.refusals.insert(0, Note(REFUSAL, where, message))
    elif asked:
        plan.add(Note(AUDIT, where, f"{asked} is ignored: this user may not opt out"))
    return plan


def _defaults_of(submission: Submission) -> UserDefaults | None:
    if submission.defaults is None and not unix.exists(submission.users_file("defaults")):
        return None
    from .user_defaults import UserDefaults

    return UserDefaults(submission)


def _decide_jobs(
    policy: Policy, submission: Submission, opted_out: bool, vetoes: Vetoes, failure: Unreadable | None
) -> Plan:
    defaults = _defaults_of(submission) if policy.user_defaults and not opted_out else None
    refusals: list[Note] = []

    def decide_once() -> Plan:
        applier, reads = Applier(policy, submission, opted_out, vetoes, defaults), set[str]()

        def decide_job(job: Job) -> JobEdits:
            edits = applier.decide(job)
            if edits.refuses and len(refusals) < NOTES and not job.statement.is_empty():
                refusals.extend(edits.enforced_notes(REFUSAL))
            return edits

        return Plan(Autoclusters(submission, decide_job, reads).decide_all(), reads)

    def decide_all() -> Plan:
        """Again if a rule gave the real binary an option, such as -spool, that others must know of."""
        options, plan = len(submission.arguments.options), decide_once()
        if len(submission.arguments.options) > options:
            return decide_all()
        names = submission.description.names | plan.changes.keys()
        if "executable" in plan.changes and not names.isdisjoint(("copy_to_spool", "copytospool")):
            from .spooled_copy import without_a_shared_copy

            plan = without_a_shared_copy(plan, submission)
        plan.add(*(defaults.notes() if defaults else ()))
        return plan

    plan = on_error.follow(policy, submission, decide_all, failure)
    plan.add(*refusals)  # one that was decided stands, whatever went wrong after it
    return plan
