"""The Plan as the JSON that `explain` prints; docs/commands.md has its shape. Nothing is decided here."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from ...base.errors import Unsure
from ...decide.plan import JobEdits, Plan, QueuePlan
from ...handover.route import Handover
from ...job import marks
from ...job.changes import OBSERVED, Change
from ...job.expansion import JobId
from ...job.job import Job
from ...language.commands import shown
from ...language.description import Statement
from ...policy.model import Policy, PolicyLocation
from ...rules import parts
from ...rules.matching import EXCEPTED, MATCHED, UNKNOWN, Finding, Outcome
from ...rules.notes import Note
from ...submission.submission import Submission

Json = dict[str, Any]


def explanation(policy: Policy, submission: Submission, plan: Plan, handover: Handover) -> Json:
    return {
        "policy": policy.file,
        "user": submission.submitter.user,
        "groups": submission.submitter.groups,
        "opted_out": plan.opted_out or None,
        "jobs": _kinds(policy, submission, plan),
        "warnings": _notes(plan.warnings, policy),
        "notes": _notes([*plan.undecided, *plan.audit_notes], policy),
        "refusals": _notes(plan.refusals, policy),
        "command": None if plan.refusals else [submission.real, *handover.words],
        "description": None if plan.refusals else handover.description,
    }


def _place(location: PolicyLocation, policy: Policy) -> Json:
    elsewhere = {"file": location.file} if location.file != policy.file else {}
    return {"rule": location.name, "line": location.line, **elsewhere}


def _notes(notes: list[Note], policy: Policy) -> list[Json]:
    return [_place(note.location, policy) | {"message": note.message} for note in notes]


def _kinds(policy: Policy, submission: Submission, plan: Plan) -> list[Json]:
    """Autoclusters that the same rules change in the same way are shown as one kind of job."""
    kinds: dict[str, Json] = {}
    for job, edits, count in _autoclusters(submission, plan):
        changes = [_change(job, change, policy) for change in edits.all_changes if change.locations]
        if (key := repr((edits.rules, changes))) not in kinds:
            outcomes = {outcome.rule: outcome for outcome in edits.outcomes}
            kinds[key] = {
                "at": job.statement.place(),
                "count": 0,
                "variables": _variables(job),
                "changes": changes,
                "rules": [
                    _place(rule.location, policy) | _outcome(outcomes.get(rule)) for rule in policy.rules
                ],
            }
        kinds[key]["count"] = _sum(kinds[key]["count"], count)
    return list(kinds.values())


def _sum(left: int | None, right: int | None) -> int | None:
    return None if left is None or right is None else left + right


def _autoclusters(submission: Submission, plan: Plan) -> Iterator[tuple[Job, JobEdits, int | None]]:
    """Those of each statement, with their first job and their number of jobs."""
    for queue in plan.queues:
        counts, firsts = _counts(submission.description.statements[queue.statement], queue)
        for edits in queue.edits:
            yield Job(submission, firsts.get(edits) or JobId(queue.statement)), edits, counts.get(edits)


def _counts(statement: Statement, queue: QueuePlan) -> tuple[dict[JobEdits, int], dict[JobEdits, JobId]]:
    try:
        rows, steps = statement.selected(), statement.steps()
    except Unsure:
        return {}, {}
    counts, firsts = dict.fromkeys(queue.edits, 0), dict[JobEdits, JobId]()
    for nth, row in enumerate(rows if queue.edits else ()):
        for step in range(queue.steps):
            edits = queue.edits_of(row, step)
            counts[edits] += steps // queue.steps
            firsts.setdefault(edits, JobId(statement.index, nth, step))
    return counts, firsts


def _variables(job: Job) -> dict[str, str]:
    with suppress(Unsure):
        return {name: job.expansion.field(name) for name in job.statement.queue.variables}
    return {}


def _change(job: Job, change: Change, policy: Policy) -> Json:
    before = None
    with suppress(Unsure):
        before = marks.with_references(job.text(change.key, rows=False)) or None
    after = job.edited({change.key.lower(): change}).text(change.key, rows=False)
    return {
        "key": shown(change.key),
        "before": before,
        "after": marks.with_references(after),
        "rules": [_place(location, policy) for location in change.locations],
        "unless": [],  # a change never depends on what the shim has not read
        "observed": change.mode == OBSERVED,
    }


def _outcome(outcome: Outcome | None) -> Json:
    """A rule has no outcome if the user has opted out of it."""
    return {
        "matched": outcome is not None and outcome.result == MATCHED,
        "reason": _why_not(outcome) if outcome else "the user has opted out",
        "tested": [
            {
                "condition": finding.condition,
                "wanted": _wanted(finding),
                "found": _text(finding.found),
                "holds": finding.holds,
            }
            for finding in (outcome.findings if outcome else [])
        ],
    }


def _why_not(outcome: Outcome) -> str | None:
    if outcome.result == MATCHED:
        return None
    if outcome.result == UNKNOWN:
        return f"the shim cannot know {outcome.unknown}"
    if outcome.result == EXCEPTED:
        held = "; ".join(f"{finding.condition}: {_wanted(finding)}" for finding in outcome.findings)
        return f"its `unless` holds ({held})"
    return "; ".join(_failure(finding) for finding in outcome.findings if not finding.holds)


def _failure(failed: Finding) -> str:
    if why_not := parts.condition(failed.condition).why_not:
        return why_not(failed.setting, failed.found)
    return f"{failed.condition} is {_text(failed.found) or 'not set'}, not {_wanted(failed)}"


def _wanted(finding: Finding) -> str:
    show = parts.condition(finding.condition).show
    return show(finding.setting) if show else _text(finding.setting, " or ")


def _text(value: object, separator: str = ", ") -> str:
    if isinstance(value, list):
        return separator.join(map(_text, value))
    if isinstance(value, dict):
        return ", ".join(f"{shown(key)} = {_text(item)}" for key, item in value.items())
    return "(not set)" if value is None else str(value).lower() if isinstance(value, bool) else str(value)
