"""A rule's `match` and `unless`, held against a job."""

from __future__ import annotations

from ..base.errors import Unsure
from . import parts

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from ..policy.model import Rule
    from ..submission.job import Job

MATCHED = "matched"
FAILED = "failed"  # the last finding does not hold
EXCEPTED = "excepted"  # by its `unless`
UNKNOWN = "unknown"  # the answer hangs on a value that cannot be known


class Finding:
    """One condition, and the value that it found in the job."""

    __slots__ = ("condition", "found", "holds", "setting")

    def __init__(self, condition: str, setting: Any, holds: bool, found: Any) -> None:
        self.condition = condition
        self.setting = setting
        self.holds = holds
        self.found = found


class Outcome:
    """Whether a rule matches a job, and the findings that settled it."""

    __slots__ = ("findings", "result", "rule", "unknown")

    def __init__(self, rule: Rule, result: str, findings: list[Finding], unknown: str = "") -> None:
        self.rule = rule
        self.result = result
        self.findings = findings
        self.unknown = unknown  # what the shim cannot know


def match(rule: Rule, job: Job) -> Outcome:
    findings, unknown = _test(rule.match, job)
    if findings and not findings[-1].holds:
        return Outcome(rule, FAILED, findings)
    if rule.unless:
        exception, unknown_exception = _test(rule.unless, job)
        if all(finding.holds for finding in exception):
            if not unknown_exception:
                return Outcome(rule, EXCEPTED, exception)
            unknown = unknown_exception
    return Outcome(rule, UNKNOWN if unknown else MATCHED, findings, unknown)


def _test(conditions: dict[str, Any], job: Job) -> tuple[list[Finding], str]:
    """The findings up to the first that fails, and what could not be known on the way."""
    findings, unknown = [], ""
    for name, setting in conditions.items():
        try:
            holds, found = parts.load("conditions", name).test(setting, job)
        except Unsure as reason:
            unknown = str(reason)  # a later condition may still rule the job out
            continue
        findings.append(Finding(name, setting, holds, found))
        if not holds:
            break
    return findings, unknown
