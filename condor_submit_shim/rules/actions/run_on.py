"""Lets the job match exactly these platforms, instead of the submit host's."""

from __future__ import annotations

from ...policy.options import PLATFORM, one_or_more
from ..parts import Action

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ..back_ends import Editor


def edit(editor: Editor, platforms: list[str]) -> None:
    editor.run_on(platforms)


PART = Action(one_or_more(PLATFORM), edit, edit)
