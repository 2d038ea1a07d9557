"""`stamp: true` at the schedd: the steps that write what the rules do. job/stamp.py has the format."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import combinations
from typing import TYPE_CHECKING

from ...base.errors import NotExportable
from ...classad.tree import FALSE, STRING, TRUE, WORD, Expr, any_of, constant, fn, holds, joined, name
from ...job import stamp
from ...language.commands import command_for, is_private, shown
from ...rules.dependencies import keys_in
from .edits import STAMPING, Draft, Edit, ExportedRule, Statement, Step, arrived, assign, delete
from .job_values import job_value
from .strings import is_absent, line_of

if TYPE_CHECKING:
    from ...policy.model import Template
    from .placeholders import Placeholders

_SECRET = r"://([^/ ]+@|[^ ?]*[?][^ ,]+)"  # as job/privacy.py finds it in a URL
# A whole value for which `stamp.recorded` gives `?`.
_MISREAD = (
    rf"(?s)^(?=.{{{stamp.VALUE_CHARS + 1}}}|.*((^| )([|]|->)( |$)|[$][$][(]|\x5c$|[[:cntrl:]]|{_SECRET})).+"
)
_SAME_COMMAND = {"accountinggroup": "acctgroup"}  # what follows from another attribute has no entry
_SPELLINGS = {"Args": "Arguments", "Env": "Environment"}  # the old syntax and the new make one entry


def beginning(draft: Draft, is_inherited: Expr) -> list[Step]:
    """A stamp by the job's author goes. Of its cluster's, a factory's job keeps only the changes."""
    notes = (stamp.WARNINGS, stamp.UNDECIDED, stamp.OBSERVED)
    return [
        Step(TRUE, [assign(stamp.POLICY, constant(draft.policy.digest)), delete(stamp.RULES)]),
        Step(any_of(~is_absent(attribute) for attribute in notes), list(map(delete, notes))),
        Step(~is_absent(stamp.CHANGES) & ~is_inherited, [delete(stamp.CHANGES)]),
    ]


def naming(draft: Draft, exported: ExportedRule) -> Edit:
    label, rules = stamp.label(exported.rule.name), name(stamp.RULES)
    adding = assign(stamp.RULES, _extended(stamp.RULES, ",", label))
    if exported.needs_schedd:  # the shim may have decided it, or not
        return Edit(exported, STAMPING, [Step(~holds(fn.stringListMember(label, rules, ",")), [adding])])
    return Edit(exported, STAMPING, [Step(TRUE, [adding])], draft.is_fresh)


def recording(draft: Draft, edit: Edit, gate: Expr) -> tuple[Expr, list[Step]]:
    """The steps that go before an edit, and the jobs that get them. The shim's jobs have their record."""
    if draft.is_fresh not in gate.terms() and not edit.rule.needs_schedd:
        gate &= arrived(draft.is_fresh | ~edit.looks_made)
    if edit.what == "refuse":
        return gate, []
    return gate, list(_entries(draft, edit, stamp.WARNINGS if edit.what == "warn" else stamp.CHANGES))


def observing(draft: Draft, edits: list[Edit]) -> list[Edit]:
    """For a rule in observe mode: only the record of its edits."""
    entries = {edit: list(_entries(draft, edit, stamp.OBSERVED)) for edit in edits}
    return [
        Edit(edit.rule, "observe", steps, edit.when & draft.is_fresh)
        for edit, steps in entries.items()
        if steps
    ]


def in_public(message: Template) -> Template:
    public = message[:1]
    for placeholder, following in zip(message[1::2], message[2::2]):
        if any(map(is_private, keys_in(placeholder))):
            public[-1] += "(not recorded)" + following
        else:
            public += [placeholder, following]
    return public


def clause_of(template: Template, placeholders: Placeholders) -> Expr:
    is_plain = all("".join(template[:at:2]).count('"') % 2 for at in range(1, len(template), 2))
    is_shown = is_plain and in_public(template) == template
    return placeholders.string(template) if is_shown else constant(stamp.UNKNOWN)


