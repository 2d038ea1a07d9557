"""Warns of a rule that is valid and cannot do what it seems to, whatever the other rules are."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from ...job.accounting import HALVES
from ...job.universe import UNMATCHED
from ...language.commands import command_for, shown
from ...policy.findings import Problem
from ...policy.model import Policy, Rule, RuleAction, stands_alone
from ...policy.placeholders import NAMES, alternatives, evaluated_by, split
from ...policy.tables import SHOWN_KEYS
from ...rules import parts
from ...rules.dependencies import identity, written_by
from ...rules.value_tests import templates_in
from .ordering import Found

if TYPE_CHECKING:
    from ...policy.model import Template

# The conditions that take no placeholders, each with the way out.
_PLAIN_GLOBS = {
    **dict.fromkeys(("user", "group"), "write the names out, or use {in: TABLE}"),
    **dict.fromkeys(("host", "schedd"), "write the names out"),
    "executable": "test it under `job`, where globs may hold placeholders",
}


def warnings(policy: Policy) -> Iterator[Problem]:
    for rule in policy.rules:
        found = [
            *_placing_what_is_not_matched(rule),
            *_several_for_one(policy, rule),
            *_placeholders_in_globs(policy, rule),
            *_default_without_a_gap(rule),
        ]
        yield from (Problem(place.file, place.line, message) for place, message in found)


def _placing_what_is_not_matched(rule: Rule) -> Found:
    """Jobs of some universes go to no machine of the pool."""
    universes = [universe for entry in rule.match for universe in entry.get("universe", ["*"])]
    keeps_them = not any("universe" in written_by(action) for action in rule.actions)
    if universes and keeps_them and set(universes) <= set(UNMATCHED):
        for action in (action for action in rule.actions if action.name in ("require", "run_on", "builds")):
            problem = f"`{action.name}` leaves jobs of the {' and '.join(universes)} universe alone"
            yield (
                action.location,
                f"{problem}, and the rule matches no others; remove it, or widen the `match`",
            )


def _several_for_one(policy: Policy, rule: Rule) -> Found:
    tests = [test for name, setting in rule.conditions if name in ("job", "env") for test in setting.values()]
    for template in templates_in(*map(_without_in, tests)):
        yield from ((rule.location, problem) for problem in _whole_tables(policy, template, False))
        for name in _lists_in(policy, template):
            way_out = f"test with `in: {name}`, or take one item, as in {_one_of(name)}"
            yield rule.location, f"{{{name}}} is a whole list as one text; {way_out}"
    for name, setting in rule.conditions:
        for template in parts.condition(name).expressions(setting):
            yield from ((rule.location, problem) for problem in _whole_tables(policy, template, False))
    for action in rule.actions:
        for template, is_a_list in _values_of(action):
            yield from ((action.location, problem) for problem in _whole_tables(policy, template, is_a_list))
        for name in (name for template in _single_values_of(action) for name in _lists_in(policy, template)):
            way_out = f"take one item, as in {_one_of(name)}"
            yield action.location, f"{{{name}}} is a whole list as one text; {way_out}"


def _values_of(action: RuleAction) -> Iterator[tuple[Template, bool]]:
    """Its templates, other than messages, each with whether a list is in place there."""
    part = parts.action(action.name)
    if action.name not in ("set", "default", "append"):
        templates = (*part.templates(action.setting), *part.expressions(action.setting))
        yield from ((template, False) for template in templates)
        return
    for key, value in action.setting.items():
        command = command_for(key)
        takes_one = command and not command.is_list and command.name not in ("arguments", "environment")
        for template in (*part.templates({key: value}), *part.expressions({key: value})):
            yield template, stands_alone(template) and not takes_one


def _single_values_of(action: RuleAction) -> Iterator[Template]:
    """Those that give an account, a path or a size. Other text, and an expression, may well hold a list."""
    part = parts.action(action.name)
    if action.name == "accounting":
        yield from part.templates(action.setting)
    elif action.name in ("set", "default"):
        for key, value in action.setting.items():
            command = command_for(key)
            if not command or command.is_list:
                continue
            if command.unit or "path" in command.columns or command.name in HALVES:
                yield from part.templates({key: value})


def _lists_in(policy: Policy, template: Template) -> Iterator[str]:
    """Its placeholders that can have several items."""
    for placeholder in _names_in(template):
        name, key, index = split(placeholder)
        entries = policy.table(name).values() if key and name in policy.tables else []
        has_several = name == "groups" or any(isinstance(entry, list) and len(entry) > 1 for entry in entries)
        if has_several and index is None:
            yield placeholder


def _one_of(placeholder: str) -> str:
    return "{group}" if placeholder == "groups" else f"{{{placeholder}[0]}}"


def _whole_tables(policy: Policy, template: Template, is_a_list: bool) -> Iterator[str]:
    for name in _names_in(template):
        size = policy.table(name).size if name in policy.tables else 0
        if size > 1 and not is_a_list:
            way_out = (
                f"look one entry up, as in {{{name}[user]}}, test with `in: {name}`, or write the items out"
            )
            yield f"{{{name}}} is all the keys of that table as one text; {way_out}"
        elif size > SHOWN_KEYS:
            way_out = "make the list an entry's value"
            yield f"{{{name}}} is only the first {SHOWN_KEYS} keys of that table; {way_out}"


def _names_in(template: Template) -> list[str]:
    placeholders = (placeholder for placeholder in template[1::2] if not evaluated_by(placeholder))
    return [name for placeholder in placeholders for name in alternatives(placeholder)]


def _without_in(test: dict[str, Any]) -> dict[str, Any]:
    return {
        name: _without_in(setting) if name == "not" else setting
        for name, setting in test.items()
        if name != "in"
    }


def _placeholders_in_globs(policy: Policy, rule: Rule) -> Found:
    for name, setting in rule.conditions:
        if name in _PLAIN_GLOBS and isinstance(setting, list):
            for found in re.finditer(r"\{([\w-]+)[^{}]*\}", " ".join(setting)):
                if found[1] in (*NAMES, "job", "env", *policy.tables):
                    yield rule.location, f"{found[0]} is plain text in `{name}`; {_PLAIN_GLOBS[name]}"


def _default_without_a_gap(rule: Rule) -> Found:
    given = [_sure_to_be_given(entry) for entry in rule.match]
    always = set.intersection(*given) if given else set()
    taken_away = {key for action in rule.actions if action.name == "unset" for key in written_by(action)}
    for action in (action for action in rule.actions if action.name == "default"):
        for key in (key for key in action.setting if identity(key) in always - taken_away):
            problem = f"the rule matches only jobs that have {shown(key)}, so its default fills no gap"
            yield action.location, f"{problem}; use `set`, or change the `match`"


def _sure_to_be_given(entry: dict[str, Any]) -> set[str]:
    """`has` asks for one of its keys, and `initialdir` has a value even if it is not given."""
    has = entry.get("has", [])
    return set(map(identity, [*entry.get("job", ()), *(has if len(has) == 1 else ())])) - {"initialdir"}
