"""`default`: like `set`, where the job has no value of its own."""

from __future__ import annotations

from ..errors import Unsure
from ..submission.commands import spellings, twin_of
from .set import assign
from .set import read as read

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ..draft import Draft
    from .set import Value


def apply(draft: Draft, values: dict[str, Value]) -> None:
    for key, value in values.items():
        try:
            if not draft.job.has(key):
                assign(draft, key, value)
        except Unsure:
            twin = twin_of(key)
            assign(draft, key, value, unless=(*spellings(key), *(spellings(twin) if twin else ())))
