"""Gives the real binary these options, such as `-spool`, for the whole submission."""

from __future__ import annotations

from ...policy.options import TEMPLATE, one_or_more
from ...submission.arguments import unfit_as_options
from ..parts import Action

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ...policy.fields import Field
    from ...policy.model import Template
    from ..job_editor import JobEditor


def _check(words: list[Template], field: Field) -> None:
    if problem := unfit_as_options(["x".join(word[::2]) for word in words]):
        field.fail(problem)


def apply(editor: JobEditor, words: list[Template]) -> None:
    editor.add_options([editor.job.exact(editor.filler.text(word)) for word in words])


PART = Action(
    one_or_more(TEMPLATE).checked(_check), apply, export="they are for condor_submit", templates=list
)
