"""The job's, or the pool's default. `docker` and `container` count as universes, and a vanilla job
with an image is `container`. As in HTCondor, a cluster's first job decides for the rest.
"""

from __future__ import annotations

from ...base.globs import is_pattern, matches_any
from ...job.universe import numbers, universe_of
from ...policy.options import one_or_more, text
from ..parts import Condition

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ...classad.tree import Expr
    from ...job.job import Job
    from ...policy.fields import Field
    from ...policy.model import Policy
    from ..back_ends import Ad


def _numbers() -> dict[str, int]:
    return numbers() | {"standard": 1}


def _read_name(field: Field) -> str:
    if is_pattern(field.text()):
        return field.text().lower()
    return field.choice(*_numbers(), "container", "docker")


def test(globs: list[str], job: Job, policy: Policy) -> tuple[bool, str]:
    return matches_any(name := universe_of(job), globs), name


def indexed(globs: list[str]) -> tuple[str, list[str]]:
    return "", globs


def texts(_: str, job: Job) -> list[str]:
    return [universe_of(job)]


def export(globs: list[str], ad: Ad) -> Expr:
    from ...classad.tree import any_of, name

    tests = {universe: name("JobUniverse").same(number) for universe, number in _numbers().items()}
    tests |= {"docker": name("WantDocker").same(True), "container": name("WantContainer").same(True)}
    tests["vanilla"] &= ~tests["docker"] & ~tests["container"]
    return any_of(test for universe, test in tests.items() if matches_any(universe, globs))


PART = Condition(
    one_or_more(text(_read_name)),
    test,
    export,
    keys=lambda _: ["universe", "container_image", "docker_image"],
    index=(indexed, texts),
)
