"""Transform lines that give one attribute a value, or take it away."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ...base.errors import NotExportable
from ...handover.escaping import literal
from ...job.accounting import HALVES
from ...language.commands import (
    EXPRESSION,
    KIB,
    MIB,
    QUOTED,
    STRING,
    TEXT,
    Command,
    command_for,
    is_attribute,
    shown,
)
from ...language.lines import list_items
from .attributes import NEEDS_CONDOR_SUBMIT, PERIODIC, attribute_of, has_a_default, settable
from .derived import derived_from
from .syntax import as_limits, escaped, keeping_text, only_if, printed, string

if TYPE_CHECKING:
    from ...rules.back_ends import Setting
    from .expressions import Expressions
    from .placeholders import Placeholders
    from .transform import Transform


class Settings:
    def __init__(self, transform: Transform, placeholders: Placeholders, expressions: Expressions) -> None:
        self._out = transform
        self._values = placeholders
        self._expressions = expressions

    def assign(self, key: str, value: Setting) -> list[str]:
        kind, template = value
        command = settable(key, self._out.host)
        if is_attribute(key):
            command = None
        if kind == "command":
            is_quoted = command and command.kind == QUOTED and template[0].startswith('"')
            if is_quoted or "$" in "".join(template[::2]):
                raise NotExportable(NEEDS_CONDOR_SUBMIT)
            if template == [""]:
                return self.remove(key)
        lines = self._setting(attribute_of(key), command, value)
        if key == "accounting_group_user":  # the group stays, also if only +AccountingGroup names it
            group = self._values.asked_group
            lines = [
                *only_if(f'{group} != ""', [f"EVALSET AcctGroup {group}", *keeping_text("AcctGroup")]),
                *lines,
            ]
        return only_if(self._expressions.can_fill(template), lines + derived_from(key, self._out))

    def remove(self, key: str) -> list[str]:
        command = settable(key, self._out.host)
        if has_a_default(key):
            raise NotExportable(f"only condor_submit knows what a job gets in place of {shown(key)}")
        lines = [f"DELETE {attribute_of(key)}"]
        if attribute_of(key).lower() in PERIODIC and self._out.host.is_before(10, 8):
            lines = [f"SET {attribute_of(key)} false"]
        if command and command.name == "accounting_group":
            is_nice = self._out.flag("nice", self._values.is_nice)
            lines = [
                "DELETE AcctGroup",
                *only_if("AcctGroupUser =?= Owner", ["DELETE AcctGroupUser"]),
                *only_if(is_nice, [f"EVALSET AcctGroup {self._values.nice_group}"]),
            ]
        return lines + derived_from(command.name if command else key, self._out)

    def looks_made(self, key: str, value: Setting) -> str:
        """Whether the job has the value that this setting gives, as far as that can be told."""
        (kind, template), name = value, attribute_of(key)
        if len(template) > 1 or not name or "$" in template[0] or not template[0]:
            return self._looks_made_roughly(name, value)
        command = None if is_attribute(key) else command_for(key)
        if command and command.name == "executable":
            return f"regexp({string(escaped(template[0].removeprefix('./')) + '$')}, Cmd)"
        if command and command.name == "concurrency_limits":  # condor_submit respells and sorts them
            limits = list_items(template[0])
            return " && ".join(
                [f'stringListIMember({string(limit)}, {name} ?: "")' for limit in limits] or ["true"]
            )
        if kind == "string" or (command and command.name in HALVES):
            return f"{name} =?= {string(template[0])}"
        text = command.as_expression(template[0]) if command else template[0]
        return f"unparse({name}) =?= {printed(literal(text))}" if text else "true"

    def _looks_made_roughly(self, name: str, value: Setting) -> str:
        kind, template = value
        try:
            if kind == "string" and not self._values.reads(template) and "".join(template[::2]):
                return f"{name} =?= {self._values.string(template)}"
        except NotExportable:
            pass
        return f"!isUndefined({name or 'Owner'})"

    def _setting(self, name: str, command: Command | None, value: Setting) -> list[str]:
        kind, template = value
        given = EXPRESSION if kind == "expression" else STRING
        takes = command.kind if command else given  # an attribute takes either
        is_one_placeholder = len(template) == 3 and not template[0] + template[2]
        if is_one_placeholder and (
            (kind != "expression" and (not command or takes == EXPRESSION))
            or (takes in (MIB, KIB) and self._is_number(template[1]))
        ):
            return self._copy(name, template[1])
        if takes in (STRING, QUOTED, TEXT):
            text = self._values.string(template)
            is_guarded = len(template) > 1 and "$$(" not in "".join(template[::2])
            return [
                f"EVALSET {name} {as_limits(text) if command and name == 'ConcurrencyLimits' else text}",
                *(keeping_text(name) if is_guarded else []),
            ]
        if takes == EXPRESSION or (kind == "expression" and len(template) > 1):
            made = self._expressions.of(template)
            return [*made.preparing, f"SET {name} {made.text}"]
        if command and len(template) == 1 and (constant := command.as_expression(template[0])):
            return [f"SET {name} {constant}"]
        raise NotExportable(NEEDS_CONDOR_SUBMIT)

    def _is_number(self, placeholder: str) -> bool:
        """Whether it needs no unit worked out. A job's own attribute is taken to be one."""
        name, bracket, _ = placeholder.partition("[")
        if "|" in placeholder:
            return False
        entries = self._out.policy.table(name).entries() if bracket and not name.startswith("job.") else {}
        return name.startswith("job.") or {type(value) for _, value in entries.values()} == {int}

    def _copy(self, name: str, placeholder: str) -> list[str]:
        """A placeholder that stands alone keeps its type."""
        if placeholder.startswith("job.") and "|" not in placeholder:
            self._values.value(placeholder, "typed")  # raises if the ad does not show it
            if source := self._values.job_value(placeholder[4:]).attribute:
                return [f"COPY {source} {name}", *keeping_text(name)]
        if placeholder in ("user", "group", "host") or placeholder.startswith("job.accounting_group"):
            return [f"EVALSET {name} {self._values.value(placeholder)}", *keeping_text(name)]
        return [f"EVALSET {name} eval({self._values.value(placeholder, 'typed')})", *keeping_text(name)]
