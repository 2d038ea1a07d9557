"""The audit record: one JSON line per submission."""

from __future__ import annotations

import time

from .sinks import send
from .submission.commands import shown

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from .draft import Change, Note
    from .plan import Plan

    Record = dict[str, object]

_ITEMS = 1000  # per list: rows can differ without end, and a record should not
_ESCAPES = {'"': '\\"', "\\": "\\\\"}


def record(plan: Plan, user: str, host: str, file: str | None) -> Record:
    event = "opted-out" if plan.opted_out else "handed-over"
    notes = [*plan.refusals, *plan.doubts, *plan.warnings, *plan.remarks]
    warnings = [describe(note) for note in notes]
    changes: dict[tuple[str, str, str | None, bool], None] = {}
    for draft in plan.drafts:
        changes |= dict.fromkeys(entry for it in draft.changes.values() for entry in _entries(it, False))
        changes |= dict.fromkeys(entry for it in draft.observed_changes() for entry in _entries(it, True))
    return {
        "timestamp": time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime()),
        "event": "refused" if plan.refusals else "fault" if plan.doubts else event,
        "user": user,
        "host": host,
        "file": file,
        "rules": list(dict.fromkeys(name for draft in plan.drafts for name in draft.rules)),
        "changes": [
            {"rule": rule, "key": key, "value": value, "observed": observed}
            for rule, key, value, observed in list(changes)[:_ITEMS]
        ],
        "warnings": list(dict.fromkeys(warnings))[:_ITEMS],
    }


def describe(note: Note) -> str:
    (name, _), message = note
    return f"{message} [{name}]"


def write(sink: str, entry: Record) -> None:
    """Never raises: a submission must not fail for want of its record."""
    if sink == "none":
        return
    try:
        render: Callable[[object], str] = to_json
        if entry["event"] in ("refused", "fault"):
            from .log import record_renderer  # off the routine path: structlog is slow to import

            render = record_renderer() or to_json
        send(sink, entry, render)
    except Exception:
        pass


def to_json(value: object) -> str:
    """As json.dumps writes it, which would cost every submission the import of re."""
    if isinstance(value, dict):
        return "{" + ", ".join(f"{to_json(key)}: {to_json(it)}" for key, it in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(to_json, value)) + "]"
    if not isinstance(value, str):
        return "null" if value is None else str(value).lower()
    if not (value.isascii() and value.isprintable()):
        return '"' + "".join(map(_escape, value)) + '"'
    return '"' + value.replace("\\", "\\\\").replace('"', '\\"') + '"'


def _escape(char: str) -> str:
    if " " <= char <= "~":
        return _ESCAPES.get(char, char)
    units = char.encode("utf-16-be", "surrogatepass").hex()
    return "".join("\\u" + units[at : at + 4] for at in range(0, len(units), 4))


def _entries(change: Change, observed: bool) -> list[tuple[str, str, str | None, bool]]:
    return [(name, shown(change.key), change.public, observed) for name, _ in change.causes]
