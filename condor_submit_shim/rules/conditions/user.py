"""The login name. It also takes `{in: TABLE}`."""

from __future__ import annotations

from .. import names
from ..parts import Condition

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ...job.job import Job
    from ...policy.model import Policy
    from ..back_ends import Schedd


def test(wanted: list[str] | str, job: Job, policy: Policy) -> tuple[bool, str]:
    user = job.submission.submitter.user
    return names.is_among(user, wanted, policy), user


def texts(_: str, job: Job) -> list[str]:
    return [job.submission.submitter.user]


def export(wanted: list[str] | str, schedd: Schedd) -> str:
    if isinstance(wanted, list):
        return schedd.matches("Owner", wanted)
    entry = schedd.evaluated(["", f"{wanted}[user]", ""])
    return f"!isError({entry}) && !isUndefined({entry})"


PART = Condition(names.NAMES, test, export, show=names.show, index=(names.indexed, texts))
