"""The number of jobs in the whole submission, with a [test](#tests-of-a-value)."""

from __future__ import annotations

from ...job.values import Value
from .. import value_tests
from ..parts import Condition

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ...job.job import Job
    from ...policy.model import Policy
    from ..value_tests import Test


def test(test: Test, job: Job, policy: Policy) -> tuple[bool, int]:
    count = job.submission.job_count()
    return value_tests.Tester(job, policy, "the number of jobs").passes(test, Value.of(count)), count


PART = Condition(
    value_tests.TEST,
    test,
    export="a schedd sees one job at a time",
    templates=value_tests.templates_in,
    show=value_tests.show,
)
