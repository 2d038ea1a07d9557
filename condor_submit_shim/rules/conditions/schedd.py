"""The one named with `-name` or `-remote`, else `local`."""

from __future__ import annotations

from ...base.globs import matches_any
from ...policy.schemas import TEXTS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ...policy.fields import Field
    from ...submission.job import Job

SCHEMA = TEXTS
NOT_EXPORTED = "a schedd does not see the name by which it was asked for"


def read(field: Field) -> list[str]:
    return field.each(lambda item: item.text().lower())


def test(globs: list[str], job: Job) -> tuple[bool, str]:
    name = job.submission.arguments.schedd
    return matches_any(name.lower(), globs), name
