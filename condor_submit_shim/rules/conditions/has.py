"""A submit command or `+Attribute` that the job gives a value."""

from __future__ import annotations

from ...base.globs import is_pattern, matches_any
from ...language.commands import canonical, command_for, shown
from ...policy.options import one_or_more, text
from ..parts import Condition

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ...classad.tree import Expr
    from ...job.job import Job
    from ...policy.fields import Field
    from ...policy.model import Policy
    from ..back_ends import Ad


def _read_key(item: Field) -> str:
    if any(char in item.text() for char in "= \t,"):
        item.warn(f"`has: {item.text()}` can never hold; it takes only names, and `job` tests a value")
    is_a_name = item.text().lstrip("+").replace(".", "_").isidentifier() and item.text().lower() != "queue"
    return (item.key() if is_a_name else canonical(item.text())).lower()


def test(globs: list[str], job: Job, policy: Policy) -> tuple[bool, str]:
    keys = [glob for glob in globs if not is_pattern(glob)]
    if len(keys) < len(globs):
        keys += [name for name in job.names() if any(matches_any(each, globs) for each in _spellings(name))]
    given = next(filter(job.has, keys), "")
    return bool(given), shown(given)


def _spellings(name: str) -> tuple[str, str]:
    """As the job has it, and as the command that it comes to."""
    command = command_for(canonical(name))
    return name, command.name if command else name


def show(globs: list[str]) -> str:
    return " or ".join(map(shown, globs))


def why_not(globs: list[str], _: str) -> str:
    return f"the job does not set {show(globs)}"


def export(globs: list[str], ad: Ad) -> Expr:
    from ...classad.tree import any_of

    return any_of(map(ad.has, globs))


PART = Condition(one_or_more(text(_read_key)), test, export, keys=list, show=show, why_not=why_not)
