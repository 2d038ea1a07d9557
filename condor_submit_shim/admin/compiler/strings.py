"""Which of a site's own attributes a policy treats as strings, for the check `unquoted-string`."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from ...language.commands import is_attribute, is_htcondors_own
from ...policy.model import Rule, stands_alone
from ...policy.placeholders import evaluated_by
from ...rules import parts
from ...rules.dependencies import placeholders_of

if TYPE_CHECKING:
    from ...rules.value_tests import Test

_KEY_OF_A_TABLE = re.compile(r"\[job\.(MY\.\w+)")
_COMPARED_TO_A_STRING = re.compile(r'(?i)(?<![\w."])(?:MY\.)?([a-z_]\w*) *(?:[=!]=|=[?!]=|is |isnt ) *"')


def string_attributes(rules: Iterable[Rule]) -> list[str]:
    keys: dict[str, str] = {}
    for key in (key for rule in rules for key in _treated_as_strings(rule)):
        if is_attribute(key) and not is_htcondors_own(key):
            keys.setdefault(key.lower(), key)
    return list(keys.values())


def _treated_as_strings(rule: Rule) -> Iterator[str]:
    placeholders: list[str] = []
    for name, setting in rule.conditions:
        placeholders += placeholders_of(parts.condition(name), setting)
        if name == "job":
            yield from (key for key, test in setting.items() if _is_about_text(test))
        elif name == "expr":
            yield from (f"MY.{found}" for found in _COMPARED_TO_A_STRING.findall("0".join(setting[::2])))
    for action in rule.actions:
        placeholders += placeholders_of(parts.action(action.name), action.setting)
        if action.name in ("set", "default"):
            for key, (kind, template) in action.setting.items():
                if kind == "string" and (
                    not stands_alone(template) or template[1] in ("user", "group", "host")
                ):
                    yield key
        elif action.name == "rewrite":
            yield from parts.action(action.name).keys(action.setting)
    for placeholder in placeholders:
        yield from _KEY_OF_A_TABLE.findall(placeholder)
        if expression := evaluated_by(placeholder):
            yield from (f"MY.{found}" for found in _COMPARED_TO_A_STRING.findall("0".join(expression[::2])))


def _is_about_text(test: Test) -> bool:
    return (
        not test.keys().isdisjoint(("in", "under", "regex"))
        or any(isinstance(choice, list) for choice in test.get("is", ()))
        or ("not" in test and _is_about_text(test["not"]))
    )
