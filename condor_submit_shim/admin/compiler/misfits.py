"""Warns of a value that HTCondor will store, and that does not mean what the admin thinks."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from ...classad.expression import attributes_in, surely_parses
from ...language.commands import BOOLEAN, EXPRESSION, INTEGER, Command, command_for, is_htcondors_own, shown
from ...policy.findings import Problem
from ...policy.model import Policy, RuleAction, stands_alone
from ...policy.placeholders import as_typed
from ...rules import parts
from ...rules.dependencies import identity
from ...rules.platform_names import wrong_comparisons
from .judge import sample_job

if TYPE_CHECKING:
    from ...policy.model import Template

_SPACED_EXPRESSION = re.compile(r"\$\$\(\[(?:(?!\]\)).)*\s.*?\]\)")
_OPERATOR = re.compile(r" (?:[-+*/<>]|[<>=!]=|=[?!]=|&&|\|\|) ")
# Expressions whose value may well be a string.
_ABOUT_TEXT = ("_reason", "_expr", "_files", "_remaps")


def warnings(policy: Policy) -> Iterator[Problem]:
    for action in policy.actions:
        for message in (*_strings(action), *_split_expressions(action), *_platform_names(policy, action)):
            yield Problem(action.location.file, action.location.line, message)


def _strings(action: RuleAction) -> Iterator[str]:
    """A YAML string becomes a ClassAd string, whatever it looks like."""
    for key, (kind, template) in action.setting.items() if action.name in ("set", "default") else ():
        if kind != "string" or stands_alone(template) or template == [""]:
            continue
        text, command = as_typed(template), command_for(key)
        if command and _takes_no_string(command):
            way_out = f"use the command {command.name}, or {{expr: ...}}"
            yield f'{shown(key)} would be the string "{text}", which HTCondor cannot use; {way_out}'
        elif len(text) > 1 and text[0] == text[-1] == '"' and '"' not in text[1:-1]:
            yield f"the quotes of {text} would become part of the string; leave them out"
        elif len(template) == 1 and _looks_like_an_expression(text):
            yield f'{shown(key)} would be the string "{text}"; for an expression, write {{expr: ...}}'


def _takes_no_string(command: Command) -> bool:
    if command.name.startswith("request_"):  # a custom resource may be asked for by name
        return bool(command.unit) or command.name in ("request_cpus", "request_gpus")
    is_evaluated = command.kind in (EXPRESSION, BOOLEAN, INTEGER) or "formula" in command.columns
    return bool(command.unit or is_evaluated) and not command.name.endswith(_ABOUT_TEXT)


def _looks_like_an_expression(text: str) -> bool:
    """Only with an attribute of HTCondor's, in its usual letter case: `Physics - Theory` parses too."""
    names = re.findall(r"\b[A-Z][a-z]*[A-Z]\w+", text)
    is_about_a_job = any(
        name.lower() in attributes_in(text) and is_htcondors_own(f"MY.{name}") for name in names
    )
    return bool(_OPERATOR.search(text)) and is_about_a_job and surely_parses(text)


def _split_expressions(action: RuleAction) -> Iterator[str]:
    """A variable with a space is quoted, as is an appended argument. The schedd then reads the quotes too."""
    keys = {"append": ("environment", "arguments"), "set": ("environment",), "default": ("environment",)}
    if action.name in keys:
        words = {key: value for key, value in action.setting.items() if identity(key) in keys[action.name]}
        for template in parts.action(action.name).templates(words):
            if found := _SPACED_EXPRESSION.search("".join(template[::2])):
                problem = f"the spaces in {found[0]} get quotes, and every job would be held"
                yield f"{problem}; write {''.join(found[0].split())}, or use {{eval: ...}}"


def _platform_names(policy: Policy, action: RuleAction) -> Iterator[str]:
    """What the check `unquoted-platform` finds in a user's requirements."""
    for template in _requirements_in(action):
        text = "()".join(template[::2])
        for begin, end, correct, effect in wrong_comparisons(text, sample_job(""), policy.platforms.values()):
            yield f"`{text[begin:end]}` {effect}; write `{correct}`"


def _requirements_in(action: RuleAction) -> Iterator[Template]:
    setting = action.setting
    if action.name in ("set", "default", "append"):
        setting = {key: value for key, value in setting.items() if key.lower().endswith("requirements")}
    elif action.name != "require":
        return
    yield from parts.action(action.name).expressions(setting)
