"""The job's, or the pool's default. `docker` and `container` count as universes, and a vanilla job
with an image is `container`. As in HTCondor, a cluster's first job decides for the rest.
"""

from __future__ import annotations

from ...base.globs import is_pattern, matches_any
from ...policy.options import one_or_more, text
from ...submission.job import UNIVERSE_NUMBERS
from ..parts import Condition

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ...policy.fields import Field
    from ...policy.model import Policy
    from ...submission.job import Job
    from ..back_ends import Schedd

_NUMBERS = UNIVERSE_NUMBERS | {"standard": 1}
_NAMES = (*_NUMBERS, "container", "docker")


def _read_name(field: Field) -> str:
    return field.text().lower() if is_pattern(field.text()) else field.choice(*_NAMES)


def test(globs: list[str], job: Job, policy: Policy) -> tuple[bool, str]:
    return matches_any(job.universe, globs), job.universe


def indexed(globs: list[str]) -> tuple[str, list[str]]:
    return "", globs


def texts(_: str, job: Job) -> list[str]:
    return [job.universe]


def export(globs: list[str], schedd: Schedd) -> str:
    by_number = " : ".join(f'JobUniverse == {number} ? "{name}"' for name, number in _NUMBERS.items())
    name = f'WantDocker =?= true ? "docker" : WantContainer =?= true ? "container" : {by_number} : ""'
    return schedd.matches(schedd.define("universe_name", name), globs)


PART = Condition(one_or_more(text(_read_name)), test, export, index=(indexed, texts))
