"""ANDs a ClassAd expression onto the user's requirements, once. HTCondor's own clauses stay."""

from __future__ import annotations

from ...policy.schemas import TEXT
from ..narrowing import lifted_by

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ...policy.fields import Field
    from ...policy.model import Template
    from ..back_ends import Editor

SCHEMA = TEXT


def read(field: Field) -> Template:
    expression = field.expression()
    if field.version == 1 and (tied := " and ".join(lifted_by("".join(expression)))):
        field.warn(
            f"this names {tied}, so the job is no longer tied to the submit host's, and its executable "
            "may be sent to a machine that cannot run it; say where it may run with `run_on`"
        )
    return expression


def edit(editor: Editor, expression: Template) -> None:
    editor.add_clause(expression)
