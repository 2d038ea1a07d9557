"""The submit host's name, in full or up to its first dot."""

from __future__ import annotations

from ...base.globs import matches_any
from ...policy.options import TEXT, one_or_more
from ..parts import Condition

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ...classad.tree import Expr
    from ...job.job import Job
    from ...policy.model import Policy
    from ..back_ends import Ad


def test(globs: list[str], job: Job, policy: Policy) -> tuple[bool, str]:
    name = policy.submit_host or job.submission.host.name
    return _matches(name, globs), name


def export(globs: list[str], ad: Ad) -> Expr:
    from ...classad.tree import constant

    return constant(_matches(ad.host_name, globs))


def _matches(name: str, globs: list[str]) -> bool:
    return any(matches_any(item, globs) for item in (name.lower(), name.lower().partition(".")[0]))


PART = Condition(one_or_more(TEXT.then(str.lower)), test, export)
