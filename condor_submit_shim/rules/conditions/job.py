"""Commands and `+Attributes`, each with a [test](#tests-of-a-value). `files` stands for every path that
the job names on the submit host, and `initialdir` is the working directory if it is not given.
"""

from __future__ import annotations

from ...base.errors import Unsure
from ...language.escaping import LIVE
from ...policy.options import mapping, text
from ...submission.paths import files_of
from ...submission.values import Datum, value_of
from .. import value_tests
from ..parts import Condition

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ...policy.fields import Field
    from ...policy.model import Policy
    from ...submission.job import Job
    from ..back_ends import Schedd
    from ..value_tests import Test

FILES = "files"


def _read_key(key: Field) -> str:
    if key.text().lower() in ("file", "path", "paths"):
        key.warn(f"{key.text()} is no submit command; for every path of the job, write {FILES}")
    return FILES if key.text().lower() == FILES else key.key()


def test(tests: dict[str, Test], job: Job, policy: Policy) -> tuple[bool, dict[str, str | None]]:
    job = job.with_live_counters()
    found: dict[str, str | None] = {}
    for key, one in tests.items():
        values = (
            [(it, Datum(path)) for it, path in files_of(job)] if key == FILES else [(key, value_of(job, key))]
        )
        passing = next(
            (it for name, it in values if value_tests.Tester(job, policy, name).passes(one, it)), None
        )
        texts = [it for _, it in values if it is not None] if passing is None else [passing]
        found[key] = ", ".join(texts).replace(LIVE, "$(") if texts else None
        if passing is None:
            return False, found
    return True, found


def indexed(tests: dict[str, Test]) -> tuple[str, list[str]] | None:
    """By the first key, if its test is plain globs."""
    key, first = next(iter(tests.items()), (FILES, {}))
    if (
        key == FILES
        or "is" not in first
        or not all(isinstance(it, list) and len(it) == 1 for it in first["is"])
    ):
        return None
    return key, [glob.lower() for (glob,) in first["is"]]


def texts(key: str, job: Job) -> list[str]:
    value = value_of(job.with_live_counters(), key)
    if value and LIVE in value:
        raise Unsure("a job's number")
    return [] if value is None else [it.lower() for it in ([value] if value.items is None else value.items)]


def export(tests: dict[str, Test], schedd: Schedd) -> str:
    return " && ".join(schedd.passes(key, test) for key, test in tests.items())


PART = Condition(
    mapping(text(_read_key), value_tests.TEST),
    test,
    export,
    show=value_tests.show_each,
    why_not=value_tests.why_not,
    index=(indexed, texts),
)
