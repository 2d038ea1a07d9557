"""The policy's own `tests:`, as data."""

from __future__ import annotations

import os
from collections.abc import Callable
from dataclasses import dataclass

from ...classad.quoting import quote
from ...policy.fields import Field

EXPECTATIONS = ("expect", "runs", "warns", "warning", "refused")
_GIVEN = ("name", "user", "groups", "arguments", "submit", "files", "env", "directory", "defaults")
KEYS = (*_GIVEN, *EXPECTATIONS)


@dataclass
class Expected:
    line: int
    expression: str  # for an attribute
    text: str  # for a command; empty if it is to have none


@dataclass
class Case:
    name: str
    file: str
    line: int
    user: str
    groups: list[str]
    arguments: list[str]
    submit: str
    files: list[str]  # stand-ins, for the builds that a rule looks for
    env: dict[str, str]
    directory: str
    defaults: str  # the user's own
    expect: dict[str, Expected]  # by attribute or command
    runs: dict[str, str] | None  # the platforms that the jobs match, each with its executable
    warns: list[str] | None  # the rules and checks that warn
    warning: str | None  # a part of a warning's message
    refused: str | None  # a part of the message


def _is_an_empty_list(field: Field) -> bool:
    return field.node.value == [] and not field.is_mapping


def read_case(item: Field) -> Case:
    item.name = "a test"
    fields = item.fields(*KEYS, required=("submit",))
    if not fields.keys() & set(EXPECTATIONS) and len(fields) >= len(item.entries()):
        item.fail("this test cannot fail; give it expect, runs, warns, warning or refused")

    def texts(key: str) -> list[str]:
        return [] if key not in fields or _is_an_empty_list(fields[key]) else fields[key].each(Field.text)

    for name in texts("files"):
        if os.path.isabs(name) or ".." in name.split("/") or name.endswith("/"):
            fields["files"].fail(f"{name} cannot be a stand-in; give a file's relative path, without ..")
    if "directory" in fields and not os.path.isabs(fields["directory"].text()):
        fields["directory"].fail("directory takes an absolute path")

    def text(key: str, default: str) -> str:
        return fields[key].text() if key in fields else default

    def texts_by(key: str, read_key: Callable[[Field], str], ignore_case: bool) -> dict[str, str]:
        if key not in fields:
            return {}
        return fields[key].pairs(lambda name, value: (read_key(name), value.text()), ignore_case)

    user = text("user", "user")
    return Case(
        name=text("name", f"the test on line {item.line}"),
        file=item.file,
        line=item.line,
        user=user,
        groups=texts("groups") or [user],
        arguments=texts("arguments"),
        submit=fields["submit"].text(),
        files=texts("files"),
        env=texts_by("env", Field.variable, ignore_case=False),
        directory=text("directory", f"/home/{user}"),
        defaults=text("defaults", ""),
        warning=text("warning", "") or None,
        expect=fields["expect"].pairs(_read_expected) if "expect" in fields else {},
        runs=texts_by("runs", Field.platform, ignore_case=True) or None,
        warns=texts("warns") if "warns" in fields else None,
        refused=_read_refused(fields["refused"]) if "refused" in fields else None,
    )


def _read_expected(key: Field, value: Field) -> tuple[str, Expected]:
    if value.is_mapping:
        text = expression = "".join(value.fields("expr", required=("expr",))["expr"].expression())
    elif value.is_null:
        text, expression = "", "undefined"
    else:
        text = value.text(may_be_empty=True)
        expression = value.constant() or quote(text)
    if key.text().islower() and key.text().isidentifier():
        key.key()  # which warns of a misspelt command: that one would always be `null`
    return key.text(), Expected(key.line, expression, text)


def _read_refused(value: Field) -> str | None:
    return ("" if value.boolean() else None) if value.is_boolean else value.text()
