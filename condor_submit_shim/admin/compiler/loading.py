"""From a policy file to plain data, or to the list of everything that is wrong with it."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from ...policy.fields import Field, Findings
from ...rules import actions, parts
from ...rules.checks import CHECKS
from ...rules.conditions import CONDITIONS
from . import document
from .cases import Case, read_case

if TYPE_CHECKING:
    from ...policy.model import Data

FORMAT = 1
CHOICES = {"mode": ("enforce", "observe"), "on_error": ("submit", "refuse"), "dag_nodes": ("direct", "shim")}
KEYS = ("version", "submit_host", *CHOICES, "opt_out", "audit", "platforms", "rules", "checks", "tests")
RULE_KEYS = ("name", "mandatory", "mode", "match", "unless", *actions.ACTIONS)


@dataclass
class Loaded:
    data: Data = field(default_factory=dict)  # usable only if there are no mistakes
    cases: list[Case] = field(default_factory=list)
    mistakes: list[tuple[int, str]] = field(default_factory=list)
    warnings: list[tuple[int, str]] = field(default_factory=list)


def load_policy(content: bytes, file: str) -> Loaded:
    try:
        node = document.compose(content)
    except document.Unreadable as error:
        return Loaded(mistakes=[(error.line, error.message)])
    if node is None:
        return Loaded(mistakes=[(1, f"the policy is empty; it needs at least `version: {FORMAT}`")])
    findings = Findings()
    fields = Field(node, "the policy", findings).fields(*KEYS, required=("version",))
    version = fields["version"].text()
    if version.isdecimal() and len(version) < 9 and int(version) > FORMAT:
        message = f"version {version} is newer than this condor-submit-shim, which reads {FORMAT}; upgrade it"
        return Loaded(mistakes=[(fields["version"].line, message)])  # all else may be valid there
    if version != str(FORMAT):
        fields["version"].fail(f"version must be {FORMAT}")
    data = _read_policy(fields, file)
    cases = [read_case(item) for item in fields["tests"].items()] if "tests" in fields else []
    return Loaded(data, cases, sorted(set(findings.mistakes.values())), findings.warnings)


def _read_policy(fields: dict[str, Field], file: str) -> Data:
    data: Data = {"file": file, "lines": {key: value.key_line for key, value in fields.items()}}
    for key, choices in CHOICES.items():
        data[key] = fields[key].choice(*choices) if key in fields else choices[0]
    data["submit_host"] = _read_host(fields["submit_host"]) if "submit_host" in fields else ""
    data["audit"] = _read_audit(fields["audit"]) if "audit" in fields else "syslog"
    data["opt_out"] = _read_opt_out(fields.get("opt_out"))

    data["platforms"] = {}
    for _, value in fields["platforms"].entries() if "platforms" in fields else []:
        data["platforms"][value.name] = _read_platform(value)
        value.platforms.append(value.name)

    names: dict[str, int] = {}
    items = fields["rules"].items() if "rules" in fields else []
    data["rules"] = [_read_rule(item, data["mode"], names) for item in items]

    data["checks"] = {}
    for name, value in fields["checks"].fields(*CHECKS).items() if "checks" in fields else []:
        data["checks"][name] = _read_level(value, fixable=can_fix(name))
        data["lines"][name] = value.line
    return data


def _read_host(value: Field) -> str:
    if any(char.isspace() for char in value.text()):
        value.fail("submit_host takes a host's name, without spaces")
    return value.text()


def _read_audit(value: Field) -> str:
    text = value.text()
    if text not in ("syslog", "none") and (not text.startswith("/") or "\n" in text):
        value.fail(f"audit cannot be {text}; use syslog, none, or a file's absolute path")
    if other := re.search(r"\{(?!user\})\w*\}", text):
        value.fail(f"unknown placeholder {other[0]}; an audit file's path may hold only {{user}}")
    return text


def _read_opt_out(value: Field | None) -> dict[str, list[str]]:
    if value and value.is_mapping:
        fields = value.fields("users", "groups")
        return {key: _names(fields[key]) if key in fields else [] for key in ("users", "groups")}
    word = value.choice("everyone", "nobody", hint="(or give users and groups)") if value else "everyone"
    return {"users": ["*"] if word == "everyone" else [], "groups": []}


def _names(value: Field) -> list[str]:
    return [] if value.is_null or value.node.value == [] else value.each(Field.text)


def _read_platform(value: Field) -> Data:
    fields = value.fields("opsys", "arch", "require", required=("opsys", "arch"))
    platform: Data = {key: fields[key].text() for key in ("opsys", "arch")}
    for key, text in platform.items():
        if not re.fullmatch(r"[\w.+-]+", text):
            fields[key].fail(f"{key} takes one word, as `condor_status -af OpSys Arch` shows it")
    if "require" in fields:
        platform["require"] = fields["require"].expression()
    return platform


def can_fix(check: str) -> bool:
    return getattr(parts.load("checks", check), "CAN_FIX", False)


def _read_level(value: Field, fixable: bool) -> str:
    if value.is_boolean and not value.boolean():  # a bare `off`, or what a YAML tool made of it
        return "off"
    if value.text() == "fix" and not fixable:
        value.fail(f"{value.name} has no fix; use off, warn or refuse")
    return value.choice("off", "warn", "refuse", *["fix"] * fixable)


def _read_rule(item: Field, mode: str, names: dict[str, int]) -> Data:
    item.name = "a rule"
    fields = item.fields(*RULE_KEYS, required=("name",))
    name = fields["name"].text()
    if name and names.setdefault(name, item.line) != item.line:
        fields["name"].fail(f"the rule on line {names[name]} is also called {name}; rename one")
    settings = [
        (key, parts.load("actions", key).read(fields[key]), fields[key].key_line)
        for key in actions.ACTIONS
        if key in fields
    ]
    if not settings and len(fields) >= len(item.entries()):  # else a misspelt key says it better
        item.fail(f"the rule {name} does nothing; give it one of: {', '.join(actions.ACTIONS)}")
    return {
        "name": name,
        "line": item.line,
        "mandatory": "mandatory" in fields and fields["mandatory"].boolean(),
        "mode": fields["mode"].choice(*CHOICES["mode"]) if "mode" in fields else mode,
        "match": _read_conditions(fields.get("match")),
        "unless": _read_conditions(fields.get("unless")),
        "actions": [setting for setting in settings if setting[1] is not None],
    }


def _read_conditions(value: Field | None) -> Data:
    fields = value.fields(*CONDITIONS) if value else {}
    return {key: parts.load("conditions", key).read(fields[key]) for key in CONDITIONS if key in fields}
