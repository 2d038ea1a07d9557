"""Sets values. `+Name` is a job attribute: YAML strings, numbers and booleans become ClassAd ones,
and `{expr: ...}` is an expression. Any other key is a submit command, whose text may use `$(macros)`.
"""

from __future__ import annotations

from ...language.commands import canonical, is_attribute
from ...policy.options import EXPRESSION, KEY, either, fields, is_mapping, mapping, required, scalar
from ..parts import Action

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ...policy.fields import Field
    from ..back_ends import Editor, Setting


def _read_scalar(field: Field) -> Setting:
    if not is_attribute(canonical(field.name)):
        return "command", field.given(field.template(may_be_empty=True))
    constant = field.constant()
    return ("expression", [constant]) if constant else ("string", field.template(may_be_empty=True))


def edit(editor: Editor, values: dict[str, Setting]) -> None:
    for key, value in values.items():
        editor.set(key, value)


_EXPRESSION = fields(required("expr", EXPRESSION)).then(lambda given: ("expression", given[0]))
VALUE = either(is_mapping, _EXPRESSION, scalar(_read_scalar))
VALUES = mapping(KEY, VALUE)
PART = Action(VALUES, edit, edit, keys=list)
