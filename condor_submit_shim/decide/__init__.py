"""decide(): from a policy and a submission to the Plan, which everything else only reads."""

from __future__ import annotations

from ..base.errors import Unreadable
from ..rules.edits import AUDIT, REFUSAL, Note
from . import on_error, opt_out
from .applying import apply_rules, match_rules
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
    rules = [rule for rule in policy.rules if rule.mandatory or not opted_out]
    refusals: list[Note] = []

    def apply(job: Job, matched: MatchedRules) -> JobEdits:
        edits = apply_rules(policy, job, matched, opted_out, vetoes or {})
        if edits.refuses and not job.statement.is_empty():
            refusals.extend(edits.enforced_notes(REFUSAL))
        return edits

    def decide_jobs() -> Plan:
        autoclusters = Autoclusters(submission, lambda job: match_rules(rules, job), apply)
        return Plan(autoclusters.decide_all(), autoclusters.reads)

    if opted_out and not rules:
        plan = Plan()  # with nothing to apply, even stdin stays as it is
    else:
        plan = on_error.follow(policy, submission, decide_jobs, failure)
        plan.add(*refusals)  # one that was decided stands, whatever went wrong after it

    where = policy.location("opt_out")
    if opted_out:
        plan.opted_out = asked
    elif asked == opt_out.FLAG and not policy.observes:
        message = f"this site does not let {submission.submitter.user} opt out; submit without {asked}"
        plan.refusals.insert(0, Note(REFUSAL, where, message))
    elif asked:
        plan.add(Note(AUDIT, where, f"{asked} is ignored: this user may not opt out"))
    return plan
