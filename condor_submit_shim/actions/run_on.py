"""`run_on`: these platforms, in place of the submit host's."""

from __future__ import annotations

from .require import matches_machines

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ..draft import Draft
    from ..policy.fields import Field


def read(field: Field) -> list[str]:
    return field.each(lambda item: item.platform())


def apply(draft: Draft, platforms: list[str]) -> None:
    if matches_machines(draft):
        draft.run_on = (draft.cause, platforms)
