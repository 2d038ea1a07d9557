"""The number of jobs in the whole submission, with a [test](#tests-of-a-value)."""

from __future__ import annotations

from ...submission.values import Datum
from .. import value_tests
from ..parts import Condition

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ...policy.model import Policy
    from ...submission.job import Job
    from ..value_tests import Test


def test(test: Test, job: Job, policy: Policy) -> tuple[bool, int]:
    count = job.submission.job_count()
    return value_tests.Tester(job, policy, "the number of jobs").passes(test, Datum.of(count)), count


PART = Condition(value_tests.TEST, test, export="a schedd sees one job at a time", show=value_tests.show)
