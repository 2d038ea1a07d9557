"""ANDs a ClassAd expression onto the user's requirements, once. HTCondor's own clauses stay."""

from __future__ import annotations

from ...policy.options import EXPRESSION
from ..parts import Action

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from ...policy.model import Template
    from ..back_ends import Editor

    Setting = tuple[Template, Sequence[str]]  # the arguments of `add_clause`


def edit(editor: Editor, setting: Setting) -> None:
    editor.add_clause(*setting)


PART = Action(
    EXPRESSION.then(lambda clause: (clause, ())), edit, edit, expressions=lambda setting: setting[:1]
)
