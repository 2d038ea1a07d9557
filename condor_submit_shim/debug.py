"""`--shim-debug`: the shim's decisions, on stderr."""

from __future__ import annotations

from .handover.route import Handover
from .log import stderr_logger
from .plan import Plan
from .policy.model import Policy
from .submission.commands import shown
from .submission.whole import Submission

_KINDS = 20


def trace(policy: Policy, submission: Submission, plan: Plan, handover: Handover, real: str) -> None:
    log = stderr_logger("condor-submit-shim")
    submitter = submission.submitter
    log("policy", file=policy.file, rules=len(policy.rules))
    log("submitter", user=submitter.user, groups=submitter.groups, opted_out=plan.opted_out or None)
    log("description", file=submission.name, statements=len(plan.batches), kinds=len(plan.drafts))
    for draft in plan.drafts[:_KINDS]:
        log("job", at=draft.job.statement.place(), rules=draft.rules)
        for change in draft.changes.values():
            causes = [f"{name}:{line}" for name, line in change.causes]
            log("change", key=shown(change.key), value=change.text, rules=causes)
    notes = {"refusal": plan.refusals, "doubt": plan.doubts, "warning": plan.warnings, "remark": plan.remarks}
    for event, group in notes.items():
        for (name, line), message in group:
            log(event, message=message, rule=f"{name}:{line}")
    if not plan.refusals:
        log("exec", program=real, arguments=handover.words, rewritten=handover.description is not None)
