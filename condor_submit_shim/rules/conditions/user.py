"""The login name."""

from __future__ import annotations

from ...base.globs import matches_any
from ...policy.schemas import TEXTS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ...policy.fields import Field
    from ...policy.model import Policy
    from ...submission.job import Job
    from ..back_ends import Schedd

SCHEMA = TEXTS


def read(field: Field) -> list[str]:
    return field.each(lambda item: item.text())


def test(globs: list[str], job: Job, policy: Policy) -> tuple[bool, str]:
    user = job.submission.submitter.user
    return matches_any(user, globs), user


def export(globs: list[str], schedd: Schedd) -> str:
    return schedd.matches("Owner", globs)
