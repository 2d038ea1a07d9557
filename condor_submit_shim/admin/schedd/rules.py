"""Each rule's way into the transform. A part that cannot be exported is left out."""

from __future__ import annotations

import re
from typing import Any

from ...base.errors import NotExportable
from ...policy.model import Rule
from ...rules import parts
from ...rules.checks import CHECKS
from .editor import ScheddEditor
from .syntax import string
from .transform import Edit, ExportedRule, Transform


def add_policy(transform: Transform) -> None:
    policy = transform.policy
    for rule in policy.rules:
        if rule.observes:
            transform.left_out.append(f"rule {rule.name}: it is in observe mode")
        else:
            _add_rule(transform, rule)
    if checks := [name for name in CHECKS if policy.checks.get(name) in ("fix", "refuse")]:
        transform.left_out.append(f"the checks {', '.join(checks)}: they need the submit file")
    if policy.dag_nodes == "shim":
        transform.left_out.append("dag_nodes: it needs the DAG's files")
    if policy.user_defaults:
        transform.left_out.append("user_defaults: they are in each user's home")


def _add_rule(transform: Transform, rule: Rule) -> None:
    editor = ScheddEditor(transform, exported := ExportedRule(rule))
    try:
        _add_conditions(transform, editor, exported)
    except NotExportable as reason:
        transform.left_out.append(f"rule {rule.name}: {reason}")
        listed = len(transform.left_out)
        _add_actions(editor, rule)  # only to learn what the shim may do to a job by it
        del transform.left_out[listed:]
        for edit in editor.edits:
            edit.lines = []
    else:
        _add_actions(editor, rule)
    transform.edits += _readers_first(transform, editor.edits, rule)
    for edit in editor.edits:
        transform.unknown |= set() if edit.lines else edit.writes - {"requirements"}


def _add_conditions(transform: Transform, editor: ScheddEditor, exported: ExportedRule) -> None:
    rule = exported.rule
    tests = [_any_entry(editor, rule.match)] if rule.match else []
    test = " && ".join([*tests, *([f"!{_any_entry(editor, rule.unless)}"] if rule.unless else [])]) or "true"
    transform.reading.append(f"# The rule {' '.join(re.sub(r'[$@]', '', rule.name).split())}")
    exported.matched, exported.reads = transform.flag("matched", test), transform.reads(test)
    if transform.policy.on_error == "refuse" and test != "true":
        # Only a mandatory rule refuses an account that is merely newer than the export.
        must_know = "true" if rule.mandatory else editor.account_is_known
        is_open = f"!isBoolean({test}) && {must_know}"
        undecided = ScheddEditor(transform, ExportedRule(rule, reads=exported.reads))
        undecided.refuse_if(
            is_open, string("the schedd cannot tell whether this rule applies; this site refuses such jobs")
        )
        transform.edits += undecided.edits


def _any_entry(editor: ScheddEditor, entries: list[dict[str, Any]]) -> str:
    return (
        "("
        + " || ".join(" && ".join(_test(editor, *item) for item in entry.items()) for entry in entries)
        + ")"
    )


def _test(editor: ScheddEditor, name: str, setting: Any) -> str:
    """True, false, or undefined if it cannot be known."""
    export = parts.condition(name).export
    if isinstance(export, str):
        raise NotExportable(export)
    test = editor.define(name, export(setting, editor))
    return f"(isError({test}) ? undefined : {test})"


def _add_actions(editor: ScheddEditor, rule: Rule) -> None:
    for action in rule.actions:
        part, done = parts.action(action.name), len(editor.edits)
        try:
            if isinstance(part.export, str):
                raise NotExportable(part.export)
            part.export(editor, action.setting)
            if re.search(r"'(\S*[\[|])?groups?\b", repr(action.setting)) and action.name not in (
                "refuse",
                "warn",
                "accounting",
            ):
                editor.needs_account()
        except NotExportable as reason:
            del editor.edits[done:]
            editor.leave_out(
                action.name, str(reason), part.keys(action.setting), part.looks_made(editor, action.setting)
            )


def _readers_first(transform: Transform, edits: list[Edit], rule: Rule) -> list[Edit]:
    """A placeholder sees the job as the earlier rules left it, and not as its own rule does."""
    ordered: list[Edit] = []
    for edit in edits:
        at = next(
            (at for at, item in enumerate(ordered) if item.lines and item.writes & edit.reads), len(ordered)
        )
        if edit.lines and any(
            edit.writes & (item.writes | item.reads) - {"requirements"} for item in ordered[at:]
        ):
            transform.left_out.append(
                f"rule {rule.name}, {', '.join(sorted(edit.writes))}: it reads what its own rule changes"
            )
            edit.lines = []
        ordered.insert(at, edit)
    return ordered
