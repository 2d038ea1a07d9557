"""From a policy's files to plain data, or to the list of everything that is wrong with them."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from ...policy import migrations, placeholders, tables
from ...policy.fields import Field
from ...policy.findings import Findings, GivenValue, Problem
from ...policy.migrations import VERSIONS
from ...policy.model import Rule, on_error_of
from ...policy.snapshot import Snapshot
from ...rules import actions, index, parts
from ...rules.checks import CHECKS
from ...rules.conditions import CONDITIONS
from . import document
from .cases import Case, read_case
from .strings import string_attributes
from .table import Table
from .table_files import read_table

if TYPE_CHECKING:
    from ...policy.model import Data

    Fields = dict[str, Field]

CHOICES = {"mode": ("enforce", "observe"), "on_error": ("submit", "refuse"), "dag_nodes": ("shim", "direct")}
SEES = ("submitted", "edited")
INCLUDED_KEYS = ("version", "tables", "patterns", "platforms", "rules", "tests")
_SETTINGS = (
    "submit_host",
    *CHOICES,
    "opt_out",
    "audit",
    "checks",
    "include",
    "user_defaults",
    "export",
    "stamp",
)
KEYS = (*INCLUDED_KEYS, *_SETTINGS)
_BESIDE_ACTIONS = ("name", "mandatory", "mode", "on_error", "at_schedd", "sees", "match", "unless")
RULE_KEYS = (*_BESIDE_ACTIONS, *actions.ACTIONS)


@dataclass
class Loaded:
    data: Data = field(default_factory=dict)  # usable only if there are no mistakes
    cases: list[Case] = field(default_factory=list)
    mistakes: list[Problem] = field(default_factory=list)
    warnings: list[Problem] = field(default_factory=list)
    values: list[GivenValue] = field(default_factory=list)


def load_policy(content: bytes, file: str, snapshot: Snapshot | None = None) -> Loaded:
    findings = Findings(snapshot=snapshot or Snapshot(file))
    top = _top_of(content, file, findings)
    if top is None:
        message = f"the policy is empty; it needs at least `version: {VERSIONS[-1]}`"
        return Loaded(mistakes=list(findings.mistakes.values()) or [Problem(file, 1, message)])
    main = top.fields(*KEYS, required=("version",))
    version = main["version"].text()
    if version.isdecimal() and len(version) < 9 and int(version) > int(VERSIONS[-1]):
        message = (
            f"version {version} is newer than this condor-submit-shim, which reads {VERSIONS[-1]}; upgrade it"
        )
        return Loaded(mistakes=[Problem(file, main["version"].line, message)])  # all else may be valid there
    if version not in VERSIONS:
        main["version"].fail(f"version must be {' or '.join(VERSIONS)}")
        version = VERSIONS[-1]
    findings.placeholders = migrations.placeholders_of(version)
    files = [main, *_included(main, version, findings)]
    read_tables = _read_tables(files, findings)
    data = _read_settings(main, file)
    data["platforms"] = _read_platforms(files, findings)
    data["tables"] = {table.name: tables.data_for(table.entries, table.has_patterns) for table in read_tables}
    names: dict[str, Field] = {}
    rules = [_read_rule(item, data, names) for item in _items(files, "rules")]
    data["rules"] = migrations.rules_of(version, rules, findings.warn)
    for table in read_tables:
        table.mind_its_use()
    data["strings"] = [] if findings.mistakes else string_attributes(map(Rule, data["rules"]))
    data["index"] = None if findings.mistakes else index.build(data["rules"])
    cases = [read_case(item) for item in _items(files, "tests")]
    mistakes = sorted(set(findings.mistakes.values()))
    return Loaded(data, cases, mistakes, findings.warnings, findings.values)


def _top_of(content: bytes, file: str, findings: Findings) -> Field | None:
    try:
        node = document.compose(content)
    except document.Unreadable as error:
        findings.fail(file, error.line, error.message)
        return None
    return None if node is None else Field(node, "the policy", findings, file)


def _included(main: Fields, version: str, findings: Findings) -> Iterator[Fields]:
    paths: dict[str, Field] = {}
    for item in main["include"].each(lambda item: item) if "include" in main else []:
        found = findings.snapshot.included_by(item.text())
        if found is None:
            item.fail(f"there is no file {item.text()} to include; give a path relative to the policy")
        paths |= dict.fromkeys(found or [], item)
    for path in sorted(paths, key=lambda item: (os.path.basename(item), item)):
        try:
            top = _top_of(findings.snapshot.read(Path(path), document.MAX_BYTES), path, findings)
        except OSError as error:
            paths[path].fail(f"cannot include {path}: {error.strerror}")
            continue
        for key, value in top.entries() if top else []:
            if value.name in KEYS and value.name not in INCLUDED_KEYS:
                key.fail(f"an included file cannot have `{value.name}`; that belongs in the main policy")
        fields = top.fields(*INCLUDED_KEYS) if top else {}
        if "version" in fields and fields["version"].text() != version:
            fields["version"].fail(f"the main policy has version {version}; give this file the same, or none")
        yield fields


def _items(files: list[Fields], key: str) -> list[Field]:
    return [item for fields in files if key in fields for item in fields[key].items()]


def _named(files: list[Fields], *keys: str) -> Fields:
    """The entries under these keys in all files, each name once."""
    found: Fields = {}
    mappings = [fields[key] for fields in files for key in keys if key in fields]
    for name, value in (entry for mapping in mappings for entry in mapping.entries()):
        if (first := found.setdefault(value.name, value)) is not value:
            name.fail(f"{value.name} is also defined at {first.file}:{first.key_line}; keep one")
    return found


def _read_settings(fields: Fields, file: str) -> Data:
    data: Data = {"file": file, "lines": {key: value.key_line for key, value in fields.items()}}
    for key, choices in CHOICES.items():
        data[key] = fields[key].choice(*choices) if key in fields else choices[0]
    data["submit_host"] = _read_host(fields["submit_host"]) if "submit_host" in fields else ""
    data["audit"] = _read_audit(fields["audit"]) if "audit" in fields else "syslog"
    data["opt_out"] = _read_opt_out(fields.get("opt_out"))
    data["user_defaults"] = "user_defaults" in fields and fields["user_defaults"].boolean()
    data["stamp"] = "stamp" in fields and fields["stamp"].boolean()
    data["export"] = _read_export(fields["export"]) if "export" in fields else {}
    data["checks"] = {}
    for name, value in fields["checks"].fields(*CHECKS).items() if "checks" in fields else []:
        data["checks"][name] = _read_level(value, fixable=parts.check(name).can_fix)
        data["lines"][name] = value.line
    return data


def _read_tables(files: list[Fields], findings: Findings) -> list[Table]:
    named, patterns = _named(files, "tables", "patterns"), _named(files, "patterns")
    findings.tables = {name: set() for name in named}
    for name, value in named.items():
        if name in (*placeholders.NAMES, "job", "env") or not re.fullmatch(r"[A-Za-z_][\w-]*", name):
            findings.fail(
                value.file, value.key_line, f"a table cannot be called {name}; give it a word of its own"
            )
    return [read_table(value, name in patterns) for name, value in named.items()]


def _read_platforms(files: list[Fields], findings: Findings) -> Data:
    named = _named(files, "platforms")
    findings.platforms = list(named)
    return {name: _read_platform(value) for name, value in named.items()}


def _read_export(value: Field) -> dict[str, str]:
    given = value.fields("to", "users", required=("to",))
    return {key: os.path.join(os.path.dirname(value.file), item.text()) for key, item in given.items()}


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


def _read_level(value: Field, fixable: bool) -> str:
    if value.is_boolean and not value.boolean():  # a bare `off`, or what a YAML tool made of it
        return "off"
    if value.text() == "fix" and not fixable:
        value.fail(f"{value.name} has no fix; use off, warn or refuse")
    return value.choice("off", "warn", "refuse", *["fix"] * fixable)


def _read_rule(item: Field, policy: Data, names: Fields) -> Data:
    item.name = "a rule"
    fields = item.fields(*RULE_KEYS, required=("name",))
    name = fields["name"].text()
    if name and (first := names.setdefault(name, item)) is not item:
        where = f"on line {first.line}" if first.file == item.file else f"at {first.file}:{first.line}"
        fields["name"].fail(f"the rule {where} is also called {name}; rename one")
    settings = [
        (key, parts.action(key).option.read(fields[key]), fields[key].key_line)
        for key in actions.ACTIONS
        if key in fields
    ]
    if not settings and len(fields) >= len(item.entries()):  # else a misspelt key says it better
        item.fail(f"the rule {name} does nothing; give it one of: {', '.join(actions.ACTIONS)}")
    rule: Data = {
        "name": name,
        "file": item.file,
        "line": item.line,
        "mandatory": "mandatory" in fields and fields["mandatory"].boolean(),
        "mode": policy["mode"],
        **{key: fields[key].choice(*CHOICES[key]) for key in ("mode", "on_error") if key in fields},
        "at_schedd": "at_schedd" not in fields or fields["at_schedd"].boolean(),
        "sees": fields["sees"].choice(*SEES) if "sees" in fields else "",
        "match": _read_conditions(fields.get("match")),
        "unless": _read_conditions(fields.get("unless")),
        "actions": [setting for setting in settings if setting[1] is not None],
    }
    return rule | {"on_error": on_error_of(rule, policy)}


def _read_conditions(value: Field | None) -> list[Data]:
    """A mapping, or a list of them."""
    entries = []
    for item in [] if not value else value.each(lambda item: item):
        fields = item.fields(*CONDITIONS)
        if item is not value and not item.entries():
            item.fail(f"this entry of {item.name} has no condition; give it one, or remove it")
        entries.append(
            {key: parts.condition(key).option.read(fields[key]) for key in CONDITIONS if key in fields}
        )
    return [entry for entry in entries if entry]
