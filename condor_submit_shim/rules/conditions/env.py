"""Variables of the submitter's environment, each with a [test](#tests-of-a-value)."""

from __future__ import annotations

from ...job.values import Value
from ...policy.options import VARIABLE, mapping
from .. import value_tests
from ..parts import Condition

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ...job.job import Job
    from ...policy.model import Policy
    from ..value_tests import Test


def test(tests: dict[str, Test], job: Job, policy: Policy) -> tuple[bool, dict[str, str | None]]:
    found: dict[str, str | None] = {}
    for name, one in tests.items():
        text = found[name] = job.submission.environ.get(name) or None
        if not value_tests.Tester(job, policy, f"${name}").passes(one, Value(text) if text else None):
            return False, found
    return True, found


PART = Condition(
    mapping(VARIABLE, value_tests.TEST, ignore_case=False),
    test,
    export="a schedd does not see the submitter's environment",
    templates=lambda tests: value_tests.templates_in(*tests.values()),
    show=value_tests.show_each,
    why_not=value_tests.why_not,
)
