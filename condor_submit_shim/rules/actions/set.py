"""Sets values. `+Name` is a job attribute: YAML strings, numbers and booleans become ClassAd ones,
and `{expr: ...}` is an expression. Any other key is a submit command, whose text may use `$(macros)`.
"""

from __future__ import annotations

from ...language.commands import is_attribute
from ...policy.schemas import pairs

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ...policy.fields import Field
    from ..back_ends import Editor, Setting

SCHEMA = pairs({"$ref": "#/definitions/value"})


def read(field: Field) -> dict[str, Setting]:
    return field.pairs(_read_pair)


def _read_pair(name: Field, value: Field) -> tuple[str, Setting]:
    key = name.key()
    if value.is_mapping and not value.is_bare_placeholder:
        return key, ("expression", value.fields("expr", required=("expr",))["expr"].expression())
    if not is_attribute(key):
        return key, ("command", value.template(may_be_empty=True))
    constant = value.constant()
    return key, ("expression", [constant]) if constant else ("string", value.template(may_be_empty=True))


def edit(editor: Editor, values: dict[str, Setting]) -> None:
    for key, value in values.items():
        editor.set(key, value)


def keys(values: dict[str, Setting]) -> list[str]:
    return list(values)
