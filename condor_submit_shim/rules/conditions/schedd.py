"""The one named with `-name`, `-remote`, `-address` or `_CONDOR_SCHEDD_HOST`, else `local`."""

from __future__ import annotations

from ...base.globs import matches_any
from ...policy.options import TEXT, one_or_more
from ..parts import Condition

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ...job.job import Job
    from ...policy.model import Policy


def test(globs: list[str], job: Job, policy: Policy) -> tuple[bool, str]:
    name = job.submission.schedd
    return matches_any(name.lower(), globs), name


PART = Condition(
    one_or_more(TEXT.then(str.lower)), test, export="a schedd does not see the name by which it was asked for"
)
