"""Holds the values that a policy gives commands against HTCondor, before any job meets them.

The real binary is the judge. On a machine without one, the table of commands is.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress

from ...base.errors import Unsure
from ...classad import bindings
from ...handover.asking import ads_of
from ...job.universe import numbers
from ...language.commands import (
    BOOLEAN,
    EXPRESSION,
    INTEGER,
    Command,
    command_named,
)
from ...policy.findings import GivenValue, Problem
from ...policy.model import Policy, fill
from ...policy.placeholders import as_typed, split
from ...submission.arguments import parse_arguments
from ...submission.submission import Ad, Submission
from ...submission.submitter import Submitter
from .judge import HOST, Judge

_DRY_RUNS = 20  # for one command; the table judges any further values
_JOB = {"executable": "/bin/sh"}
# What some commands need before HTCondor reads them, or takes them.
_REQUESTS = {"request_gpus": "1", "request_memory": "1", "request_disk": "1", "should_transfer_files": "yes"}
_OTHERS = dict.fromkeys(("max_retries", "deferral_time", "machine_count"), "1")
_OTHERS |= {"input": "in", "output": "out", "error": "err", "tool_daemon_cmd": "/bin/sh"}
_UNIVERSES = ("container", "docker", "globus")


def problems(policy: Policy, values: list[GivenValue], judge: Judge) -> Iterator[Problem]:
    trial = _Trial(judge)
    for value in values:
        if not (command := command_named(value.key)):
            continue
        for text in _texts_of(value, command, policy):
            if not trial.takes(command, text):
                shown = as_typed(value.template) if text == _with_stand_ins(value, command) else text
                message = f"HTCondor does not take {value.key} = {shown}; {_way_out(command)}"
                yield Problem(value.file, value.line, message)
                break


def _texts_of(value: GivenValue, command: Command, policy: Policy) -> list[str]:
    """Those that can be told without a job: itself, or with the entries of the one table that it names."""
    before, *rest = value.template
    if "$" in "".join(value.template[::2]).replace("$$(", ""):  # a macro could be anything
        return []
    if (text := _with_stand_ins(value, command)) is not None:
        return [text] if text else []
    if len(rest) != 2:
        return []
    name, key, index = split(rest[0])
    if not key or index is not None or name not in policy.tables or "|" in rest[0]:
        return []
    if policy.table(name).copies_groups:
        return []
    entries = (entry for entry in policy.table(name).values() if not isinstance(entry, list))
    texts = dict.fromkeys(str(entry).lower() if isinstance(entry, bool) else str(entry) for entry in entries)
    is_quoted_for_it = command.kind == EXPRESSION or value.key in ("arguments", "environment")
    return [] if is_quoted_for_it else [before + text + rest[1] for text in texts]


def _with_stand_ins(value: GivenValue, command: Command) -> str | None:
    """None if it depends on a placeholder's value whether HTCondor takes the text."""
    is_an_expression = command.kind == EXPRESSION or "formula" in command.columns
    if is_an_expression and "integer" not in command.columns:  # where any is one operand, or inside a string
        return fill(
            value.template, lambda _: "1", lambda one, before: f" {one}" if before[-1:].isalpha() else one
        )
    if set(value.template[1::2]) <= {"user", "group", "host"}:
        return fill(value.template, lambda _: "name")
    return None


class _Trial:
    def __init__(self, judge: Judge) -> None:
        submitter = Submitter("user", ["user"])
        self._submission = Submission(parse_arguments([]), submitter, HOST, judge.environment, judge.real)
        self._verdicts: dict[str, dict[str, bool]] = {}  # the real binary's, by command and text

    def takes(self, command: Command, text: str) -> bool:
        expression = command.as_expression(text) if command.is_plain else None
        if expression and (expression.isdigit() or expression in ("true", "false")):
            return True
        verdicts = self._verdicts.setdefault(command.name, {})
        may_ask = self._submission.real and not _depends_on_the_job(command)
        if text not in verdicts and may_ask and len(verdicts) < _DRY_RUNS:
            with suppress(Unsure):
                verdicts[text] = self._ask(command, text)
        return verdicts[text] if text in verdicts else _fits_the_table(command, text)

    def _ask(self, command: Command, text: str) -> bool:
        """With a setting too many, a valid value may fail. With one too few, HTCondor ignores any value."""
        line = {command.name: text}
        if self._ad_of(_REQUESTS | _OTHERS | line) is not None:
            return True
        return any(
            self._ad_of(fewer | line) not in (None, self._ad_of(fewer)) for fewer in (_REQUESTS, _OTHERS, {})
        )

    def _ad_of(self, lines: dict[str, str]) -> Ad | None:
        """Without the clock. None if HTCondor rejects the job, and empty for a factory, which prints none."""
        if (ads := ads_of(self._submission, [_JOB | lines])) is None:
            return None
        ad = next(ads, {})
        return {name: ad[name] for name in ad.keys() - {"qdate", "enteredcurrentstatus"}}


def _depends_on_the_job(command: Command) -> bool:
    """On its files, its credentials or the other commands of its universe."""
    starts = "universe", "use_", "docker_", "container_", "grid_"
    return "path" in command.columns or command.name.startswith(starts)


def _fits_the_table(command: Command, text: str) -> bool:
    if "$$(" in text:
        return True
    if command.name == "universe":
        return command.decoded(text).lower() in (*numbers(), *_UNIVERSES)
    if command.name == "notification":
        return text.lower() in command.codes.values()
    if not (command.unit or command.kind in (EXPRESSION, BOOLEAN, INTEGER) or "formula" in command.columns):
        return True
    parts = text.split(",") if command.unit and "(" not in text else [text]
    size = Command(command.name, "MiB", "-")
    expressions = [size.as_expression(part.strip()) if command.unit else part for part in parts]
    return all(each is not None and bindings.parse_expression(each) is not None for each in expressions)


def _way_out(command: Command) -> str:
    if command.unit:
        return "write a size such as 512MB or 2GB, or a ClassAd expression"
    if command.kind == BOOLEAN:
        return "write true or false"
    if command.kind in (EXPRESSION, INTEGER) or "formula" in command.columns:
        return "write a number or a ClassAd expression"
    if words := list(command.codes.values()):
        return f"write a word such as {' or '.join(words[:2])}"
    return "see `man condor_submit` for what it takes"
