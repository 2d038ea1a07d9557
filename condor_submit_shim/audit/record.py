"""What the audit record says of a submission. docs/auditing.md describes its fields."""

from __future__ import annotations

import time

from ..base import reasons, unix
from ..base.errors import Unreadable, Unsure
from ..base.streams import read_part
from ..job.changes import OBSERVED
from ..job.privacy import without_secrets
from ..language.commands import shown
from ..language.lines import list_items, logical_lines
from ..submission.arguments import parse_arguments
from ..submission.submitter import Submitter

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from ..decide.plan import Plan
    from ..language.description import Statement
    from ..policy.model import Policy
    from ..submission.submission import Submission

    Record = dict[str, object]

_ITEMS = 1000  # per list: rows can differ without end, and a record should not
_COUNTED_BYTES = 128 << 10  # a larger file of queue items is not read just to count them


def of(plan: Plan, policy: Policy | None, submission: Submission | None, argv: Sequence[str] = ()) -> Record:
    """After a fault, the policy may be missing, and `argv` may stand in for the submission."""
    event = "opted-out" if plan.opted_out else "handed-over"
    host = submission.host.name if submission else unix.uname().nodename
    notes = {
        "refusal": plan.refusals,
        "undecided": plan.undecided,
        "warning": plan.warnings,
        "note": plan.audit_notes,
    }
    kinds: dict[str, str] = {}  # by message
    for kind, group in notes.items():
        for note in group:
            kinds.setdefault(f"{without_secrets(note.public)} [{note.location.name}]", kind)
    rules = plan.matched
    record: Record = {
        "timestamp": time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime()),
        "event": "refused" if plan.refusals else "fault" if plan.undecided else event,
        "user": (submission.submitter if submission else Submitter.current()).user,
        "host": (policy and policy.submit_host) or host,
        "file": submission.file if submission else None,
        "rules": [rule.name for rule in rules],
        "changes": [
            {"rule": rule, "key": shown(key), "value": value and without_secrets(value), "observed": observed}
            for rule, key, value, observed in _changes(plan)
        ],
        "warnings": list(kinds)[:_ITEMS],
        "jobs": _jobs(submission.description.statements) if submission else None,
        "dry_run": (submission.arguments if submission else parse_arguments(list(argv))).is_dry_run,
        "policy": (policy and policy.digest) or None,
    }
    if kinds:
        record["kinds"] = list(kinds.values())[:_ITEMS]
    included = [rule for rule in rules if policy and rule.file != policy.file]
    if included:
        record["included"] = {rule.name: f"{rule.file}:{rule.line}" for rule in included}
    return record


def _changes(plan: Plan) -> list[tuple[str, str, str | None, bool]]:
    """Each rule, key and public value once, and whether it is only observed."""
    found: dict[tuple[str, str, str | None, bool], None] = {}
    keys = list(plan.changes)
    for edits in plan.edits:
        for change in (*[edits.changes[key] for key in keys if key in edits.changes], *edits.observed):
            for location in change.locations:
                found[location.name, change.key, change.public, change.mode == OBSERVED] = None
        if edits is plan.edits[0]:
            keys = [key for key in keys if key not in plan.common]
    return list(found)[:_ITEMS]


def _jobs(statements: list[Statement]) -> int | None:
    """None if the description was not read, or counting would take a noticeable time."""
    total = 0
    try:
        for statement in statements:
            queue = statement.queue
            steps = (queue.count.isdecimal() and int(queue.count)) or statement.steps()
            total += steps * len(range(_rows(statement))[queue.slice]) if queue.mode else steps
    except (OSError, Unreadable, Unsure, ValueError):
        return None
    return total if statements else None


def _rows(statement: Statement) -> int:
    """As len(statement.rows()), without splitting any into values. Raises Unsure."""
    queue = statement.queue
    if statement.has_read_rows:
        return len(statement.rows())
    if queue.mode == "matching" or (queue.slice.start or 0) < 0:
        raise Unsure(reasons.JOB_COUNT)
    if not queue.source:
        items = len(queue.inline if queue.mode == "from" else list_items(" ".join(queue.inline)))
    elif queue.names_a_file and _is_small(queue.source):
        items = sum(1 for _ in logical_lines(read_part(queue.source).split("\n"), comments=True))
    else:
        raise Unsure(reasons.JOB_COUNT)
    return max(items - (queue.table == ""), 0)  # a table begins with its header


def _is_small(path: str) -> bool:
    return unix.is_file(path) and unix.stat(path).st_size <= _COUNTED_BYTES
