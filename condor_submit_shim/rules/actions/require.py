"""ANDs a ClassAd expression onto the user's requirements, once."""

from __future__ import annotations

from ...policy.schemas import TEXT

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ...policy.fields import Field
    from ...policy.model import Template
    from ..back_ends import Editor

SCHEMA = TEXT


def read(field: Field) -> Template:
    return field.expression()


def edit(editor: Editor, expression: Template) -> None:
    editor.add_clause(expression)
