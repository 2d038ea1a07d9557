"""`require`: one more condition on the machine."""

from __future__ import annotations

from ..errors import Unsure

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ..draft import Draft
    from ..policy.fields import Field
    from ..policy.model import Template


def read(field: Field) -> Template:
    return field.expression()


def apply(draft: Draft, expression: Template) -> None:
    if matches_machines(draft):
        draft.clauses.append((draft.cause, draft.expression(expression)))


def matches_machines(draft: Draft) -> bool:
    """If part of the description cannot be read, the rest decides, and the doubt is recorded."""
    try:
        return draft.job.matches_machines
    except Unsure as reason:
        answer = draft.job.as_seen().matches_machines
        draft.doubt(reason)
        return answer
