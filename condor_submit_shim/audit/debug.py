"""`--shim-debug`: the shim's decisions, on stderr."""

from __future__ import annotations

from ..base.log import stderr_logger
from ..decide.plan import Plan
from ..handover.route import Handover
from ..language.commands import shown
from ..policy.model import Policy
from ..submission.submission import Submission

_AUTOCLUSTERS = 20


def trace(policy: Policy, submission: Submission, plan: Plan, handover: Handover, real: str) -> None:
    log = stderr_logger("condor-submit-shim")
    submitter = submission.submitter
    log("policy", file=policy.file, rules=len(policy.rules))
    log("submitter", user=submitter.user, groups=submitter.groups, opted_out=plan.opted_out or None)
    log("description", file=submission.name, statements=len(plan.queues), kinds=len(plan.edits))
    for edits in plan.edits[:_AUTOCLUSTERS]:
        log("job", at=submission.description.statements[edits.job.statement].place(), rules=edits.rules)
        for change in edits.changes.values():
            rules = [f"{it.name}:{it.line}" for it in change.locations]
            log("change", key=shown(change.key), value=change.text, rules=rules)
    notes = {
        "refusal": plan.refusals,
        "doubt": plan.undecided,
        "warning": plan.warnings,
        "remark": plan.audit_notes,
    }
    for event, group in notes.items():
        for note in group:
            log(event, message=note.message, rule=f"{note.location.name}:{note.location.line}")
    if not plan.refusals:
        log("exec", program=real, arguments=handover.words, rewritten=handover.description is not None)
