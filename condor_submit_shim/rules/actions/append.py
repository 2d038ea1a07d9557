"""Adds to the job's own value, or to none. `environment` takes a mapping, and leaves a variable that the
user set. A list gets the items that it lacks, and `arguments` all. An expression takes `or` or `and`.
"""

from __future__ import annotations

from ...language.commands import EXPRESSION, canonical, columns_of, command_for, is_attribute
from ...policy import options
from ..parts import Action

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

    from ...policy.fields import Field
    from ...policy.model import Template
    from ..back_ends import Editor

    Addition = tuple[str, Any]  # "variables", "items", "or" or "and", and what to add


def edit(editor: Editor, additions: dict[str, Addition]) -> None:
    for key, (kind, setting) in additions.items():
        if kind == "and" and key.lower().removeprefix("my.") == "requirements":
            editor.add_clause(setting)
        else:
            editor.append(key, kind, setting)


def templates(additions: dict[str, Addition]) -> Iterator[Template]:
    for kind, setting in additions.values():
        yield from setting.values() if kind == "variables" else setting if kind == "items" else ()


def expressions(additions: dict[str, Addition]) -> list[Template]:
    return [setting for kind, setting in additions.values() if kind in ("or", "and")]


# What a value may be depends on its key, which is the field's name.


def _is_environment(key: str) -> bool:
    command = command_for(canonical(key))
    return command is not None and command.name in ("environment", "env")


def _takes_variables(field: Field) -> bool:
    if _is_environment(field.name) and not options.is_mapping(field):
        field.fail("environment takes a mapping here, such as {SITE: north}")
    return _is_environment(field.name)


def _takes_an_operand(field: Field) -> bool:
    command = command_for(canonical(field.name))
    if not command:
        return options.is_mapping(field) and not options.is_eval(field)
    is_expression = command.kind == EXPRESSION or "formula" in command.columns
    if is_expression and not options.is_mapping(field):
        _needs_one_operator({}, field)
    return is_expression


def _needs_one_operator(given: dict[str, Template], field: Field) -> None:
    if len(given) != 1:
        field.fail(f"{field.name} is an expression; give it either {{or: ...}} or {{and: ...}}")


def _needs_a_list(_: object, field: Field) -> None:
    key = canonical(field.name)
    command = command_for(key)
    if not (command.name == "arguments" or command.is_list if command else is_attribute(key)):
        field.fail(
            f"{field.name} is neither a list nor an expression, so nothing can be added to it; use `set`"
        )


def _note_the_words(items: list[Template], field: Field) -> None:
    """For HTCondor to judge. It takes any argument, and any name of a file."""
    if "words" in columns_of(canonical(field.name)):
        for item in items:
            field.given(item)


_VARIABLES = options.mapping(options.VARIABLE, options.TEMPLATE_OR_EMPTY, ignore_case=False)
_OPERAND = options.some_of({"or": options.EXPRESSION, "and": options.EXPRESSION}).checked(_needs_one_operator)
_ITEMS = options.one_or_more(options.TEMPLATE).checked(_needs_a_list).checked(_note_the_words)
_ADDITION: options.Option[Addition] = options.either(
    _takes_variables,
    _VARIABLES.then(lambda variables: ("variables", variables)),
    options.either(
        _takes_an_operand,
        _OPERAND.then(lambda given: next(iter(given.items()), ("or", [""]))),
        _ITEMS.then(lambda items: ("items", items)),
    ),
)
_KEY = options.KEY.then(lambda key: "environment" if _is_environment(key) else key)
PART = Action(
    options.mapping(_KEY, _ADDITION), edit, edit, keys=list, templates=templates, expressions=expressions
)
