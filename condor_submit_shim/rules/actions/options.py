"""Gives the real binary these options, such as `-spool`, for the whole submission."""

from __future__ import annotations

from ...policy.schemas import TEXTS
from ...submission.arguments import unfit_as_options

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ...policy.fields import Field
    from ...policy.model import Template
    from ..job_editor import JobEditor

SCHEMA = TEXTS
NOT_EXPORTED = "they are for condor_submit"


def read(field: Field) -> list[Template]:
    words = field.each(lambda item: item.template())
    if problem := unfit_as_options(["x".join(word[::2]) for word in words]):
        field.fail(problem)
    return words


def apply(editor: JobEditor, words: list[Template]) -> None:
    editor.add_options([editor.fill(word) for word in words])
