"""As `set`, where the job has no value of its own."""

from __future__ import annotations

from . import set as set_action

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ..back_ends import Editor, Setting

SCHEMA, read, keys = set_action.SCHEMA, set_action.read, set_action.keys


def edit(editor: Editor, values: dict[str, Setting]) -> None:
    for key, value in values.items():
        editor.default(key, value)
