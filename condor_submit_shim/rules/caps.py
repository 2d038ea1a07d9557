"""A cap is a rule that matches a value above a limit, and sets that same key.

It need not know how large an open expression will be: it stores one that follows the user's up to
the limit. And of a request with retries, it lowers only what is too large.
"""

from __future__ import annotations

from ..base import reasons
from ..base.errors import Unsure
from ..language.commands import canonical

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Protocol

    from ..job.job import Job
    from ..policy.model import Policy, Rule, Template
    from .draft import Draft

    class Editor(Protocol):
        job: Job
        edited: Job
        policy: Policy
        draft: Draft

        @property
        def seen(self) -> Job: ...

        def write(self, key: str, value: str, public: str | None) -> None: ...
        def support(self, key: str, value: str) -> None: ...


def limit_of(rule: Rule, job: Job, key: str) -> Template | None:
    """None if the rule is no cap on `key`."""

    def is_key(other: str) -> bool:
        one, two = job.command(key), job.command(other)
        return one.name == two.name if one and two else key.lower() == other.lower()

    tests = [test for entry in rule.match for name, test in entry.get("job", {}).items() if is_key(name)]
    has_one_test = tests and tests.count(tests[0]) == len(tests)
    if not has_one_test or list(tests[0]) not in (["above"], ["at_least"]):
        return None
    actions = {action.name: action.setting for action in rule.actions}
    is_cap = actions.keys() <= {"set", "warn"} and any(map(is_key, actions.get("set", ())))
    return next(iter(tests[0].values())) if is_cap else None


def leaves_no_doubt(rule: Rule, job: Job, reason: Unsure) -> bool:
    """Whether the rule can be applied, although its `match` is unsure for this reason."""
    is_open = reason.code is reasons.NO_AMOUNT_YET
    return is_open and bool(limit_of(rule, job, canonical(str(reason.fields["key"]))))


def set_within_limit(editor: Editor, rule: Rule, key: str, value: str, public: str | None) -> bool:
    """For `set`. False if there is nothing to it but to write the value."""
    job, command = editor.edited, editor.job.command(key)
    feeds = command.listed("feeds") if command and command.unit else []
    for retry in filter(job.uses, feeds) if job.may_have(feeds) else ():
        editor.support(retry, "")  # or it would get more than the rule gives
    if not (template := limit_of(rule, job, key)):
        return False
    earlier = None if rule.sees_edits else editor.draft.change(command.name if command else key)
    if earlier and earlier.locations:
        return False
    from ..job.known import known_value
    from .value_tests import Tester  # the rule's `match` has loaded these

    tester, theirs = Tester(editor.seen, editor.policy, key), known_value(editor.seen, key)
    if theirs is None or not (theirs.is_open or theirs.retries) or (limit := tester.limit(template)) is None:
        return False
    ours = (command.as_expression(value) if command else None) or value
    limit_text = str(int(limit)) if limit == int(limit) else repr(limit)
    if theirs.is_open:
        capped = f"min({{{theirs.expression}, {ours}}})"
        if ours != limit_text:
            capped = f"ifThenElse(({theirs.expression}) > {limit_text}, {ours}, {theirs.expression})"
        editor.write(key, capped, public)
        return True
    first, last = tester.amount(theirs), tester.amount_of(value)
    if not (command and theirs.retries) or first is None or last is None or first >= last:
        return False
    lower = [retry for retry in theirs.retries if first < (tester.amount(retry) or last) < last]
    editor.write(command.name, theirs, None)
    editor.write(command.listed("feeds")[0], ", ".join([*lower, value]), public)
    return True
