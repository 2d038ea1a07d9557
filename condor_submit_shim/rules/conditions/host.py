"""The submit host's name, in full or up to its first dot."""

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
    return field.each(lambda item: item.text().lower())


def test(globs: list[str], job: Job, policy: Policy) -> tuple[bool, str]:
    name = policy.submit_host or job.submission.host.name
    return _matches(name, globs), name


def export(globs: list[str], schedd: Schedd) -> str:
    return str(_matches(schedd.host, globs)).lower()


def _matches(name: str, globs: list[str]) -> bool:
    return any(matches_any(it, globs) for it in (name.lower(), name.lower().partition(".")[0]))
