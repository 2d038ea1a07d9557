"""Refuses the submission with this message. No job of it is queued."""

from __future__ import annotations

from ...policy.options import MESSAGE
from ..parts import Action

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ...policy.model import Template
    from ..back_ends import Editor


def edit(editor: Editor, message: Template) -> None:
    editor.refuse(message)


PART = Action(MESSAGE, edit, edit)
