"""`--shim-debug`: the shim's decisions, on stderr."""

from __future__ import annotations

import io
from contextlib import suppress

from ..base import unix
from ..base.log import stderr_logger
from ..decide.plan import Plan
from ..handover.route import Handover
from ..job.marks import with_references
from ..language.commands import shown
from ..policy.model import Policy
from ..submission.submission import Submission

_AUTOCLUSTERS = 20


class _Stderr(io.StringIO):
    """Unbuffered, and never in the way: a full or closed stderr must not change the outcome."""

    def write(self, text: str) -> int:
        with suppress(OSError):
            unix.write(2, text.encode(errors="backslashreplace"))
        return len(text)


def trace(policy: Policy, submission: Submission, plan: Plan, handover: Handover) -> None:
    log = stderr_logger("condor-submit-shim", _Stderr())
    submitter = submission.submitter
    log("policy", file=policy.file, rules=len(policy.rules))
    log("submitter", user=submitter.user, groups=submitter.groups, opted_out=plan.opted_out or None)
    log("description", file=submission.name, statements=len(plan.queues), kinds=len(plan.edits))
    first_statement = {edits: queue.statement for queue in reversed(plan.queues) for edits in queue.edits}
    for edits in plan.edits[:_AUTOCLUSTERS]:
        log("job", at=submission.description.statements[first_statement[edits]].place(), rules=edits.rules)
        for change in edits.changes.values():
            rules = [f"{location.name}:{location.line}" for location in change.locations]
            log("change", key=shown(change.key), value=with_references(change.value), rules=rules)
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
        log(
            "exec",
            program=submission.real,
            arguments=handover.words,
            rewritten=handover.description is not None,
        )
