"""Shows this warning on a terminal, and records it, as a check does."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ...policy.fields import Field
    from ...policy.model import Template
    from ..back_ends import Editor

SCHEMA = {"type": ["string", "number"], "minLength": 1}


def read(field: Field) -> Template:
    if field.is_boolean:
        field.fail("warn takes the message that users will see")
    return field.template(multiline=True)


def edit(editor: Editor, message: Template) -> None:
    editor.warn(message)
