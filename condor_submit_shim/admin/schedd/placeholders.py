"""Placeholders and templates, as ClassAd expressions over a job's ad."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from ...base.errors import NotExportable, NotSet
from ...classad.bindings import modern
from ...classad.quoting import quote
from ...handover.escaping import literal
from ...job.expansion import JobId
from ...job.job import Job
from ...job.values import Value
from ...language.commands import KIB, MIB, OTHER, TEXT, command_for, is_attribute, shown
from ...policy.model import fill
from ...policy.placeholders import alternatives, split
from ...rules import placeholders
from ...rules.accounting.at_schedd import asked_for
from ...submission.arguments import parse_arguments
from ...submission.submission import Submission
from ...submission.submitter import Submitter
from .attributes import DEFAULTS, attribute_of
from .syntax import is_absent, is_string_constant, joined, string

if TYPE_CHECKING:
    from ...policy.model import Template
    from .transform import Transform

    View = Callable[[Value], str]

# Ways to write a value down. The map holds one column for each that is used.
VIEWS: dict[str, View] = {
    "text": str,
    "typed": lambda value: modern(value.expression or quote(value)),
    "shown": placeholders.for_people,
    "members": lambda value: "|".join([value] if value.items is None else value.items),
}
# HTCondor's own formulas for a request that a job leaves out.
_FORMULAS = {"requestmemory": "^ifThenElse[(]MemoryUsage", "requestdisk": "^DiskUsage$|TransferInputSizeMB"}


@dataclass
class JobValue:
    is_given: str
    text: str  # undefined if it is not given
    attribute: str = ""  # which holds it, with its type
    default: str | None = None  # a text that HTCondor may have put there in place of none


class Placeholders:
    def __init__(self, transform: Transform) -> None:
        self._out = transform

    @property
    def nice_group(self) -> str:
        return string(self._out.config.get("NICE_USER_ACCOUNTING_GROUP_NAME", "nice-user"))

    @property
    def asked_group(self) -> str:
        return asked_for(self._out.define)

    @property
    def is_nice(self) -> str:
        """Whether the job's group comes from `nice_user`, which is no request for one."""
        return f"({self.asked_group} =?= {self.nice_group} && MaxJobRetirementTime =?= 0)"

    def job_value(self, key: str, in_message: bool = False) -> JobValue:
        """Raises NotExportable if the ad does not show what the user wrote."""
        command, name = command_for(key), attribute_of(key)
        if command and command.name == "accounting_group" and key.lower() != "my.accountinggroup":
            # As in `is_nice`, but the long expression for the group is parsed only twice.
            nice = f'(MaxJobRetirementTime =?= 0 ? {self.nice_group} : "")'
            is_given = self._out.define("has_group", f'!identicalMember({self.asked_group}, {{"", {nice}}})')
            return JobValue(is_given, f"({is_given} ? {self.asked_group} : undefined)")
        if command and command.name == "arguments":
            text = self._out.define(
                "arguments", 'isString(Args) && (Arguments ?: "") == "" ? Args : Arguments'
            )
            return JobValue(f'({text} ?: "") != ""', f'(({text} ?: "") != "" ? {text} : undefined)')
        is_worked_over = command and command.kind in (TEXT, OTHER) and "as-written" not in command.columns
        if key.lower() == "my.accountinggroup":
            is_worked_over = False
        if not name or ((is_worked_over or DEFAULTS.get(name.lower(), "") is None) and not in_message):
            raise NotExportable(f"a job's ad does not show what its author wrote for {shown(key)}")
        is_given = f"!{is_absent(name)}"
        if formula := _FORMULAS.get(name.lower()):
            is_given += f' && !regexp("{formula}", unparse({name}), "i")'
        if name.lower() == "acctgroupuser":  # HTCondor fills in the owner
            return JobValue(f"({is_given})", f"(isString({name}) ? {name} : undefined)", name, "{user}")
        is_string = is_string_constant(f"unparse({name})")
        text = f"(!({is_given}) ? undefined : {is_string} ? {name} : unparse({name}))"
        configured = self._out.config.get(f"JOB_DEFAULT_{name.upper()}", "")
        default = configured if configured.isalnum() and configured != "DiskUsage" else None
        default = default or DEFAULTS.get(name.lower())
        return JobValue(f"({is_given})", self._out.define("text", text), name, default)

    def value(self, placeholder: str, view: str = "text") -> str:
        """A string, in one of the VIEWS; undefined if the placeholder has no value."""
        options = [self._one(text, view, has_more=more) for text, more in _each_alternative(placeholder)]
        return (
            options[0]
            if len(options) == 1
            else "(" + "".join(f"isString({option}) ? {option} : " for option in options) + "undefined)"
        )

    def string(self, template: Template, convert: Callable[[str], str] | None = None) -> str:
        """Undefined if a placeholder has no value. `convert` is applied to each piece, as an expression."""
        pieces = [self.value(piece) if at % 2 else string(piece) for at, piece in enumerate(template)]
        return (convert or str)(joined(pieces))

    def message(self, template: Template) -> str:
        def piece(placeholder: str) -> str:
            try:
                return f'({self.value(placeholder, "shown")} ?: "(not set)")'
            except NotExportable:
                return '"(not known)"'

        return joined(
            [
                piece(item) if at % 2 else string(re.sub(r"\s*\n\s*", " ", item))
                for at, item in enumerate(template)
            ]
        )

    def evaluated(self, template: Template) -> str:
        """An expression of the admin's, for the transform to evaluate on the spot."""
        text = "\0".join(template[::2])
        values = iter(template[1::2])

        def convert(found: re.Match[str]) -> str:
            if not found[0].startswith('"'):
                return f"eval({self.value(next(values), 'typed')})" if found[0] == "\0" else literal(found[0])
            parts = found[0][1:-1].replace('\\"', '"').split("\0")
            return joined(
                [item for part in parts[:-1] for item in (string(part), self.value(next(values)))]
                + [string(parts[-1])]
            )

        return re.sub(r'"(?:\\"|[^"])*"|\0|[^"\0]+', convert, text)

    def are_set(self, template: Template) -> str:
        tests = [
            f"isString({self.value(name)})"
            for name in dict.fromkeys(template[1::2])
            if name not in ("user", "host")
        ]
        return " && ".join(tests) or "true"

    def reads(self, template: Template) -> set[str]:
        """The attributes that its placeholders depend on."""
        return set().union(*(self._out.reads(self.value(name)) for name in template[1::2]))

    def for_user(self, template: Template, user: Submitter, **given: str) -> str:
        """The text of a template that needs nothing of the job; empty if a placeholder has no value."""
        try:
            return fill(template, lambda name: self._resolve(name, user, given))
        except NotSet:
            return ""

    def sample(self, description: str, user: Submitter | None = None) -> Job:
        """A job on which the shim's own code can be tried."""
        submission = Submission(
            parse_arguments(["job"]), user or Submitter("nobody", ["nobody"]), self._out.host, {}
        )
        submission.text, submission.given_directory = f"{description}\nqueue\n", "/"
        submission.read()
        return Job(submission, JobId(0))

    def _resolve(self, placeholder: str, user: Submitter, given: dict[str, str] | None = None) -> Value:
        if re.search(r"(^|[\[|])(job\.|env\.|jobs\b)", placeholder):
            raise NotExportable(f"{{{placeholder}}} cannot be worked out for each account")
        return placeholders.resolve(placeholder, self.sample("", user), self._out.policy, given)

    def _one(self, text: str, view: str, has_more: bool) -> str:
        name, key, index = split(text)
        out, show = self._out, VIEWS[view]
        if name.startswith("env.") or name == "jobs":
            raise NotExportable(f"a schedd does not see {{{name}}}")
        if name.startswith("job."):
            return self._of_job(name[4:], view, index, has_more)
        if name == "user" and not index:
            return 'strcat("\\"", Owner, "\\"")' if view == "typed" else "Owner"
        if key and not re.search(r"\bgroups?\b", key):
            entries = out.policy.table(name).entries()
            values = {item: _at(Value.of(value), index) for item, (_, value) in entries.items()}
            column = {item: show(value) for item, value in values.items() if value is not None}
            return out.define(
                "entry", out.users.per_key((name, index, view), out.define("key", self.value(key)), column)
            )
        if not key and name not in ("group", "groups"):
            value = self._resolve(text, Submitter("nobody"))
            return string(
                placeholders.for_people(value, out.policy.table(name).size)
                if view == "shown" and name != "host"
                else show(value)
            )

        def value_for(user: Submitter) -> str:
            try:
                return show(self._resolve(text, user))
            except NotSet:
                return ""

        return out.users.per_user((text, view), value_for)

    def _of_job(self, key: str, view: str, index: int | None, has_more: bool) -> str:
        value, command = self.job_value(key, in_message=view == "shown"), command_for(key)
        is_size = command and command.kind in (MIB, KIB) and view == "text" and not is_attribute(key)
        is_ambiguous = value.default is not None and not (value.default == "{user}" and has_more)
        if index is not None or (view != "shown" and (is_size or is_ambiguous)):
            raise NotExportable(f"a job's ad does not show what its author wrote for {shown(key)}")
        if view == "typed":
            quoted = f'strcat("\\"", {value.text}, "\\"")'
            typed = f"unparse({value.attribute})" if value.attribute else quoted
            return f"({value.is_given} ? {typed} : undefined)"
        return value.text


def _each_alternative(placeholder: str) -> list[tuple[str, bool]]:
    """Each, and whether {user} is the next."""
    texts = alternatives(placeholder)
    return [(text, following == "user") for text, following in zip(texts, [*texts[1:], ""])]


def _at(value: Value, index: int | None) -> Value | None:
    items = [value] if value.items is None else value.items
    return value if index is None else items[index] if index < len(items) else None
