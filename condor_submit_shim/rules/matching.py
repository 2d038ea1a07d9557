"""A rule's `match` and `unless`, held against a job."""

from __future__ import annotations

from ..base.errors import Unsure
from . import parts

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from ..policy.model import Policy, Rule
    from ..submission.job import Job

MATCHED = "matched"
FAILED = "failed"  # each entry of its `match` has a finding that does not hold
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


def match(rule: Rule, job: Job, policy: Policy) -> Outcome:
    holds, findings, unknown = _any_entry(rule.match, job, policy) if rule.match else (True, [], "")
    if not (holds or unknown):
        return Outcome(rule, FAILED, findings)
    if rule.unless:
        is_excepted, exceptions, unknown_exception = _any_entry(rule.unless, job, policy)
        if is_excepted:
            return Outcome(rule, EXCEPTED, exceptions)
        findings, unknown = findings + exceptions, unknown_exception or unknown
    return Outcome(rule, UNKNOWN if unknown else MATCHED, findings, unknown)


def _any_entry(entries: list[dict[str, Any]], job: Job, policy: Policy) -> tuple[bool, list[Finding], str]:
    """Whether one surely holds; its findings, or else those of all; and what kept one from being settled."""
    all_findings: list[Finding] = []
    open_question = ""
    for conditions in entries:
        findings, unknown = [], ""
        for name, setting in conditions.items():
            try:
                holds, found = parts.condition(name).test(setting, job, policy)
            except Unsure as reason:
                unknown = str(reason)  # a later condition may still rule the job out
                continue
            findings.append(Finding(name, setting, holds, found))
            if not holds:
                break
        else:
            if not unknown:
                return True, findings, ""
            open_question = unknown
        all_findings += findings
    return False, all_findings, open_question
