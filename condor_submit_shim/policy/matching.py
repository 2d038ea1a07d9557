"""A rule's `match` and `unless`, held against a job."""

from __future__ import annotations

from ..errors import Unsure
from ..globs import is_pattern, matches_any

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from ..submission.job import Job
    from ..submission.whole import Submission
    from .model import Rule

    Test = Callable[[list[str], Job, Submission], bool]


def _executable(patterns: list[str], job: Job, _: Submission) -> bool:
    path = job.value("executable").rstrip()
    name = path.replace("\\", "/").rpartition("/")[2]
    for pattern in patterns:
        if matches_any(path if "/" in pattern else name, [pattern]):
            return bool(path)
    return False


def _has(patterns: list[str], job: Job, _: Submission) -> bool:
    keys = [pattern for pattern in patterns if not is_pattern(pattern)]
    if len(keys) < len(patterns):
        keys += [key for key in job.keys() if matches_any(key, patterns)]
    return any(map(job.has, keys))


# Rules are tested in this order, so the job is read only if the rest holds. All but user, group
# and executable ignore case: their patterns are in lower case by now.
CONDITIONS: dict[str, Test] = {
    "user": lambda patterns, _, it: matches_any(it.submitter.user, patterns),
    "group": lambda patterns, _, it: any(matches_any(name, patterns) for name in it.submitter.groups),
    "schedd": lambda patterns, _, it: matches_any(it.arguments.schedd.lower(), patterns),
    "universe": lambda patterns, job, _: matches_any(job.universe, patterns),
    "grid_type": lambda patterns, job, _: any(matches_any(t, patterns) for t in job.grid_resource[:1]),
    "executable": _executable,
    "has": _has,
}


def mismatch(rule: Rule, job: Job, submission: Submission) -> str | None:
    """The key of `match` that fails, or "unless"; None if the rule applies.

    Raises Unsure only if the answer hangs on a value that cannot be known.
    """
    try:
        if failed := _first_failure(rule.match, job, submission):
            return failed
    except Unsure:
        if not _excepted(rule, job, submission):
            raise
    return "unless" if _excepted(rule, job, submission) else None


def _excepted(rule: Rule, job: Job, submission: Submission) -> bool:
    return bool(rule.unless) and not _first_failure(rule.unless, job, submission)


def _first_failure(conditions: dict[str, list[str]], job: Job, submission: Submission) -> str | None:
    unsure = None
    for key, patterns in conditions.items():
        try:
            if not CONDITIONS[key](patterns, job, submission):
                return key
        except Unsure as reason:
            unsure = reason
    if unsure:
        raise unsure
    return None
