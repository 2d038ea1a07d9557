"""What a record's messages say that each rule did."""

from __future__ import annotations

from typing import Any

from ...rules.checks import CHECKS

Said = tuple[str, str, str]  # the rule, the outcome and the message

_OUTCOMES = {"refusal": "refused", "warning": "warned", "undecided": "undecided", "note": "noted"}
# The notes that decide/plan.py makes of what was observed, and of options.
_NOTES = {
    "would refuse": "would_refuse",
    "would warn": "would_warn",
    "would give the options": "would_change",
    "gives the options": "changed",
}
_UNDECIDED = ("the shim cannot know ", "the shim cannot read the jobs: ", "the shim failed (")
_ON_ERROR = ("; this site refuses such jobs", "; tell your admin")
_OLD_NOTES = ("this DAG", "observed: ", *(f"{it}: " for it in _NOTES))
_MESSAGE_CHARS = 1000


def said_in(record: dict[str, Any]) -> list[Said]:
    """Raises AttributeError, KeyError or TypeError if the record is damaged."""
    kinds, said = record.get("kinds", ()), []
    for index, entry in enumerate(record["warnings"]):
        message, name = _split(entry, record["rules"])
        outcome = _OUTCOMES.get(kinds[index] if index < len(kinds) else _kind(record, index, message, name))
        if outcome == "noted":
            verb, _, rest = message.partition(": ")
            outcome, message = (_NOTES[verb], rest) if verb in _NOTES else (outcome, message)
        said.append((name, outcome or "noted", message[:_MESSAGE_CHARS]))
    return said


def _split(entry: str, rules: list[str]) -> tuple[str, str]:
    """`message [rule]`. Either may hold a bracket."""
    message, _, name = entry.rpartition(" [")
    if (name := name[:-1]) not in rules:
        name = next((it for it in rules if entry.endswith(f" [{it}]")), name)
        message = entry[: -len(name) - 3]
    return message, name


def _kind(record: dict[str, Any], index: int, message: str, name: str) -> str:
    """For a record that does not say, such as one of release 1.0.0. Its refusals come first."""
    is_refused = record["event"] == "refused"
    if is_refused and (index == 0 or message.endswith(_ON_ERROR)):
        return "refusal"
    if message.startswith(_UNDECIDED):
        return "undecided" if is_refused or record["event"] == "fault" else "note"
    if message.startswith(_OLD_NOTES) or name == "opt_out":
        return "note"
    # In 1.0.0, which did not count jobs, only a check could warn.
    return "refusal" if is_refused and name not in CHECKS and "jobs" not in record else "warning"
