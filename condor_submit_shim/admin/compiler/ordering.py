"""Warns of rules whose order defeats them, from what each of their parts reads and writes."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from ...base.errors import Unreadable, Unsure
from ...classad.quoting import quote
from ...job.accounting import HALVES
from ...language.commands import is_attribute, is_htcondors_own, shown
from ...policy.findings import Problem
from ...policy.model import Policy, PolicyLocation, Rule, RuleAction
from ...policy.placeholders import alternatives, as_written, evaluated_by, split
from ...rules import parts
from ...rules.dependencies import identity, keys_in, keys_named_by, placeholders_of, tested_by
from .judge import sample_job

if TYPE_CHECKING:
    from ...policy.model import Template

Found = Iterator[tuple[PolicyLocation, str]]
_MOVE_IT = "move it to a later rule, with `sees: edited` if that rule's conditions need the value too"
_SAYING = ("warn", "refuse")  # a message is given even if a placeholder has no value
_TRIED = 10  # of the values that earlier rules give one key


@dataclass(frozen=True)
class _Write:
    rule: Rule
    action: RuleAction
    key: str  # as the admin spelled it

    @property
    def gives_a_value(self) -> bool:
        return self.action.name in ("set", "default")

    def __str__(self) -> str:
        return f"the `{self.action.name}` of the rule {self.rule.name}"


def warnings(policy: Policy) -> Iterator[Problem]:
    earlier: dict[str, list[_Write]] = {}
    writes = {rule: _writes_of(rule) for rule in policy.rules}
    last_defaults = {
        identity(write.key): write
        for own in writes.values()
        for write in own
        if write.action.name == "default"
    }
    for rule, own in writes.items():
        found = [
            *_reading_its_own(rule, own),
            *_reading_too_early(rule, earlier, last_defaults),
            *_reading_too_late(rule, earlier),
            *_blind_conditions(policy, rule, earlier),
            *_undoing(rule, own, earlier),
            *_charging_anew(rule, earlier),
        ]
        yield from (Problem(place.file, place.line, message) for place, message in found)
        for write in own:
            earlier.setdefault(identity(write.key), []).append(write)


def _writes_of(rule: Rule) -> list[_Write]:
    return [
        _Write(rule, action, key)
        for action in rule.actions
        for key in parts.action(action.name).keys(action.setting)
    ]


def _needed_by_actions(rule: Rule) -> Iterator[tuple[RuleAction, str, str, set[str]]]:
    """As `_reads`, with the keys that a job may lack, and without which the placeholder has no value."""
    tested = {identity(key) for entry in rule.match for name in ("job", "has") for key in entry.get(name, ())}
    for action, target, placeholder in _reads(rule):
        has_a_fallback = len(alternatives(placeholder)) > 1 and not evaluated_by(placeholder)
        if not has_a_fallback:
            yield action, target, placeholder, set(map(identity, keys_in(placeholder))) - tested - {target}


def _reading_too_early(rule: Rule, earlier: dict[str, list[_Write]], defaults: dict[str, _Write]) -> Found:
    """The rule needs a value to which only a later rule gives its default."""
    needed = [
        (action.location, keys)
        for action, _, _, keys in _needed_by_actions(rule)
        if action.name not in _SAYING
    ]
    needed += [(rule.location, tested_by(rule))] if rule.sees_edits else []
    for place, keys in needed:
        for write in (defaults[key] for key in sorted(keys & defaults.keys() - earlier.keys())):
            if write.rule is not rule:
                problem = f"the rule {rule.name} needs {shown(write.key)}, and comes before {write}"
                yield place, f"{problem}; move it after that rule"


def _reading_too_late(rule: Rule, earlier: dict[str, list[_Write]]) -> Found:
    """An earlier rule has taken the value from every job."""
    for action, _, placeholder in _reads(rule):
        for key in map(identity, keys_in(placeholder)):
            last = earlier[key][-1] if key in earlier else None
            if last and last.action.name == "unset" and not (last.rule.conditions or last.rule.observes):
                problem = f"{as_written(placeholder)} never sees the user's {shown(last.key)}, after {last}"
                yield action.location, f"{problem}; move it before that rule"


def _reading_its_own(rule: Rule, own: list[_Write]) -> Found:
    """A placeholder sees the job as the rules before its own have left it."""
    given = [write for write in own if write.gives_a_value]
    for action, target, placeholder, keys in _needed_by_actions(rule):
        if (target, placeholder) == ("arguments", "job.executable"):
            continue  # the rule puts a wrapper in front of it
        for write in (write for write in given if identity(write.key) in keys):
            is_a_copy = placeholder.startswith("job.") and write.action.name == "set"
            if not (is_a_copy and _comes_after(write, action, target)):  # or it saves the old value
                problem = (
                    f"{as_written(placeholder)} does not see the {shown(write.key)} that its own rule gives"
                )
                yield action.location, f"{problem}; {_MOVE_IT}"


def _reads(rule: Rule) -> Iterator[tuple[RuleAction, str, str]]:
    """Each placeholder of its actions, with the key that it goes into, if any."""
    for action in rule.actions:
        part = parts.action(action.name)
        pieces = {"": action.setting}
        if part.keys is list and isinstance(action.setting, dict):
            pieces = {identity(key): {key: value} for key, value in action.setting.items()}
        for key, setting in pieces.items():
            yield from ((action, key, placeholder) for placeholder in placeholders_of(part, setting))


def _comes_after(write: _Write, action: RuleAction, target: str) -> bool:
    keys = list(map(identity, write.action.setting))
    if action.name != write.action.name:
        return action.location.line < write.action.location.line
    return keys.index(target) < keys.index(identity(write.key))


def _blind_conditions(policy: Policy, rule: Rule, earlier: dict[str, list[_Write]]) -> Found:
    """With `sees: submitted` written out, the admin has thought of it."""
    actions = {action.name for action in rule.actions}
    for entries, is_exception in () if rule.sees else ((rule.match, False), (rule.unless, True)):
        for name, setting in _single_tests(entries):
            if name == "has" and is_exception and "refuse" not in actions:
                continue  # the usual way to ask whether the user has said anything
            part = parts.condition(name)
            for key in dict.fromkeys(map(identity, [*part.keys(setting), *keys_named_by(part, setting)])):
                for write in earlier.get(key, ())[-_TRIED:]:
                    if write.rule.observes <= rule.observes and _would_tell(policy, write, name, setting):
                        problem = f"the rule {rule.name} tests {shown(write.key)} as it was submitted"
                        way_out = "add `sees: edited`, or `sees: submitted` if that is meant"
                        yield rule.location, f"{problem}, and does not see what {write} gives; {way_out}"
                        break


def _single_tests(entries: list[dict[str, Any]]) -> Iterator[tuple[str, Any]]:
    for name, setting in (item for entry in entries for item in entry.items()):
        if name == "job":
            yield from ((name, {key: test}) for key, test in setting.items())
        elif name in ("has", "expr", "universe"):
            yield name, setting


def _would_tell(policy: Policy, write: _Write, condition: str, setting: Any) -> bool:
    """Whether the condition would hold with the value that is written, and does not without one."""
    if not write.gives_a_value:
        return False
    kind, template = write.action.setting[write.key]
    is_the_sites = is_attribute(write.key) and not is_htcondors_own(write.key)
    if write.action.name == "set" and not is_the_sites:
        return False  # a rule may well be about what the user had asked for
    if not (texts := _texts_of(policy, template)):
        return is_the_sites
    if _holds(policy, condition, setting, ""):
        return False
    values = (quote(text) if kind == "string" and not text.isdigit() else text for text in texts)
    return any(_holds(policy, condition, setting, f"{write.key} = {value}") for value in values)


def _texts_of(policy: Policy, template: Template) -> list[str]:
    """Empty if they cannot be told without a job."""
    if len(template) == 1:
        return template
    name, key, _ = split(template[1])
    if len(template) > 3 or not key or name not in policy.tables:
        return []
    values = dict.fromkeys(map(str, policy.table(name).values()))
    return [template[0] + value + template[2] for value in list(values)[: 10 * _TRIED]]


def _holds(policy: Policy, condition: str, setting: Any, line: str) -> bool:
    try:
        return parts.condition(condition).test(setting, sample_job(line), policy)[0]
    except (Unreadable, Unsure):
        return False


def _undoing(rule: Rule, own: list[_Write], earlier: dict[str, list[_Write]]) -> Found:
    """A `default` looks at the job as it was submitted, and of two values the later one stands."""
    for write in (write for write in own if write.gives_a_value and not rule.observes):
        before = earlier.get(identity(write.key), [])[-_TRIED:]
        is_default, key = write.action.name == "default", shown(write.key)
        if is_default and (rule.sees or any(other.action.name == "unset" for other in before)):
            continue
        lost = [other for other in before if _is_lost(other, write)]
        if lost and is_default:
            problem = f"for a job without its own {key}, this default replaces what {lost[0]} gives"
            yield write.action.location, f"{problem}; move it before that rule, or add `sees: edited`"
        elif lost:
            problem = f"for every job, this replaces the {key} that {lost[0]} gives"
            yield write.action.location, f"{problem}; move it before that rule"


def _is_lost(earlier: _Write, later: _Write) -> bool:
    if (earlier.action.name, later.action.name) == ("append", "default"):
        return True
    is_for_all = not later.rule.conditions and later.rule.mandatory >= earlier.rule.mandatory
    is_constant = len(later.action.setting[later.key][1]) == 1
    return is_for_all and is_constant and (earlier.gives_a_value or earlier.action.name == "append")


def _charging_anew(rule: Rule, earlier: dict[str, list[_Write]]) -> Found:
    """`accounting` starts from what the user asked for, whatever the rules before it have made of that."""
    for action in (action for action in rule.actions if action.name == "accounting"):
        placeholders = set(action.setting[0][1::2])  # others may read the earlier value, or have none
        if rule.conditions or rule.observes or placeholders - {"group", "user"}:
            continue
        for write in (write for key in HALVES for write in earlier.get(identity(key), [])[-_TRIED:]):
            is_a_value = write.gives_a_value or write.action.name == "rewrite"
            if is_a_value and rule.mandatory >= write.rule.mandatory:
                problem = f"for every job, this replaces the {shown(write.key)} that {write} gives"
                yield action.location, f"{problem}; move it before that rule"
                break
