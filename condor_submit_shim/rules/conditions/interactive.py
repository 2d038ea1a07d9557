"""`true` or `false`: whether the job is submitted with `-interactive`."""

from __future__ import annotations

from ...policy.options import BOOLEAN
from ..parts import Condition

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ...classad.tree import Expr
    from ...job.job import Job
    from ...policy.model import Policy
    from ..back_ends import Ad


def test(wanted: bool, job: Job, policy: Policy) -> tuple[bool, bool]:
    found = job.submission.arguments.interactive or job.value("MY.InteractiveJob").lower() == "true"
    return found == wanted, found


def export(wanted: bool, ad: Ad) -> Expr:
    from ...classad.tree import name

    is_interactive = name("InteractiveJob").same(True)
    return is_interactive if wanted else ~is_interactive


PART = Condition(BOOLEAN, test, export, keys=lambda _: ["MY.InteractiveJob"])
