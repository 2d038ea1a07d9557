"""Adds to the job's own value, or to none. `environment` takes a mapping, and leaves a variable that the
user set. A list gets the items that it lacks, and `arguments` all. An expression takes `or` or `and`.
"""

from __future__ import annotations

from ...language.commands import command_for, is_attribute
from ...policy.schemas import TEXTS, pairs
from ...submission.values import FILE_LISTS, WORD_LISTS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from ...policy.fields import Field
    from ..back_ends import Editor

    Addition = tuple[str, Any]  # "variables", "items", "or" or "and", and what to add

SCHEMA = pairs({"anyOf": [TEXTS, pairs({"type": ["string", "number", "boolean"]})]})
_EXPRESSIONS = ("on_exit_remove", "leave_in_queue", "require_gpus", "retry_until")  # beside the plain ones


def read(field: Field) -> dict[str, Addition]:
    return field.pairs(_read_pair)


def _read_pair(name: Field, value: Field) -> tuple[str, Addition]:
    key = name.key()
    command = command_for(key)
    usual = command.name if command else key
    is_mapping = value.is_mapping and not value.is_bare_placeholder
    if usual in ("environment", "env"):
        if not is_mapping:
            value.fail("environment takes a mapping here, such as {SITE: north}")
        variables = value.pairs(
            lambda it, text: (it.variable(), text.template(may_be_empty=True)), ignore_case=False
        )
        return "environment", ("variables", variables)
    is_expression = bool(command) and (
        usual in _EXPRESSIONS or (command is not None and command.kind == "expr")
    )
    if is_expression or (is_mapping and not command):
        given = value.fields("or", "and") if is_mapping else {}
        if len(given) != 1:
            value.fail(f"{name.text()} is an expression; give it either {{or: ...}} or {{and: ...}}")
        return key, next(((word, it.expression()) for word, it in given.items()), ("or", [""]))
    if usual not in ("arguments", *FILE_LISTS, *WORD_LISTS) and (command or not is_attribute(key)):
        name.fail(
            f"{name.text()} is neither a list nor an expression, so nothing can be added to it; use `set`"
        )
    return key, ("items", value.each(lambda item: item.template()))


def edit(editor: Editor, additions: dict[str, Addition]) -> None:
    for key, (kind, setting) in additions.items():
        if kind == "and" and key.lower().removeprefix("my.") == "requirements":
            editor.add_clause(setting)
        else:
            editor.append(key, kind, setting)


def keys(additions: dict[str, Addition]) -> list[str]:
    return list(additions)
