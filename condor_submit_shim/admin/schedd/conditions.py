"""What a rule's conditions may ask about a job's ad: rules/back_ends.py describes each method."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from itertools import combinations
from typing import TYPE_CHECKING, Literal

from ...base.errors import NotExportable
from ...base.globs import is_pattern
from ...classad.logic import is_monotonic, judged
from ...classad.tree import (
    FALSE,
    NAME,
    SEQUENCE,
    TRUE,
    Expr,
    any_of,
    constant,
    fn,
    holds,
    list_of,
    name,
    sequence,
)
from ...job import marks
from ...job.evaluation import ALWAYS_THERE, UNLIMITED
from ...job.values import Value
from ...language.commands import command_for, shown
from ...policy.model import fill
from ...rules import caps
from ...rules.accounting.at_schedd import nice_group
from ...rules.back_ends import Verdict
from .attributes import attribute_of, cannot_tell_if_given, resource_of
from .edits import Draft, ExportedRule
from .job_values import JobValue, job_value
from .placeholders import Placeholders
from .retries import retries_of
from .strings import by_characters, is_absent, regex_for, text_of
from .value_tests import ValueTests

if TYPE_CHECKING:
    from ...policy.model import Template
    from ...rules.value_tests import Test
    from ...submission.submitter import Submitter


class Conditions:
    def __init__(self, draft: Draft, exported: ExportedRule) -> None:
        self._draft = draft
        self._exported = exported
        self._is_strict = exported.rule.on_error == "refuse"
        self.rule = exported.rule
        self.host = draft.host
        self.host_name = draft.policy.submit_host or draft.host.name
        self.account_is_known = draft.users.is_known
        self.placeholders = Placeholders(draft)
        self.is_in_unless = False

    def string(self, template: Template) -> Expr:
        return self.placeholders.stored_string(template)

    def are_set(self, template: Template) -> Expr:
        return self.placeholders.are_set(template)

    def for_user(self, template: Template, user: Submitter, **given: str) -> str:
        return self.placeholders.for_user(template, user, **given)

    def per_user(self, what: object, text_for: Callable[[Submitter], str]) -> Expr:
        def value_for(user: Submitter) -> Value | None:
            return Value(text_for(user)) or None

        return self._draft.users.per_user(self.rule.name, repr(what), value_for).value

    def is_in_table(self, table: str, key: Expr) -> Expr:
        return self._draft.users.is_in(self._draft.policy.table(table), key)

    def matches(self, text: Expr, globs: list[str], wildcard: str = ".", before: str = "^") -> Expr:
        if before == "^" and not any(map(is_pattern, globs)):
            are_few = len(globs) < 3
            return any_of(map(text.same, globs)) if are_few else fn.identicalMember(text, list_of(globs))
        choices = "|".join(regex_for(glob, wildcard) for glob in globs)
        pattern = constant(f"{before}({choices})$" if len(globs) > 1 else f"{before}{choices}$")
        is_by_characters = any(char in glob for glob in globs for char in "?[")
        return holds(fn.regexp(by_characters(pattern, text) if is_by_characters else pattern, text))

    def has(self, key: str) -> Expr:
        if is_pattern(key):
            raise NotExportable(cannot_tell_if_given(key))
        is_whole_name = key.lower() == "my.accountinggroup"
        found = job_value("accounting_group" if is_whole_name else key, self.host, as_written=False)
        if found.may_be_default != FALSE and self.is_in_unless:  # every job would be an exception
            raise NotExportable(cannot_tell_if_given(key))
        return self._unless_default(key, found) | self.has_a_stray_group(key)

    def has_a_stray_group(self, key: str) -> Expr:
        """A +AcctGroup is a line of the job's own, even where the pool charges something else."""
        if attribute_of(key) != "AcctGroup":
            return FALSE
        return holds(name("AcctGroup").op("!=", nice_group(self.host)))

    def passes(self, key: str, test: Test) -> Verdict:
        tests = ValueTests(self._draft, key, self._is_strict)
        verdict = tests.passes(test, lambda found: self._unless_default(key, found))
        if not self.is_in_unless and self.cap_on(key):  # it need not know how large an expression will be
            is_open = TRUE if resource_of(key) else verdict.surely | job_value(key, self.host).is_open
            return Verdict(verdict.maybe & is_open, verdict.maybe)
        return verdict

    def is_true(self, template: Template) -> Verdict:
        """As rules/conditions/expr.py decides it, where an attribute may be an open expression."""
        expression = self.placeholders.evaluated(template)
        is_set = Verdict(self.placeholders.can_store(template))
        are_open = [*self._open_requests(expression), *self._open_attributes(expression)]
        if not are_open:
            return is_set & Verdict(_is_true(expression))
        text = fill(template, marks.mark)
        verdict: Verdict = judged(text, self._judge)
        if "||" in text or "!" in text.replace("!=", ""):  # an error in one test can spoil the others
            verdict &= Verdict(any_of(are_open) | _is_true(self._counted(expression)))
        return is_set & verdict

    def _judge(self, text: str) -> Verdict:
        """`text` is one test, with a mark for each placeholder."""
        test = self.placeholders.evaluated(marks.replaced(text, "\1{}\1".format).split("\1"))
        requests, doubt = self._open_requests(test), any_of(self._open_attributes(test))
        if is_monotonic(text):
            low, high = (_is_true(self._counted(test, end)) for end in ("low", "high"))
            doubt |= any_of(one & other for one, other in combinations(requests, 2))
        else:
            low = high = _is_true(self._counted(test))
            doubt |= any_of(requests)
        return Verdict(low & high & ~doubt, low | high | doubt)

    def _counted(self, expression: Expr, end: Literal["low", "high"] | None = None) -> Expr:
        """With each request at its largest retry, and an open one at this end of what it may be."""

        def amount_for(node: Expr) -> Expr | None:
            if not (found := self._request(node)):
                return None
            amount = node
            if end == "low":
                amount = _is_open(found).then(found.today.otherwise(0), node)
            elif end == "high":
                ceiling = fn.isInteger(found.ceiling).then(found.ceiling, UNLIMITED)
                amount = _is_open(found).then(ceiling, node)
            if retries := retries_of(_key_of(node), self.host):
                amount = retries.counted(amount, if_open=UNLIMITED if end == "high" else 0)
            return None if amount is node else sequence("(", amount, ")")

        return expression.replacing(amount_for)

    def _open_requests(self, expression: Expr) -> list[Expr]:
        """For each request that it names, whether that or one of its retries is an open expression."""
        are_open = []
        for node in expression.walk():
            if found := self._request(node):
                retries = retries_of(_key_of(node), self.host)
                are_open.append(_is_open(found) | (retries.are_open if retries else FALSE))
        return are_open

    def _open_attributes(self, expression: Expr) -> list[Expr]:
        """The same for +Attributes, where a doubt is not as good as a no. A bare word is just undefined."""
        names = dict.fromkeys(
            node.head.removeprefix("MY.") for node in expression.walk() if node.kind == NAME
        )
        return [
            fn.member(fn.unresolved(name(own)), list_of(["", text_of(own)])).same(False)
            for own in names
            if (self._is_strict or self.is_in_unless) and _is_custom(own)
        ]

    def _request(self, node: Expr) -> JobValue | None:
        """The request that this node names, if any."""
        if node.kind == NAME and resource_of(_key_of(node)):
            with suppress(NotExportable):
                return job_value(_key_of(node), self.host)
        return None

    def is_given(self, key: str, found: JobValue) -> Expr:
        """Either kind of image counts for the other."""
        if attribute_of(key) in ("ContainerImage", "DockerImage"):
            return ~is_absent("ContainerImage") | ~is_absent("DockerImage")
        return found.is_given

    def was_unset(self, key: str) -> Expr:
        return self._draft.taken_away.get(attribute_of(key).lower(), FALSE)

    def cap_on(self, key: str) -> Expr | None:
        """The limit, if the rule is a cap on this key."""
        limit = caps.limit_of(self.rule, self.placeholders.sample(""), key)
        return ValueTests(self._draft, key, self._is_strict).limit(limit) if limit else None

    def _unless_default(self, key: str, found: JobValue) -> Expr:
        """Whether the job gives the key. Where the ad cannot tell, the answer is the one that spares it."""
        is_given = self.is_given(key, found)
        if found.may_be_default == FALSE:
            return is_given
        value = found.may_be_default.operands[1]
        reason = f"{cannot_tell_if_given(key)}, so the rule passes such a job by"
        what = f"jobs whose {shown(key)} is {'their owner' if value.reads else value}"
        self._exported.gaps.append((what, reason))
        return is_given if self.is_in_unless else is_given & ~found.may_be_default


def _key_of(attribute: Expr) -> str:
    return "MY." + attribute.head.rpartition(".")[2]


def _is_custom(attribute: str) -> bool:
    key = f"MY.{attribute}"
    return not ("." in attribute or attribute.lower() in ALWAYS_THERE or command_for(key) or resource_of(key))


def _is_open(request: JobValue) -> Expr:
    return request.is_open & request.is_given


def _is_true(expression: Expr) -> Expr:
    """A number other than 0 is true as well."""
    if expression.kind == SEQUENCE and 0 < int(expression.head) < 5:  # a comparison, or several
        return holds(expression)
    return ~fn.isString(expression) & holds(fn.ifThenElse(expression, True, False))
