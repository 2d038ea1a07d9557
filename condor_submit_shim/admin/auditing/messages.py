"""What a record's messages say that each rule did."""

from __future__ import annotations

from itertools import chain, repeat
from typing import Any

Said = tuple[str, str, str]  # the rule, the outcome and the message

_OUTCOMES = {"refusal": "refused", "warning": "warned", "undecided": "undecided", "note": "noted"}
# The notes that decide/plan.py makes of what was observed, and of options.
_NOTES = {
    "would refuse": "would_refuse",
    "would warn": "would_warn",
    "would give the options": "would_change",
    "gives the options": "changed",
}
_MESSAGE_CHARS = 1000


def said_in(record: dict[str, Any]) -> list[Said]:
    """Raises AttributeError, KeyError or TypeError if the record is damaged."""
    said = []
    # In a truncated record, either list may be the shorter one.
    for entry, kind in zip(record["warnings"], chain(record["kinds"], repeat("note"))):
        message, name = _split(entry, record["rules"])
        outcome = _OUTCOMES.get(kind)
        if outcome == "noted":
            verb, _, rest = message.partition(": ")
            outcome, message = (_NOTES[verb], rest) if verb in _NOTES else (outcome, message)
        said.append((name, outcome or "noted", message[:_MESSAGE_CHARS]))
    return said


def _split(entry: str, rules: list[str]) -> tuple[str, str]:
    """`message [rule]`. Either may hold a bracket."""
    message, _, name = entry.rpartition(" [")
    if (name := name[:-1]) not in rules:
        name = next((rule for rule in rules if entry.endswith(f" [{rule}]")), name)
        message = entry[: -len(name) - 3]
    return message, name
