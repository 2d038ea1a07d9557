"""Warns of a rule that is valid and cannot do what it seems to, from what its parts read and write."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from ...base.errors import Unreadable, Unsure
from ...classad.quoting import quote
from ...job.expansion import JobId
from ...job.job import Job
from ...language.commands import is_attribute, is_htcondors_own, shown
from ...policy.findings import Problem
from ...policy.model import Policy, PolicyLocation, Rule, RuleAction
from ...policy.placeholders import alternatives, as_written, evaluated_by, split
from ...policy.tables import SHOWN_KEYS
from ...rules import parts
from ...rules.dependencies import identity, keys_in, keys_named_by, placeholders_of, written_by
from ...rules.value_tests import templates_in
from ...submission.arguments import parse_arguments
from ...submission.submission import Submission
from ...submission.submitter import Submitter
from .judge import HOST

if TYPE_CHECKING:
    from ...policy.model import Template

Found = Iterator[tuple[PolicyLocation, str]]

_TRIED = 10  # of the values that earlier rules give one key
_SPACED_EXPRESSION = re.compile(r"\$\$\(\[(?:(?!\]\)).)*\s.*?\]\)")


@dataclass(frozen=True)
class _Write:
    rule: Rule
    action: RuleAction
    key: str  # as the admin spelled it

    def __str__(self) -> str:
        return f"the `{self.action.name}` of the rule {self.rule.name}"


def warnings(policy: Policy) -> Iterator[Problem]:
    earlier: dict[str, list[_Write]] = {}
    for rule in policy.rules:
        own = [
            _Write(rule, action, key)
            for action in rule.actions
            for key in parts.action(action.name).keys(action.setting)
        ]
        found = [
            *_reading_its_own(rule, own),
            *_blind_conditions(policy, rule, earlier),
            *_undoing(rule, own, earlier),
            *_several_for_one(policy, rule),
            *_split_expressions(rule),
        ]
        yield from (Problem(place.file, place.line, message) for place, message in found)
        for write in own:
            earlier.setdefault(identity(write.key), []).append(write)


def _reading_its_own(rule: Rule, own: list[_Write]) -> Found:
    """A placeholder sees the job as the rules before its own have left it."""
    tested = {identity(key) for entry in rule.match for name in ("job", "has") for key in entry.get(name, ())}
    for action, target, placeholder in _reads(rule):
        for key in set(map(identity, keys_in(placeholder))) - tested - {target}:
            for write in (
                own_write
                for own_write in own
                if identity(own_write.key) == key and own_write.action.name in ("set", "default")
            ):
                is_a_copy = placeholder.startswith("job.") and write.action.name == "set"
                is_saved_first = is_a_copy and _comes_after(write, action, target)
                if not (
                    is_saved_first or (len(alternatives(placeholder)) > 1 and not evaluated_by(placeholder))
                ):
                    yield (
                        action.location,
                        f"{as_written(placeholder)} does not see the {shown(write.key)} that its "
                        f"own rule gives; "
                        "move it to a later rule, "
                        "with `sees: edited` if that rule's conditions need the value too",
                    )


def _reads(rule: Rule) -> Iterator[tuple[RuleAction, str, str]]:
    """Each placeholder of its actions, with the key that it goes into, if any."""
    for action in rule.actions:
        part = parts.action(action.name)
        is_by_key = part.keys is list and isinstance(action.setting, dict)
        pieces = (
            {key: {key: value} for key, value in action.setting.items()}
            if is_by_key
            else {"": action.setting}
        )
        for key, setting in pieces.items():
            yield from (
                (action, identity(key), placeholder) for placeholder in placeholders_of(part, setting)
            )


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
                writes = [
                    earlier_write
                    for earlier_write in earlier.get(key, ())[-_TRIED:]
                    if earlier_write.rule.observes <= rule.observes
                ]
                if write := next(
                    (candidate for candidate in writes if _would_tell(policy, candidate, name, setting)), None
                ):
                    yield (
                        rule.location,
                        f"the rule {rule.name} tests {shown(write.key)} as it was submitted, "
                        f"and does not see what "
                        f"{write} gives; add `sees: edited`, or `sees: submitted` if that is meant",
                    )


def _single_tests(entries: list[dict[str, Any]]) -> Iterator[tuple[str, Any]]:
    for name, setting in (item for entry in entries for item in entry.items()):
        if name == "job":
            yield from ((name, {key: test}) for key, test in setting.items())
        elif name in ("has", "expr"):
            yield name, setting


def _would_tell(policy: Policy, write: _Write, condition: str, setting: Any) -> bool:
    """Whether the condition would hold with the value that is written, and does not without one."""
    if write.action.name not in ("default", "set"):
        return False
    kind, template = write.action.setting[write.key]
    is_the_sites = is_attribute(write.key) and not is_htcondors_own(write.key)
    if write.action.name == "set" and not is_the_sites:
        return False  # a rule may well be about what the user had asked for
    if not (texts := _texts_of(policy, template)):
        return is_the_sites
    lines = [
        f"{write.key} = {quote(text) if kind == 'string' and not text.isdigit() else text}" for text in texts
    ]
    return not _holds(policy, condition, setting, "") and any(
        _holds(policy, condition, setting, line) for line in lines
    )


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
    submission = Submission(parse_arguments(["job"]), Submitter("nobody", ["nobody"]), HOST, {})
    submission.text, submission.given_directory = f"{line}\nqueue\n", "/"
    try:
        submission.read()
        return parts.condition(condition).test(setting, Job(submission, JobId(0)), policy)[0]
    except (Unreadable, Unsure):
        return False


def _undoing(rule: Rule, own: list[_Write], earlier: dict[str, list[_Write]]) -> Found:
    """A `default` looks at the job as it was submitted, and of two values the later one stands."""
    for write in (
        own_write for own_write in own if own_write.action.name in ("default", "set") and not rule.observes
    ):
        before = earlier.get(identity(write.key), [])[-_TRIED:]
        is_default, key = write.action.name == "default", shown(write.key)
        if is_default and (
            rule.sees or any(earlier_write.action.name == "unset" for earlier_write in before)
        ):
            continue
        lost = [
            earlier_write
            for earlier_write in before
            if _is_always_lost(earlier_write, write) or (is_default and earlier_write.action.name == "append")
        ]
        if lost and is_default:
            problem = f"for a job without its own {key}, this default replaces what {lost[0]} gives"
            yield write.action.location, f"{problem}; move it before that rule, or add `sees: edited`"
        elif lost:
            problem = f"for every job, this replaces the {key} that {lost[0]} gives"
            yield write.action.location, f"{problem}; move it before that rule"


def _is_always_lost(earlier: _Write, later: _Write) -> bool:
    is_for_all = (
        not (later.rule.match or later.rule.unless) and later.rule.mandatory >= earlier.rule.mandatory
    )
    is_constant = len(later.action.setting[later.key][1]) == 1
    return is_for_all and is_constant and earlier.action.name in ("set", "default", "append")


def _several_for_one(policy: Policy, rule: Rule) -> Found:
    tests = [
        test
        for entry in (*rule.match, *rule.unless)
        for name in ("job", "env")
        for test in entry.get(name, {}).values()
    ]
    uses = [(rule.location, template, False) for template in templates_in(*map(_without_in, tests))]
    for action in rule.actions:
        takes_a_list = action.name in ("set", "default", "append")
        for template in parts.action(action.name).templates(action.setting):
            uses.append(
                (
                    action.location,
                    template,
                    takes_a_list and len(template) == 3 and not template[0] + template[2],
                )
            )
    for place, template, is_a_list in uses:
        names = [
            name
            for placeholder in template[1::2]
            if not evaluated_by(placeholder)
            for name in alternatives(placeholder)
        ]
        for name in (name for name in names if name in policy.tables and policy.table(name).size > 1):
            if not is_a_list:
                way_out = (
                    f"look one entry up, as in {{{name}[user]}}, test with `in: {name}`, "
                    f"or write the items out"
                )
                yield place, f"{{{name}}} is all the keys of that table as one text; {way_out}"
            elif policy.table(name).size > SHOWN_KEYS:
                yield (
                    place,
                    f"{{{name}}} is only the first {SHOWN_KEYS} keys of that table; "
                    f"make the list an entry's value",
                )
        if "groups" in names and place == rule.location:
            yield place, "{groups} is all of the user's groups as one text; test with `in: groups`"


def _without_in(test: dict[str, Any]) -> dict[str, Any]:
    return {
        name: _without_in(setting) if name == "not" else setting
        for name, setting in test.items()
        if name != "in"
    }


def _split_expressions(rule: Rule) -> Found:
    """An argument or variable with a space is quoted, and the schedd then reads the quotes too."""
    for action in (action for action in rule.actions if action.name == "append"):
        for key in written_by(action) & {"environment", "arguments"}:
            settings = {
                written_key: value
                for written_key, value in action.setting.items()
                if identity(written_key) == key
            }
            for template in parts.action(action.name).templates(settings):
                if found := _SPACED_EXPRESSION.search("".join(template[::2])):
                    way_out = f"write {''.join(found[0].split())}, or use {{eval: ...}}"
                    yield (
                        action.location,
                        f"the spaces in {found[0]} get quotes, and every job would be held; {way_out}",
                    )
