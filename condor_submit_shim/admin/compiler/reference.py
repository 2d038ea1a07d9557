"""The JSON Schema and the reference tables, made from what each condition, action and check declares."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from ...policy.migrations import VERSIONS
from ...policy.schemas import BOOLEAN, SCALAR, TEXT, fields, one_or_more, pairs
from ...rules import parts, value_tests
from ...rules.actions import ACTIONS
from ...rules.actions.set import VALUE
from ...rules.checks import CHECKS
from ...rules.conditions import CONDITIONS
from . import cases
from .loading import CHOICES, SEES

if TYPE_CHECKING:
    from ...policy.schemas import Schema

_NAMES = {"conditions": CONDITIONS, "actions": ACTIONS, "checks": tuple(CHECKS)}
_HEADINGS = {
    "conditions": "| Key | Compared with | At the schedd |",
    "actions": "| Action | Effect | At the schedd |",
    "checks": "| Check | Finds | Can fix |",
}


def table(kind: str) -> tuple[str, list[str]]:
    """The heading row and the other rows of a Markdown table."""
    rows = [f"| `{name}` | {_summary(kind, name)} | {_last_cell(kind, name)} |" for name in _NAMES[kind]]
    return _HEADINGS[kind], rows


def _summary(kind: str, name: str) -> str:
    return " ".join(str(parts.module(kind, name).__doc__).split("\n\n")[0].split()).removesuffix(".")


def _last_cell(kind: str, name: str) -> str:
    if kind == "checks":
        return "Yes" if parts.check(name).can_fix else "No"
    return "No" if isinstance(_part(kind, name).export, str) else "Yes"


def _part(kind: str, name: str) -> parts.Action | parts.Condition:
    return parts.action(name) if kind == "actions" else parts.condition(name)


def schema() -> Schema:
    platform = fields({"opsys": TEXT, "arch": TEXT, "require": TEXT}, "opsys", "arch")
    names = {"anyOf": [_ref("list"), {"type": "null"}]}
    scalars = {"type": "array", "items": SCALAR}
    table = {
        "anyOf": [TEXT, scalars, {"type": "object", "additionalProperties": {"anyOf": [SCALAR, scalars]}}]
    }
    top = {
        "version": {"enum": [*map(int, VERSIONS), *VERSIONS]},
        "submit_host": _described(
            "The value of SubmitHost; default: this host's full name", type="string", pattern=r"^\S+$"
        ),
        "mode": _ref("mode"),
        "on_error": _described("What to do when the shim cannot decide", enum=CHOICES["on_error"]),
        "dag_nodes": _described(
            "Whether the nodes of a DAG pass through the shim", enum=CHOICES["dag_nodes"]
        ),
        "opt_out": _described(
            "Who may opt out",
            anyOf=[{"enum": ["everyone", "nobody"]}, fields({"users": names, "groups": names})],
        ),
        "audit": _described(
            "syslog, none, or a file's path, which may hold {user}",
            type="string",
            pattern="^(syslog$|none$|/)",
        ),
        "include": _described("More policy files, as globs relative to this one", **one_or_more(TEXT)),
        "user_defaults": _described("Whether a user's own defaults hold", **BOOLEAN),
        "stamp": _described("Whether each job carries what the policy did to it", **BOOLEAN),
        "export": _described("Keep the schedd in step", **fields({"to": TEXT, "users": TEXT}, "to")),
        "tables": {"type": ["object", "null"], "additionalProperties": table},
        "patterns": {"type": ["object", "null"], "additionalProperties": table},
        "platforms": {"type": ["object", "null"], "additionalProperties": platform},
        "rules": {"type": ["array", "null"], "items": _ref("rule")},
        "checks": fields({name: _levels(name) for name in CHECKS}) | {"type": ["object", "null"]},
        "tests": {"type": ["array", "null"], "items": _ref("test")},
    }
    return {
        "$schema": "http://json-schema.org/draft-07/schema#",
        "title": "The policy of condor-submit-shim",
        **fields(top, "version"),
        "definitions": _definitions(),
    }


def _definitions() -> Schema:
    rule = {
        "name": TEXT,
        "mandatory": _described("Apply it also when the user opts out", **BOOLEAN),
        "mode": _ref("mode"),
        "on_error": _described("What becomes of a job that it cannot decide", enum=list(CHOICES["on_error"])),
        "at_schedd": _described("With false, it is for the shim alone, and is not exported", **BOOLEAN),
        "sees": _described("Whether its conditions see what earlier rules have changed", enum=list(SEES)),
        "match": _ref("conditions"),
        "unless": _ref("conditions"),
        **_of_parts("actions"),
    }
    test = {
        **dict.fromkeys(("name", "user", "submit", "directory", "defaults", "warning", "refused"), TEXT),
        "env": pairs(TEXT),
        **dict.fromkeys(("groups", "arguments", "files", "warns"), _ref("list")),
        "expect": pairs({"anyOf": [VALUE.schema, {"type": "null"}]}),
        "runs": pairs(TEXT),
    }
    return {
        "rule": fields(rule, "name") | _one_of(ACTIONS),
        "test": fields(test, "submit") | _one_of(cases.EXPECTATIONS),
        "conditions": {
            "anyOf": [
                _ref("entry"),
                {"type": "null"},
                {"type": "array", "minItems": 1, "items": _ref("entry")},
            ]
        },
        "entry": fields(_of_parts("conditions")),
        "value_test": value_tests.DEFINITION.schema,
        "mode": _described("observe changes and refuses nothing", enum=CHOICES["mode"]),
        "text": {"type": ["string", "number", "boolean"], "minLength": 1},
        "list": {"anyOf": [TEXT, {"type": "array", "items": TEXT}]},
    }


def _of_parts(kind: str) -> Schema:
    return {
        name: _described(_summary(kind, name), **_part(kind, name).option.schema) for name in _NAMES[kind]
    }


def _levels(check: str) -> Schema:
    levels = ["off", False, "warn", "refuse", *(["fix"] if parts.check(check).can_fix else [])]
    return _described(_summary("checks", check), enum=levels)


def _one_of(keys: tuple[str, ...]) -> Schema:
    return {"anyOf": [{"required": [key]} for key in keys]}


def _described(description: str, **keywords: Any) -> Schema:
    return {"description": description, **keywords}


def _ref(name: str) -> Schema:
    return {"$ref": f"#/definitions/{name}"}