def _entries(draft: Draft, edit: Edit, attribute: str) -> Iterator[Step]:
    def adding(when: Expr, *pieces: Expr | str) -> Step:
        entry = joined(f"{stamp.label(edit.rule.rule.name)}: ", *pieces)
        return Step(when, [assign(attribute, _extended(attribute, stamp.BETWEEN, entry))])

    if edit.says and edit.steps and edit.what in ("warn", "refuse"):
        kind = {"warn": "warning: ", "refuse": "refusal: "}[edit.what] if attribute == stamp.OBSERVED else ""
        yield adding(edit.steps[0].when, kind, _as_message(edit.says))
    elif edit.says and edit.steps:
        yield adding(edit.steps[0].when, stamp.CLAUSE, _recorded(edit.says))
    for target, made in _by_attribute(edit).items():
        command = None if target.lower() in _SAME_COMMAND else command_for(f"MY.{target}")
        key = command.name if command else f"MY.{target}"
        are_alternatives = all(
            one.when & other.when == FALSE for (one, _), (other, _) in combinations(made, 2)
        )
        before = _before(draft, key, target)
        for alike in [[item] for item in made] if are_alternatives else [made]:
            after = _after(edit, key, [statement for _, statement in alike])
            yield adding(
                any_of(step.when for step, _ in alike), f"{shown(key)} = ", before, stamp.ARROW, after
            )


def _extended(attribute: str, between: str, entry: Expr | str) -> Expr:
    return joined(joined(name(attribute), between).otherwise(""), entry)


def _by_attribute(edit: Edit) -> dict[str, list[tuple[Step, Statement]]]:
    """The statements that make the edit, without those that only serve them."""
    found: dict[str, list[tuple[Step, Statement]]] = {}
    wanted = edit.writes - {"requirements", "wantcontainer"}
    for step in edit.steps:
        for statement in step.statements:
            if statement.changes in wanted and statement.verb != "DEFAULT":
                target = statement.attribute
                found.setdefault(_SPELLINGS.get(target, target), []).append((step, statement))
    written = set(map(str.lower, found))
    return {
        target: made for target, made in found.items() if _SAME_COMMAND.get(target.lower()) not in written
    }


def _before(draft: Draft, key: str, attribute: str) -> Expr:
    try:
        found = job_value(key, draft.host, as_written=False)
    except NotExportable:
        return is_absent(attribute).then("", stamp.UNKNOWN)
    if is_private(key):
        return found.is_given.then(stamp.UNKNOWN, "")
    if not command_for(key):
        return _recorded(line_of(attribute))
    text = _as_written(key, found.value, line_of(attribute)) if found.attribute else found.text
    return found.is_given.then(_recorded(text), "")


def _after(edit: Edit, key: str, statements: list[Statement]) -> Expr:
    """Where that cannot be told before the edit is made, the ad itself shows it."""
    (verb, value), *others = dict.fromkeys((statement.verb, statement.value) for statement in statements)
    if not others and value is None:
        return constant("")
    is_secret = is_private(key) or any(is_private(f"MY.{attribute}") for attribute in edit.reads)
    if others or value is None or is_secret:
        return constant(stamp.UNKNOWN)
    if value.kind == STRING:
        return constant(stamp.recorded(value.head if command_for(key) else str(value)))
    if verb == "SET" and value.kind == WORD and "$(" not in value.head:
        return constant(value.head + (_unit(key) if value.head.isdigit() else ""))
    if verb == "EVALSET" and command_for(key) and not (value.reads & edit.writes and len(edit.steps) > 1):
        return _recorded(fn.string(value).otherwise(""))
    return constant(stamp.UNKNOWN)


def _as_written(key: str, value: Expr, source: Expr) -> Expr:
    if unit := _unit(key):
        return joined(source, fn.regexp("^[0-9]+$", source).then(unit, ""))
    return fn.isString(value).then(value, source)


def _unit(key: str) -> str:
    command = command_for(key)
    return "" if not (command and command.unit) else "MB" if command.unit > 1024 else "KB"


def _recorded(text: Expr) -> Expr:
    if text.kind == STRING:
        return constant(stamp.recorded(text.head))
    return fn.replace(_MISREAD, text, stamp.UNKNOWN)


def _as_message(text: Expr) -> Expr:
    if text.kind == STRING:
        return constant(stamp.as_message(text.head))
    public = fn.replaceAll(r"://\K[^/ ]+(?=@)|://[^ ?]*[?]\K[^ ,]+", text, "(not recorded)")
    return fn.replaceAll(r"[|[:cntrl:]]|[$](?=[$][(])|\x5c$", fn.substr(public, 0, stamp.VALUE_CHARS), "/")
