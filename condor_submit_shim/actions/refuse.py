"""`refuse`: no job of the submission is queued."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ..draft import Draft
    from ..policy.fields import Field
    from ..policy.model import Template


def read(field: Field) -> Template:
    if field.is_boolean:
        field.fail("refuse takes the message that users will see")
    return field.template(multiline=True)


def apply(draft: Draft, message: Template) -> None:
    draft.refuse(draft.fill(message))
