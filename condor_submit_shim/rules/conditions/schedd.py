"""The one named with `-name`, `-remote`, `-address` or `_CONDOR_SCHEDD_HOST`, else `local`."""

from __future__ import annotations

from ...base.globs import matches_any
from ...policy.schemas import TEXTS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ...policy.fields import Field
    from ...policy.model import Policy
    from ...submission.job import Job

SCHEMA = TEXTS
NOT_EXPORTED = "a schedd does not see the name by which it was asked for"


def read(field: Field) -> list[str]:
    return field.each(lambda item: item.text().lower())


def test(globs: list[str], job: Job, policy: Policy) -> tuple[bool, str]:
    name = job.submission.schedd
    return matches_any(name.lower(), globs), name
