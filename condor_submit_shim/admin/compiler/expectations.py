"""A policy test's `expect`, held against one job."""

from __future__ import annotations

from collections.abc import Iterator

from ...classad import bindings
from ...job import marks
from ...job.changes import Change
from ...job.job import Job
from ...job.known import known_value
from ...language.commands import canonical, command_for
from .ads import Attributes, real_ad, written_ad
from .cases import Expected


def unmet(expectations: dict[str, Expected], job: Job) -> Iterator[tuple[int, str]]:
    """The line and the message of each."""
    written = written_ad(job)
    ad = (real_ad(job) if expectations else None) or written
    for key, expected in expectations.items():
        command = command_for(canonical(key)) if key.islower() and not key.startswith("+") else None
        name = key.removeprefix("+").lower()
        if command and key in (command.name, *(other for other in command.spellings if "_" in other)):
            # Some commands, such as `rank`, have their attribute's name.
            holds_as_attribute = name in command.in_ad and _holds(name, expected, ad, written)
            if holds_as_attribute or _command_holds(job, command.name, expected):
                continue
            actual = marks.with_references(known_value(job, command.name) or "not set")
            yield expected.line, f"expected {key} to be {expected.text or 'not set'}, and it is {actual}"
        elif not _holds(name, expected, ad, written):
            actual, attribute = _printed(ad.get(name, "undefined")), key.removeprefix("+")
            yield expected.line, f"expected {attribute} to be {expected.expression}, and it is {actual}"


def _holds(name: str, expected: Expected, ad: Attributes, written: Attributes) -> bool:
    """An attribute that HTCondor works over, such as Cmd, may also be expected as the job writes it."""
    wanted, command = _printed(expected.expression), command_for(f"MY.{name}")
    if command and wanted == "undefined" and name not in written:  # whatever HTCondor's default is
        return True
    is_worked_over = command and (not command.is_plain or command.is_list or "formula" in command.columns)
    as_written = _printed(written[name]) if is_worked_over and name in written else None
    return wanted in (_printed(ad.get(name, "undefined")), as_written)


def _command_holds(job: Job, name: str, expected: Expected) -> bool:
    """Whether setting the command so would change nothing."""
    if not expected.text:
        return not job.has(name)
    command = job.command(name)
    other = job.edited({name: Change(name, job.expansion.outline(expected.text))})
    beaten = [attribute.lower() for attribute in command.attributes] if command else []
    other.changes = {key: change for key, change in other.changes.items() if key not in beaten}
    ours, theirs = known_value(job, name), known_value(other, name)
    if theirs is None:
        return False
    if ours is not None and (ours.expression or ours.each) == (theirs.expression or theirs.each):
        return True
    ad, other_ad = real_ad(job), real_ad(other)
    if not (ad and other_ad and command and command.attributes):
        return bool(command and "codes" in command.columns and ours and ours.lower() == theirs.lower())
    values = list(map(ad.get, command.in_ad))
    return any(values) and values == list(map(other_ad.get, command.in_ad))


def _printed(expression: str) -> str:
    parsed = bindings.parse_expression(marks.with_references(expression))
    return expression if parsed is None else repr(bindings.load("classad2").ExprTree(parsed))
