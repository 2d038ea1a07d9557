"""What the audit record says of a submission. docs/policy.md describes its fields."""

from __future__ import annotations

import time

from ..base import unix
from ..language.commands import shown
from ..rules.edits import OBSERVED
from ..rules.matching import MATCHED
from ..submission.submitter import Submitter

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ..decide.plan import Plan
    from ..policy.model import Policy
    from ..submission.submission import Submission

    Record = dict[str, object]

_ITEMS = 1000  # per list: rows can differ without end, and a record should not


def of(plan: Plan, policy: Policy | None, submission: Submission | None) -> Record:
    """After a fault, the policy or the submission may be missing."""
    event = "opted-out" if plan.opted_out else "handed-over"
    host = submission.host.name if submission else unix.uname().nodename
    notes = [*plan.refusals, *plan.undecided, *plan.warnings, *plan.audit_notes]
    changes = dict.fromkeys(
        (location.name, change.key, change.public, change.mode == OBSERVED)
        for edits in plan.edits
        for change in edits.all_changes
        for location in change.locations
    )
    record: Record = {
        "timestamp": time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime()),
        "event": "refused" if plan.refusals else "fault" if plan.undecided else event,
        "user": (submission.submitter if submission else Submitter.current()).user,
        "host": (policy and policy.submit_host) or host,
        "file": submission.file if submission else None,
        "rules": list(dict.fromkeys(name for edits in plan.edits for name in edits.rules)),
        "changes": [
            {"rule": rule, "key": shown(key), "value": value, "observed": observed}
            for rule, key, value, observed in list(changes)[:_ITEMS]
        ],
        "warnings": list(dict.fromkeys(f"{note.public} [{note.location.name}]" for note in notes))[:_ITEMS],
    }
    rules = [outcome.rule for edits in plan.edits for outcome in edits.outcomes if outcome.result == MATCHED]
    if included := {it.name: f"{it.file}:{it.line}" for it in rules if policy and it.file != policy.file}:
        record["included"] = included
    return record
