"""`set`: give a submit command or a job attribute this value."""

from __future__ import annotations

from ..draft import in_list, in_string
from ..quoting import literal, quote
from ..submission.commands import COMMANDS, EXPRESSION, canonical, is_attribute

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ..draft import Draft
    from ..policy.fields import Field
    from ..policy.model import Template

    Value = tuple[str, Template]  # "string", "expression" or "command", and the text

_NOT_COMMANDS = ("queue", "if", "elif", "else", "endif", "include", "use")
# The audit record holds no arguments, environment or credentials, not even the policy's own.
_PRIVATE = ("arg", "env", "password", "secret", "token", "credential")


def read(field: Field) -> dict[str, Value]:
    return field.pairs(_read_pair)


def _read_pair(name: Field, value: Field) -> tuple[str, Value]:
    key = canonical(name.text())
    word = key[3:] if is_attribute(key) else key.replace(".", "_")
    if not (word.isascii() and word.isidentifier()) or key.lower() in _NOT_COMMANDS:
        name.fail(f"{name.text()} is neither a submit command nor a +Attribute")
    if value.is_mapping and not value.is_bare_placeholder:
        return key, ("expression", value.fields("expr", required=("expr",))["expr"].expression())
    if not is_attribute(key):
        return key, ("command", value.template(may_be_empty=True))
    constant = value.constant()
    return key, ("expression", [constant]) if constant else ("string", value.template(may_be_empty=True))


def apply(draft: Draft, values: dict[str, Value]) -> None:
    for key, value in values.items():
        assign(draft, key, value)


def assign(draft: Draft, key: str, value: Value, unless: tuple[str, ...] = ()) -> None:
    public = not any(word in key.lower() for word in _PRIVATE)
    draft.set(key, _text(draft, key, *value), public=public, unless=unless)


def _text(draft: Draft, key: str, kind: str, template: Template) -> str:
    if kind == "expression":
        return draft.expression(template)
    if kind == "string":
        return literal(quote(draft.fill(template)))
    # A command is submit language, so the admin's own $(macros) stay live.
    if key in ("arguments", "environment"):
        return draft.fill(template, lambda value, before: literal(in_list(value, before)))
    if key in COMMANDS and COMMANDS[key][0] == EXPRESSION:
        return draft.fill(template, lambda value, before: literal(in_string(value, before)))
    return draft.fill(template, lambda value, _: literal(value))
