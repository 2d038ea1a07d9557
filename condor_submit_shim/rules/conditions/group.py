"""Any of the user's Unix groups: the process's own, and those in the account database."""

from __future__ import annotations

from ...base.globs import matches_any
from ...policy.schemas import TEXTS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ...policy.fields import Field
    from ...policy.model import Policy
    from ...submission.job import Job
    from ...submission.submitter import Submitter
    from ..back_ends import Schedd

SCHEMA = TEXTS


def read(field: Field) -> list[str]:
    return field.each(lambda item: item.text())


def test(globs: list[str], job: Job, policy: Policy) -> tuple[bool, list[str]]:
    submitter = job.submission.submitter
    return _is_member(submitter, globs), submitter.groups


def export(globs: list[str], schedd: Schedd) -> str:
    column = schedd.per_user(("member", globs), lambda it: "yes" if _is_member(it, globs) else "")
    return f"{schedd.account_is_known} ? isString({column}) : undefined"


def _is_member(submitter: Submitter, globs: list[str]) -> bool:
    return any(matches_any(name, globs) for name in submitter.groups)
