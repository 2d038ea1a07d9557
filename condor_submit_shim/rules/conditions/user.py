"""The login name. It also takes `{in: TABLE}`."""

from __future__ import annotations

from .. import names
from ..parts import Condition

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ...classad.tree import Expr
    from ...job.job import Job
    from ...policy.model import Policy
    from ..back_ends import Ad


def test(wanted: list[str] | str, job: Job, policy: Policy) -> tuple[bool, str]:
    user = job.submission.submitter.user
    return names.is_among(user, wanted, policy), user


def texts(_: str, job: Job) -> list[str]:
    return [job.submission.submitter.user]


def export(wanted: list[str] | str, ad: Ad) -> Expr:
    from ...classad.tree import name

    owner = name("Owner")
    return ad.matches(owner, wanted) if isinstance(wanted, list) else ad.is_in_table(wanted, owner)


PART = Condition(names.NAMES, test, export, show=names.show, index=(names.indexed, texts))
