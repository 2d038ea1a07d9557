"""Lets the job match exactly these platforms, instead of the submit host's."""

from __future__ import annotations

from ...policy.schemas import TEXTS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ...policy.fields import Field
    from ..back_ends import Editor

SCHEMA = TEXTS


def read(field: Field) -> list[str]:
    return field.each(lambda item: item.platform())


def edit(editor: Editor, platforms: list[str]) -> None:
    editor.run_on(platforms)
