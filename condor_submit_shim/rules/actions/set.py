"""Sets values. `+Name` is a job attribute: YAML strings, numbers and booleans become ClassAd ones,
`{expr: ...}` is an expression, and `{eval: ...}` is its value at submit time. Any other key is a submit
command, whose text may use `$(macros)`.
"""

from __future__ import annotations

from ...language.commands import canonical, command_for, is_attribute
from ...policy.options import (
    EVAL,
    EXPRESSION,
    KEY,
    Option,
    either,
    fields,
    is_eval,
    is_mapping,
    mapping,
    required,
    scalar,
)
from ..parts import Action

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from ...policy.fields import Field
    from ...policy.model import Template
    from ..back_ends import Editor, Setting


def _read_scalar(field: Field) -> Setting:
    if not is_attribute(canonical(field.name)):
        return "command", field.given(field.template(may_be_empty=True))
    constant = field.constant()
    return ("expression", [constant]) if constant else ("string", field.template(may_be_empty=True))


def _read_eval(field: Field) -> Setting:
    return "string" if is_attribute(canonical(field.name)) else "command", EVAL.read(field)


def edit(editor: Editor, values: dict[str, Setting]) -> None:
    for key, value in values.items():
        editor.set(key, value)


def templates(values: dict[str, Setting]) -> list[Template]:
    return [template for _, template in values.values()]


def expressions(values: dict[str, Setting]) -> Iterator[Template]:
    for key, (kind, template) in values.items():
        command = command_for(key) if kind == "command" else None
        if kind == "expression" or (command and not command.is_text):
            yield template


_EXPRESSION = fields(required("expr", EXPRESSION)).then(lambda given: ("expression", given[0]))
VALUE = either(is_mapping, _EXPRESSION, scalar(_read_scalar))
VALUES = mapping(KEY, either(is_eval, Option(EVAL.schema, _read_eval), VALUE))
PART = Action(VALUES, edit, edit, keys=list, templates=templates, expressions=expressions)
