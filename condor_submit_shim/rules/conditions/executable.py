"""The base name; or the whole path as written, if the pattern has a slash."""

from __future__ import annotations

from ...base.errors import NotExportable
from ...base.globs import matches_any
from ...policy.options import TEXT, one_or_more
from ..parts import Condition

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ...classad.tree import Expr
    from ...job.job import Job
    from ...policy.model import Policy
    from ..back_ends import Ad


def test(globs: list[str], job: Job, policy: Policy) -> tuple[bool, str]:
    path, name = texts("", job)
    for glob in globs if path else ():
        if matches_any(path if "/" in glob else name, [glob]):
            return True, path
    return False, path


def indexed(globs: list[str]) -> tuple[str, list[str]]:
    return "", globs


def texts(_: str, job: Job) -> list[str]:
    path = job.value("executable")
    return [path, path.replace("\\", "/").rpartition("/")[2]]


def export(globs: list[str], ad: Ad) -> Expr:
    from ...classad.tree import any_of, name

    if relative := [glob for glob in globs if "/" in glob and not glob.startswith(("/", "*"))]:
        raise NotExportable(f"a schedd sees only the executable's full path, not {relative[0]}")
    names, paths = ([glob for glob in globs if ("/" in glob) == is_path] for is_path in (False, True))
    tests = [ad.matches(name("Cmd"), names, wildcard="[^/]", before="(^|/)")] if names else []
    return any_of([*tests, ad.matches(name("Cmd"), paths)])


PART = Condition(one_or_more(TEXT), test, export, keys=lambda _: ["executable"], index=(indexed, texts))
