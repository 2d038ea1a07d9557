"""The first word of a grid job's `grid_resource`."""

from __future__ import annotations

from ...base.globs import matches_any
from ...job.universe import grid_resource_of
from ...policy.options import TEXT, one_or_more
from ..parts import Condition

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ...classad.tree import Expr
    from ...job.job import Job
    from ...policy.model import Policy
    from ..back_ends import Ad


def test(globs: list[str], job: Job, policy: Policy) -> tuple[bool, str]:
    name = "".join(grid_resource_of(job)[:1])
    return bool(name) and matches_any(name, globs), name


def export(globs: list[str], ad: Ad) -> Expr:
    from ...classad.tree import fn, name

    first_word = fn.toLower(fn.regexps(r"^ *(\S*).*", name("GridResource"), r"\1"))
    return name("JobUniverse").same(9) & ad.matches(first_word, globs)


PART = Condition(
    one_or_more(TEXT.then(str.lower)), test, export, keys=lambda _: ["universe", "grid_resource"]
)
