"""Variables of the submitter's environment, each with a [test](#tests-of-a-value)."""

from __future__ import annotations

from ...policy.schemas import pairs
from ...submission.values import Datum
from .. import value_tests

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ...policy.fields import Field
    from ...policy.model import Policy
    from ...submission.job import Job
    from ..value_tests import Test

SCHEMA = pairs(value_tests.SCHEMA)
NOT_EXPORTED = "a schedd does not see the submitter's environment"


def read(field: Field) -> dict[str, Test]:
    return field.pairs(lambda name, test: (name.variable(), value_tests.read(test)), ignore_case=False)


def test(tests: dict[str, Test], job: Job, policy: Policy) -> tuple[bool, dict[str, str | None]]:
    found: dict[str, str | None] = {}
    for name, one in tests.items():
        text = found[name] = job.submission.environ.get(name) or None
        if not value_tests.Tester(job, policy, f"${name}").passes(one, Datum(text) if text else None):
            return False, found
    return True, found


show, why_not = value_tests.show_each, value_tests.why_not
