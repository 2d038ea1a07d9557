"""What a rule's conditions may ask about a job's ad: rules/back_ends.py describes each method."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from typing import TYPE_CHECKING

from ...base.errors import NotExportable
from ...base.globs import is_pattern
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
from ...job.evaluation import UNLIMITED
from ...job.values import Value
from ...language.commands import shown
from ...rules import caps
from ...rules.accounting.at_schedd import nice_group
from ...rules.back_ends import Verdict
from .attributes import attribute_of, resource_of
from .edits import Draft, ExportedRule
from .job_values import JobValue, job_value
from .placeholders import Placeholders
from .strings import by_characters, is_absent, regex_for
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
            return (
                any_of(map(text.same, globs)) if len(globs) < 3 else fn.identicalMember(text, list_of(globs))
            )
        choices = "|".join(regex_for(glob, wildcard) for glob in globs)
        pattern = constant(f"{before}({choices})$" if len(globs) > 1 else f"{before}{choices}$")
        is_by_characters = any(char in glob for glob in globs for char in "?[")
        return holds(fn.regexp(by_characters(pattern, text) if is_by_characters else pattern, text))

    def has(self, key: str) -> Expr:
        if is_pattern(key):
            raise NotExportable(f"a job's ad does not show whether its author set {shown(key)}")
        found = job_value(
            "accounting_group" if key.lower() == "my.accountinggroup" else key, self.host, False
        )
        if found.may_be_default != FALSE and self.is_in_unless:  # every job would be an exception
            raise NotExportable(f"a job's ad does not show whether its author set {shown(key)}")
        return self._unless_default(key, found) | self.has_a_stray_group(key)

    def has_a_stray_group(self, key: str) -> Expr:
        """A +AcctGroup is a line of the job's own, even where the pool charges something else."""
        if attribute_of(key) != "AcctGroup":
            return FALSE
        return holds(name("AcctGroup").op("!=", nice_group(self.host)))

    def passes(self, key: str, test: Test) -> Verdict:
        verdict = ValueTests(self._draft, key, self._is_strict).passes(
            test, lambda found_value: self._unless_default(key, found_value)
        )
        if not self.is_in_unless and self.cap_on(key):  # it need not know how large an expression will be
            is_open = TRUE if resource_of(key) else verdict.surely | job_value(key, self.host).is_open
            return Verdict(verdict.maybe & is_open, verdict.maybe)
        return verdict

    def is_true(self, template: Template) -> Verdict:
        """As in the shim, it is decided if it comes out the same at both ends of what a request may be."""
        expression = self.placeholders.evaluated(template)

        def test(at_end: Callable[[JobValue], Expr] | None) -> Expr:
            def request(node: Expr) -> Expr | None:
                key = "MY." + node.head.rpartition(".")[2]
                if at_end and node.kind == NAME and resource_of(key):
                    with suppress(NotExportable):
                        found = job_value(key, self.host)
                        return sequence("(", (found.is_open & found.is_given).then(at_end(found), node), ")")
                return None

            value = expression.replacing(request)
            if expression.kind == SEQUENCE and 0 < int(expression.head) < 5:  # a comparison, or several
                return holds(value)
            return ~fn.isString(value) & holds(fn.ifThenElse(value, True, False))

        low = test(lambda found: found.value.otherwise(0))
        high = test(lambda found: fn.isInteger(found.ceiling).then(found.ceiling, UNLIMITED))
        is_set = Verdict(self.placeholders.can_store(template))
        return is_set & Verdict(low & high, low | high)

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
        reason = (
            f"a job's ad does not show whether its author set {shown(key)}, so the rule passes such a job by"
        )
        self._exported.gaps.append(
            (f"jobs whose {shown(key)} is {'their owner' if value.reads else value}", reason)
        )
        return is_given if self.is_in_unless else is_given & ~found.may_be_default
