"""The job is as if it had not given these commands or `+Attributes`."""

from __future__ import annotations

from ...policy.options import KEY, one_or_more
from ..parts import Action

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ..back_ends import Editor


def edit(editor: Editor, names: list[str]) -> None:
    for key in names:
        editor.unset(key)


PART = Action(one_or_more(KEY), edit, edit, keys=list)
