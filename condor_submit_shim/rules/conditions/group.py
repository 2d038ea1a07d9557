"""Any of the user's Unix groups: the process's own, and those in the account database. It also takes
`{in: TABLE}`.
"""

from __future__ import annotations

from ...base.globs import matches_any
from ...base.many_globs import any_line_matches, as_lines
from .. import names
from ..parts import Condition

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ...job.job import Job
    from ...policy.model import Policy
    from ...submission.submitter import Submitter
    from ..back_ends import Ad, Verdict


def test(wanted: list[str] | str, job: Job, policy: Policy) -> tuple[bool, list[str]]:
    groups = job.submission.submitter.groups
    if isinstance(wanted, str):
        return any(names.is_among(name, wanted, policy) for name in groups), groups
    lines = as_lines(groups)
    return any(any_line_matches(lines, glob) for glob in wanted), groups


def texts(_: str, job: Job) -> list[str]:
    return job.submission.submitter.groups


def export(wanted: list[str] | str, ad: Ad) -> Verdict:
    from ...classad.tree import fn
    from ..back_ends import Verdict

    def counts(user: Submitter, group: str) -> bool:
        if isinstance(wanted, list):
            return matches_any(group, wanted)
        return bool(ad.for_user(["in ", f"{wanted}[group]", ""], user, group=group))

    def answer(user: Submitter) -> str:
        return "yes" if any(counts(user, group) for group in user.groups) else ""

    is_member = fn.isString(ad.per_user(("member", wanted), answer))
    return Verdict(is_member, is_member | ~ad.account_is_known)


PART = Condition(names.NAMES, test, export, show=names.show, index=(names.indexed, texts))
