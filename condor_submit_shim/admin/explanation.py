"""The Plan as the plain data that `explain` prints. Its shape is documented in docs/commands.md."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from ..draft import Change, Draft
from ..errors import OverLimit, Unsure
from ..handover.route import Handover
from ..kinds import Batch
from ..plan import Plan
from ..policy.matching import mismatch
from ..policy.model import Policy, Rule
from ..shim import prepare
from ..submission.commands import shown
from ..submission.whole import Submission

if TYPE_CHECKING:
    from ..draft import Note


def explanation(policy: Policy, submission: Submission, real: str) -> dict[str, Any]:
    arguments = submission.arguments
    plan, handover = (
        prepare(policy, submission) if arguments.submits else (Plan([]), Handover(arguments.words))
    )
    return {
        "policy": policy.file,
        "user": submission.submitter.user,
        "groups": submission.submitter.groups,
        "opted_out": plan.opted_out or None,
        "jobs": _kinds(plan),
        "warnings": _notes(plan.warnings),
        "notes": _notes([*plan.doubts, *plan.remarks]),
        "refusals": _notes(plan.refusals),
        "command": None if plan.refusals else [real, *handover.words],
        "description": None if plan.refusals else handover.description,
    }


def _notes(notes: list[Note]) -> list[dict[str, Any]]:
    return [
        {"rule": name, "line": line, "message": message} for (name, line), message in dict.fromkeys(notes)
    ]


def _kinds(plan: Plan) -> list[dict[str, Any]]:
    """Jobs that the same rules change in the same way are one kind."""
    counts: dict[int, int | None] = {}
    for batch in plan.batches:
        for draft, count in _counts(batch):
            counts[id(draft)] = _sum(counts.get(id(draft), 0), count)
    kinds: dict[str, dict[str, Any]] = {}
    for draft in plan.drafts:
        changes = list(_changes(draft))
        kind = kinds.setdefault(
            repr((draft.rules, changes)),
            {
                "at": draft.job.statement.place(),
                "count": 0,
                "variables": _variables(draft),
                "changes": changes,
                "rules": [_verdict(rule, draft, plan) for rule in draft.policy.rules],
            },
        )
        kind["count"] = _sum(kind["count"], counts[id(draft)])
    return list(kinds.values())


def _sum(left: int | None, right: int | None) -> int | None:
    return None if left is None or right is None else left + right


def _counts(batch: Batch) -> list[tuple[Draft, int | None]]:
    statement = batch.statement
    try:
        rows, steps = statement.selected(), statement.steps()
    except (Unsure, OverLimit):
        return [(draft, None) for draft in batch.drafts]
    found = Counter(
        id(batch.draft_of(row, step)) for row in rows for step in range(batch.steps) if batch.drafts
    )
    return [(draft, found[id(draft)] * steps // batch.steps) for draft in batch.drafts]


def _variables(draft: Draft) -> dict[str, str]:
    with suppress(Unsure, OverLimit):
        return {name: draft.job.raw(name) for name in draft.job.statement.queue.variables}
    return {}


def _changes(draft: Draft) -> Iterator[dict[str, Any]]:
    for change in draft.changes.values():
        yield _change(draft, change, observed=False)
    for change in draft.observed_changes():
        yield _change(draft, change, observed=True)


def _change(draft: Draft, change: Change, observed: bool) -> dict[str, Any]:
    job = draft.job.as_seen()
    before = None
    with suppress(Unsure):
        before = job.simplify(job.raw(change.key)) or None
    return {
        "key": shown(change.key),
        "before": before,
        "after": draft.job.simplify(change.text),
        "rules": [{"rule": name, "line": line} for name, line in change.causes],
        "unless": [shown(name) for name in change.unless],
        "observed": observed,
    }


def _verdict(rule: Rule, draft: Draft, plan: Plan) -> dict[str, Any]:
    matched = rule.name in draft.rules
    reason = None if matched else _why_not(rule, draft, plan)
    return {"rule": rule.name, "line": rule.line, "matched": matched, "reason": reason}


def _why_not(rule: Rule, draft: Draft, plan: Plan) -> str:
    if plan.opted_out and not rule.mandatory:
        return "the user has opted out"
    job, submission = draft.job, draft.submission
    try:
        key = mismatch(rule, job, submission)
    except Unsure as reason:
        return f"the shim cannot know {reason}"
    if key not in rule.match:
        held = "; ".join(f"{name}: {', '.join(map(shown, it))}" for name, it in rule.unless.items())
        return f"its `unless` holds ({held})"
    wanted = " or ".join(map(shown, rule.match[key]))
    if key == "has":
        return f"the job does not set {wanted}"
    actual = {
        "user": lambda: submission.submitter.user,
        "group": lambda: ", ".join(submission.submitter.groups),
        "schedd": lambda: submission.arguments.schedd,
        "universe": lambda: job.universe,
        "grid_type": lambda: "".join(job.grid_resource[:1]),
        "executable": lambda: job.value("executable"),
    }[key]()
    return f"{key} is {actual or 'not set'}, not {wanted}"
