"""The job is as if it had not given these commands or `+Attributes`."""

from __future__ import annotations

from ...policy.schemas import TEXTS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ...policy.fields import Field
    from ..back_ends import Editor

SCHEMA = TEXTS


def read(field: Field) -> list[str]:
    return field.each(lambda item: item.key())


def edit(editor: Editor, names: list[str]) -> None:
    for key in names:
        editor.unset(key)


def keys(names: list[str]) -> list[str]:
    return names
