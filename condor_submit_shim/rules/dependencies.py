"""Which of a job's keys a rule reads and writes, from what its conditions and actions declare.

A command and its attributes are one key here, under the name that `identity` gives.
"""

from __future__ import annotations

from ..classad.expression import attributes_in
from ..language.commands import command_for
from ..policy.model import RuleAction
from ..policy.placeholders import alternatives, evaluated_by, split
from . import parts

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

    from ..policy.model import Rule, Template


def identity(key: str) -> str:
    """The command's name if there is one, else the key in lower case."""
    command = command_for(key)
    return command.name if command else key.lower()


def tested_by(rule: Rule) -> set[str]:
    """What its conditions look at. A `has` may bring in globs."""
    keys: list[str] = []
    for name, setting in rule.conditions:
        condition = parts.condition(name)
        keys += [*condition.keys(setting), *keys_named_by(condition, setting)]
    return set(map(identity, keys))


def read_by(action: RuleAction) -> set[str]:
    """What its placeholders and expressions name, in the job as earlier rules left it."""
    return set(map(identity, keys_named_by(parts.action(action.name), action.setting)))


def written_by(action: RuleAction) -> set[str]:
    """A `run` program's answer is not known beforehand, and a clause is no value that could be read."""
    return set(map(identity, parts.action(action.name).keys(action.setting)))


def part_that_writes(action: RuleAction, keys: set[str]) -> RuleAction | None:
    """As little of the action as gives these keys their values."""
    if keys.isdisjoint(written_by(action)):
        return None
    setting = action.setting
    if parts.action(action.name).keys is list:
        wanted = [key for key in setting if identity(key) in keys]
        setting = {key: setting[key] for key in wanted} if isinstance(setting, dict) else wanted
    return RuleAction(action.name, setting, action.location)


def placeholders_of(part: parts.Action | parts.Condition, setting: Any) -> list[str]:
    return [
        name for template in (*part.templates(setting), *part.expressions(setting)) for name in template[1::2]
    ]


def keys_in(placeholder: str) -> Iterator[str]:
    if expression := evaluated_by(placeholder):
        yield from _attributes_in(expression)
        yield from (key for inner in expression[1::2] for key in keys_in(inner))
        return
    for name, key, _ in map(split, alternatives(placeholder)):
        if key:
            yield from keys_in(key)
        elif name.startswith("job."):
            yield name.removeprefix("job.")


def keys_named_by(part: parts.Action | parts.Condition, setting: Any) -> Iterator[str]:
    for placeholder in placeholders_of(part, setting):
        yield from keys_in(placeholder)
    for template in part.expressions(setting):
        yield from _attributes_in(template)


def _attributes_in(expression: Template) -> list[str]:
    return [f"MY.{name}" for name in attributes_in(" ".join(expression[::2])) if "." not in name]
