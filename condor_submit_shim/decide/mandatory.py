"""What a mandatory rule reads from an earlier rule is as mandatory as the rule itself."""

from __future__ import annotations

from ..rules.dependencies import part_that_writes, read_by, tested_by
from ..rules.matching import MATCHED, UNKNOWN, Outcome

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from ..policy.model import Rule


def with_what_they_read(
    rules: list[Rule],
    outcome_of: Callable[[Rule], Outcome],
    is_mandatory: Callable[[Rule], bool] = lambda rule: rule.mandatory,
) -> list[Outcome]:
    """Those of the mandatory rules, and of the earlier ones that they depend on, with just those actions."""
    outcomes = []
    read: set[str] = set()
    read_if_observed: set[str] = set()  # a rule in observe mode must not bring an enforced one in
    for rule in reversed(rules):
        if is_mandatory(rule):
            outcome, actions = outcome_of(rule), rule.actions
        else:
            keys = read | read_if_observed if rule.observes else read
            actions = [part for action in rule.actions if keys and (part := part_that_writes(action, keys))]
            if not actions:
                continue
            whole = outcome_of(rule)
            outcome = Outcome(rule, whole.result, whole.findings, whole.unknown)
            outcome.actions = actions
        outcomes.append(outcome)
        if outcome.result in (MATCHED, UNKNOWN):
            needed = read_if_observed if rule.observes else read
            needed.update(*map(read_by, actions), tested_by(rule) if rule.sees_edits else ())
    return outcomes[::-1]
