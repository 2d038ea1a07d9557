"""The schedd's back end for edits: rules/back_ends.py describes each method."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from ...base.errors import NotExportable
from ...base.globs import is_pattern
from ...language.commands import EXPRESSION, QUOTED, STRING, command_for, is_attribute, shown
from ...language.escaping import literal
from ...policy.model import Rule, fill
from ...rules.narrowing import PLATFORM_TIES, lifted_by
from ...rules.placement import any_of, is_platform
from ...submission.submitter import Submitter
from . import requirements
from .syntax import printed, regex_for, string
from .transform import CAME_THROUGH_CONDOR_SUBMIT, REFUSAL, Transform, branch

if TYPE_CHECKING:
    from ...policy.model import Template
    from ...rules.back_ends import Setting

_MATCHES_MACHINES = "!member(JobUniverse, {7, 9, 12})"
_NEEDS_CONDOR_SUBMIT = "only condor_submit can turn this command into attributes"
# Attributes that HTCondor fills in by itself, so that a schedd cannot tell whether the user did.
_DEFAULTED = frozenset(
    {"arguments", "cmd", "environment", "err", "in", "iwd", "jobleaseduration", "jobnotification", "jobprio"}
    | {"jobuniverse", "onexithold", "out", "periodichold", "periodicrelease", "periodicremove", "rank"}
    | {"requestcpus", "requestdisk", "requestmemory", "requirements", "shouldtransferfiles"}
    | {"whentotransferoutput", "args", "diskusage", "env", "imagesize", "leavejobinqueue", "onexitremove"}
    | {"transfererr", "transferin", "transferout", "streamerr", "streamout", "coresize"}
)


class ScheddEditor:
    """Writes one rule into the transform."""

    def __init__(self, transform: Transform, rule: Rule) -> None:
        self._out = transform
        self.rule = rule
        self.matched = ""

    # The primitive edits.

    def set(self, key: str, value: Setting) -> None:
        self._assign(key, value, where_absent=False)

    def default(self, key: str, value: Setting) -> None:
        self._assign(key, value, where_absent=True)

    def add_clause(self, expression: Template) -> None:
        clause = self._expression(expression)
        unpin = lifted_by("".join(expression))
        flag = self.applies(self._matches_machines(), f"require {self.rule.name}")
        # Tested when its turn comes, because an earlier rule may have added the same clause.
        test = f"EVALMACRO present = {requirements.has_clause(requirements.text_of(clause))} =?= true"
        self.write(flag, test, *requirements.add_clause(clause, unpin, "$(present)", self._spare()))

    def run_on(self, platforms: list[str]) -> None:
        tests = [is_platform(self._out.policy.platforms[name], self._expression) for name in platforms]
        # `builds` may have narrowed it to some of these platforms.
        present = self.flag("present", requirements.has_clause(requirements.text_of_some(tests)))
        flag = self.applies(self._matches_machines(), "run_on", present)
        lines = requirements.add_clause(any_of(tests), list(PLATFORM_TIES), present, self._spare())
        self.last_rule_wins("run_on", flag, *lines)

    def refuse(self, message: Template) -> None:
        self.refuse_if(
            self.matched, self.string(message, lambda it: f"{' '.join(it.split())} [{self.rule.name}]")
        )

    # Expressions over the job's ad.

    @property
    def host(self) -> str:
        return self._out.host

    def setting(self, name: str, default: str) -> str:
        return self._out.config.get(name, default)

    def quote(self, text: str) -> str:
        return string(text)

    def string(self, template: Template, convert: Callable[[str], str] = str) -> str:
        if all(name == "host" for name in template[1::2]):
            return string(convert(self.fill(template, Submitter(""))))
        return self.per_user(lambda user: convert(self.fill(template, user)))

    def fill(self, template: Template, user: Submitter, **given: str) -> str:
        return fill(
            template, {"user": user.user, "group": user.group, "host": self.host, **given}.__getitem__
        )

    def per_user(self, value_for: Callable[[Submitter], str]) -> str:
        return self._out.users.column(value_for)

    def matches(self, expression: str, globs: list[str], wildcard: str = ".", before: str = "^") -> str:
        choices = "|".join(regex_for(glob, wildcard) for glob in globs)
        return f"regexp({string(f'{before}({choices})$')}, {expression})"

    def has(self, key: str) -> str:
        attribute = _attribute_for(key)
        if not attribute or is_pattern(key) or attribute.lower() in _DEFAULTED:
            raise NotExportable(f"a job's ad does not show whether its author set {shown(key)}")
        return f'!member(unparse({attribute}), {{"", "undefined"}})'

    def define(self, name: str, expression: str) -> str:
        if (line := f"{name} = ({expression})") not in self._out.reading:
            self._out.reading.append(line)
        return f"$({name})"

    def flag(self, label: str, expression: str) -> str:
        return self._out.evaluate(label, f"({expression}) =?= true")

    # Lines of the transform.

    def applies(self, when: str, what: str, already: str = "false") -> str:
        """Whether to apply an edit that sets `what`.

        For a job from condor_submit, the shim has applied any rule that is not mandatory, or the
        user has opted out. But a mandatory rule's value is set again here, so if the shim had
        replaced that, as `already` shows, we must replace it again.
        """
        if self.rule.mandatory:
            self._out.enforced.add(what)
            return when
        again = f" || ({already})" if what in self._out.enforced else ""
        return self.flag("applies", f"{when} && (!({CAME_THROUGH_CONDOR_SUBMIT}){again})")

    def write(self, flag: str, *lines: str) -> None:
        self._out.writing += [*branch("if", flag, lines), "endif"]

    def last_rule_wins(self, what: str, flag: str, *lines: str) -> None:
        self._out.contests.setdefault(what, []).insert(0, (flag, lines))

    def refuse_if(self, flag: str, message: str) -> None:
        self.last_rule_wins("refusal", self.applies(flag, "refusal"), f"EVALSET {REFUSAL} {message}")

    def leave_out(self, what: str, reason: str) -> None:
        self._out.left_out.append(f"rule {self.rule.name}, {what}: {reason}")

    def _assign(self, key: str, value: Setting, where_absent: bool) -> None:
        try:
            attribute = _attribute_for(key)
            if attribute.lower() in ("", "requirements"):
                raise NotExportable(_NEEDS_CONDOR_SUBMIT)
            verb, text = self._spell(key, *value)
            when = (
                self.flag("absent", f"{self.matched} && !({self.has(key)})") if where_absent else self.matched
            )
        except NotExportable as reason:
            self.leave_out(shown(key), str(reason))
            return
        already = (
            f"{attribute} =?= {text}" if verb == "EVALSET" else f"unparse({attribute}) =?= {printed(text)}"
        )
        self.write(self.applies(when, attribute.lower(), already), f"{verb} {attribute} {text}")

    def _spell(self, key: str, kind: str, template: Template) -> tuple[str, str]:
        """The transform's verb, and the attribute's text. EVALSET is for what evaluates to a string."""
        has_macros, command = "$" in "".join(template), None if is_attribute(key) else command_for(key)
        if kind == "expression" and (not command or command.kind == EXPRESSION):
            return "SET", self._expression(template)
        if not command or (command.kind in (STRING, QUOTED) and not has_macros and template[0][:1] != '"'):
            return "EVALSET", self.string(template)
        expression = command.as_expression(self._expression(template))
        if not expression or has_macros:
            raise NotExportable(_NEEDS_CONDOR_SUBMIT)
        return "SET", expression

    def _expression(self, template: Template) -> str:
        """An expression of the admin's, whose placeholders stand inside its strings."""
        text = literal(template[0])
        for name, following in zip(template[1::2], template[2::2]):
            value = self.string(["", name, ""], lambda it: literal(it.replace('"', '\\"')))
            text += self._out.evaluate(name, value) + literal(following)
        return text

    def _matches_machines(self) -> str:
        return self.flag("matched", f"{self.matched} && {_MATCHES_MACHINES}")

    def _spare(self) -> str:
        return f"RequirementsBefore{len(self._out.reading)}"


def _attribute_for(key: str) -> str:
    """Its name in the ad; empty for a command that has none."""
    command = None if is_attribute(key) else command_for(key)
    return (key if is_attribute(key) else "".join(command.attributes[:1] if command else []))[3:]
