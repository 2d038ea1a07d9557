"""Each rule's way into the transform. A part that does not say how it is exported is left out."""

from __future__ import annotations

from typing import Any

from ...base.errors import NotExportable
from ...policy.model import Policy, Rule
from ...rules import parts
from ...rules.checks import CHECKS
from .editor import ScheddEditor
from .transform import CAME_THROUGH_CONDOR_SUBMIT, Transform


def add_policy(transform: Transform) -> None:
    policy = transform.policy
    for rule in policy.rules:
        try:
            _add_rule(transform, rule)
        except NotExportable as reason:
            transform.left_out.append(f"rule {rule.name}: {reason}")
    if checks := [name for name in CHECKS if policy.checks.get(name) in ("fix", "refuse")]:
        transform.left_out.append(f"the checks {', '.join(checks)}: they need the submit file")


def _add_rule(transform: Transform, rule: Rule) -> None:
    if rule.observes:
        raise NotExportable("it is in observe mode")
    editor = ScheddEditor(transform, rule)
    tests = [_any_entry(editor, rule.match)] if rule.match else []
    if rule.unless:
        tests.append(f"!{_any_entry(editor, rule.unless)}")
    if rule.mandatory and (changed := _changed_by_the_shim(transform.policy, rule)):
        tests.insert(0, f"!({CAME_THROUGH_CONDOR_SUBMIT})")
        editor.leave_out("to jobs from condor_submit", f"other rules change {changed}")
    transform.reading.append(f"# The rule on line {rule.line} of the policy")
    editor.matched = editor.flag("matched", " && ".join(tests) or "true")
    for action in rule.actions:
        part = parts.load("actions", action.name)
        if export := getattr(part, "edit", None) or getattr(part, "export", None):
            export(editor, action.setting)
        else:
            editor.leave_out(action.name, _why_not(part, action.name))


def _any_entry(editor: ScheddEditor, entries: list[dict[str, Any]]) -> str:
    return "(" + " || ".join(f"({' && '.join(_tests(editor, it))}) =?= true" for it in entries) + ")"


def _tests(editor: ScheddEditor, conditions: dict[str, Any]) -> list[str]:
    tests = []
    for name, setting in conditions.items():
        part = parts.load("conditions", name)
        if not hasattr(part, "export"):
            raise NotExportable(_why_not(part, name))
        tests.append(f"({part.export(setting, editor)})")
    return tests


def _why_not(part: object, name: str) -> str:
    return getattr(part, "NOT_EXPORTED", f"`{name}` works only in the shim")


def _changed_by_the_shim(policy: Policy, rule: Rule) -> str:
    """What the rule tests and another rule may change, if anything.

    The shim matches a job as the user wrote it, but the schedd sees it after the shim's changes. A
    condition's `misled_by` says whether that could make a rule apply where the shim passed it by.
    """
    keys = {
        key.lower()
        for other in policy.rules
        for action in (other.actions if other is not rule else [])
        if hasattr(part := parts.load("actions", action.name), "keys")
        for key in part.keys(action.setting)
    }
    for entries, excepts in ((rule.unless, True), (rule.match, False)):
        for name, setting in (condition for entry in entries for condition in entry.items()):
            part = parts.load("conditions", name)
            if hasattr(part, "misled_by") and (what := part.misled_by(setting, keys, excepts)):
                return str(what)
    return ""
