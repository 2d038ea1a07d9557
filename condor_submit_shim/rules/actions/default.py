"""As `set`, where the job has no value of its own."""

from __future__ import annotations

from ..parts import Action
from .set import VALUES, expressions, templates

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ..back_ends import Editor, Setting


def edit(editor: Editor, values: dict[str, Setting]) -> None:
    for key, value in values.items():
        editor.default(key, value)


PART = Action(VALUES, edit, edit, keys=list, templates=templates, expressions=expressions)
