"""The first word of a grid job's `grid_resource`."""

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
IN_AD = '(JobUniverse == 9 ? toLower(split(GridResource ?: "-")[0]) : undefined)'


def read(field: Field) -> list[str]:
    return field.each(lambda item: item.text().lower())


def test(globs: list[str], job: Job, policy: Policy) -> tuple[bool, str]:
    name = "".join(job.grid_resource[:1])
    return bool(name) and matches_any(name, globs), name


def export(globs: list[str], schedd: Schedd) -> str:
    return f"(JobUniverse == 9 && {schedd.matches(IN_AD, globs)})"
