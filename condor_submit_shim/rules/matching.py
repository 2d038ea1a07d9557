"""A rule's `match` and `unless`, held against a job."""

from __future__ import annotations

from ..base.errors import Unsure
from . import parts

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from ..job.job import Job
    from ..policy.model import Policy, Rule, RuleAction

MATCHED = "matched"
FAILED = "failed"  # each entry of its `match` has a finding that does not hold
EXCEPTED = "excepted"  # by its `unless`
UNKNOWN = "unknown"  # the answer hangs on a value that cannot be known


class Finding:
    """One condition, and the value that it found in the job."""

    def __init__(self, condition: str, setting: Any, holds: bool, found: Any) -> None:
        self.condition = condition
        self.setting = setting
        self.holds = holds
        self.found = found


class Outcome:
    """Whether a rule matches a job, and the findings that settled it."""

    __slots__ = ("actions", "findings", "result", "rule", "unknown")

    def __init__(
        self, rule: Rule, result: str, findings: list[Finding], unknown: Unsure | None = None
    ) -> None:
        self.rule = rule
        self.result = result
        self.findings = findings
        self.unknown = unknown  # what the shim cannot know
        self.actions: list[RuleAction] = []  # if only these of the rule's are to be applied


def match(rule: Rule, job: Job, policy: Policy) -> Outcome:
    holds, findings, unknown = _any_entry(rule.match, job, policy, rule) if rule.match else (True, [], None)
    if not (holds or unknown):
        return Outcome(rule, FAILED, findings)
    if rule.unless:
        is_excepted, exceptions, unknown_exception = _any_entry(rule.unless, job, policy)
        if is_excepted:
            return Outcome(rule, EXCEPTED, exceptions)
        findings, unknown = findings + exceptions, unknown_exception or unknown
    return Outcome(rule, UNKNOWN if unknown else MATCHED, findings, unknown)


def _any_entry(
    entries: list[dict[str, Any]], job: Job, policy: Policy, may_cap: Rule | None = None
) -> tuple[bool, list[Finding], Unsure | None]:
    """Whether one surely holds; its findings, or else those of all; and what kept one from being settled."""
    all_findings: list[Finding] = []
    open_question = None
    for conditions in entries:
        findings, unknown = [], None
        for name, setting in conditions.items():
            try:
                test = parts.condition(name).test
                holds, found = job.expansion.for_any_cluster(lambda: test(setting, job, policy), _agreed)  # noqa: B023
            except Unsure as reason:
                from .caps import leaves_no_doubt

                if not (may_cap and name == "job" and leaves_no_doubt(may_cap, job, reason)):
                    unknown = reason.again()  # a later condition may still rule the job out
                continue
            findings.append(Finding(name, setting, holds, found))
            if not holds:
                break
        else:
            if not unknown:
                return True, findings, None
            open_question = unknown
        all_findings += findings
    return False, all_findings, open_question


def _agreed(first: tuple[bool, Any], second: tuple[bool, Any]) -> tuple[bool, Any] | None:
    return second if first[0] == second[0] else None
