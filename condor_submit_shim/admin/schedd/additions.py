"""Transform lines that work on the value which a job already has: `append` and `rewrite`."""

from __future__ import annotations

import re
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from ...base.errors import NotExportable
from ...language.commands import QUOTED, STRING, command_for, shown
from . import requirements
from .attributes import NEEDS_CONDOR_SUBMIT, PERIODIC, attribute_of, has_a_default, resource_of, settable
from .patterns import replacing_function
from .syntax import (
    any_of,
    as_limits,
    by_characters,
    escaped,
    is_absent,
    joined,
    only_if,
    printed,
    replaced,
    string,
)

if TYPE_CHECKING:
    from ...policy.model import Template
    from .expressions import Expressions
    from .placeholders import Placeholders
    from .transform import Transform


@dataclass
class Addition:
    lines: list[str]
    reads: set[str]  # attributes
    seems_made: str = "true"  # whether the job may have had it
    operator: str = ""
    is_made: str = "true"  # whether its placeholders let it add anything


class Additions:
    def __init__(self, transform: Transform, placeholders: Placeholders, expressions: Expressions) -> None:
        self._out = transform
        self._values = placeholders
        self._expressions = expressions

    def append(self, key: str, kind: str, setting: Any) -> Addition:
        command, name = command_for(key), attribute_of(key)
        if kind in ("or", "and"):
            settable(key, self._out.host)
            if has_a_default(key) or resource_of(key):
                raise NotExportable(f"a job's ad does not show whether its author set {shown(key)}")
            is_absorbed = command and command.columns.get("absent") == ("true" if kind == "or" else "false")
            return self._operand(name, "||" if kind == "or" else "&&", setting, bool(is_absorbed))
        templates = list(setting.values()) if kind == "variables" else setting
        if any("$" in "".join(template[::2]) for template in templates):
            raise NotExportable(NEEDS_CONDOR_SUBMIT)
        reads = set().union(*map(self._values.reads, templates))
        if kind == "variables":
            return Addition([line for item in setting.items() for line in self._variable(*item)], reads)
        if command and command.name == "arguments":
            return Addition(self._arguments(templates), reads)
        has_urls = any(
            "://" in template[0] for template in templates
        )  # their schemes go into the requirements
        if has_urls or not (command and command.name == "transfer_input_files"):
            settable(key, self._out.host)
        lines = [line for template in templates for line in self._item(name, template)]
        return Addition(lines, reads, is_made=any_of(list(map(self._values.are_set, templates))))

    def rewrite(self, key: str, steps: list[tuple[str, Template]]) -> Addition:
        command, name = command_for(key), attribute_of(key)
        stays_in_registries = all(
            step.startswith("^docker://") and to[0].startswith("docker://") for step, to in steps
        )
        if not (command and command.name == "container_image" and stays_in_registries):
            settable(key, self._out.host)
            if command and (command.kind not in (STRING, QUOTED) or command.name == "concurrency_limits"):
                raise NotExportable(NEEDS_CONDOR_SUBMIT)
        are_set = " && ".join([f"isString({name})", *(self._values.are_set(to) for _, to in steps)])
        return Addition(
            only_if(are_set, [f"EVALSET {name} {self._rewritten(name, steps)}"]),
            {name.lower()}.union(*(self._values.reads(to) for _, to in steps)),
            f"!isUndefined({name})",
        )

    def is_stable(self, key: str, steps: list[tuple[str, Template]]) -> str:
        """Whether rewriting this job's value twice is the same as once."""
        name = attribute_of(key)
        return f"{self._rewritten(name, steps * 2)} =?= {self._rewritten(name, steps)}"

    def _rewritten(self, name: str, steps: list[tuple[str, Template]]) -> str:
        text = name
        for pattern, to in steps:
            function = replacing_function(pattern, "".join(to[::2]))
            text = f"{function}({by_characters(string(pattern), name)}, {text}, {self._values.string(to)})"
        return text

    def _operand(self, name: str, operator: str, template: Template, is_absorbed: bool) -> Addition:
        """With `is_absorbed`, what an absent attribute means stays as it is, as in `false && ours`."""
        made = self._expressions.of(template)
        is_none = is_absent(name)
        if name.lower() in PERIODIC:
            is_none += f' || (unparse({name}) == "false" && regexp(": ([0-9]|10)[.]", CondorVersion ?: ""))'
        ours = requirements.text_of(made.to_evaluate)
        if operator == "&&":
            is_later = requirements.has_clause(ours, name)
        else:
            is_later = f'regexp(strcat("(^| [|][|] )", {ours}, "([)]* [|][|] |$)"), unparse({name}))'
        is_first = f'regexp(strcat("^[(]*", {ours}, {string(f"[)]* {escaped(operator)} ")}), unparse({name}))'
        is_there = f"{is_later} || unparse({name}) =?= {printed(made.to_evaluate)} || {is_first}"
        combining = requirements.combined(name, operator, made.text, self._out.spare(name))
        lines = [
            *made.preparing,
            *only_if(f"!({is_none}) && !({is_there})", combining),
            *([] if is_absorbed else only_if(is_none, [f"SET {name} {made.text}"])),
        ]
        is_anywhere = f'regexp(strcat({ours}), strcat("(", unparse({name}), ")"))'
        return Addition(
            only_if(self._expressions.can_fill(template), lines),
            self._values.reads(template),
            seems_made=is_anywhere if len(template) == 1 else f"!({is_none})",
            operator=operator,
            is_made=self._values.are_set(template),
        )

    def _variable(self, name: str, template: Template) -> list[str]:
        """An ad has its environment in the old syntax, Env, or in the new one."""
        value = self._values.string(template)
        is_old = 'isString(Env) && (Environment ?: "") == ""'
        is_in_new = 'regexp({}, Environment ?: "")'.format(string(rf"(^| )'?{name}=|'[^']*'(*SKIP)(*FAIL)"))
        new = f'strcat((Environment ?: "") == "" ? "" : strcat(Environment, " "), "{name}=", {_word(value)})'
        lines = [
            *only_if(
                f'{is_old} && !regexp("(^|[;|]){name}=", Env)',
                [f'EVALSET Env strcat(Env, EnvDelim ?: ";", "{name}=", {value})'],
            ),
            *only_if(f"!({is_old}) && !{is_in_new}", [f"EVALSET Environment {new}"]),
        ]
        return only_if(self._values.are_set(template), lines)

    def _arguments(self, templates: list[Template]) -> list[str]:
        ours = joined(
            [piece for template in templates for piece in ('" "', _word(self._values.string(template)))]
        )
        converted = replaced("Args", ("'", "''" * 2))
        theirs = f'(isString(Args) && (Arguments ?: "") == "" ? {converted} : Arguments ?: "")'
        # Compared without quotes, which condor_submit moves about.
        whole, end = (replaced(item, ("'", "")) for item in (f'strcat(" ", {theirs})', ours))
        is_there = f"substr({whole}, -size({end})) =?= {end}"
        lines = [f'EVALSET Arguments replace("^ ", strcat({theirs}, {ours}), "")', "DELETE Args"]
        are_set = " && ".join(map(self._values.are_set, templates))
        return only_if(f"{are_set} && ({self._out.is_fresh} || !({is_there}))", lines)

    def _item(self, name: str, template: Template) -> list[str]:
        item = self._values.string(template)
        if len(template) == 3 and not template[0] + template[2] and self._may_be_a_list(template[1]):
            raise NotExportable(f"a schedd cannot add the items of {{{template[1]}}} one by one")
        # Old versions leave the quotes of a list in the ad.
        theirs = replaced(f'({name} ?: "")', ('"', "")) if name == "TransferInput" else f'({name} ?: "")'
        text = f'{theirs} == "" ? {item} : strcat({theirs}, ",", {item})'
        if name == "ConcurrencyLimits":
            text = as_limits(f"({text})")
        member, separators = (
            ("stringListMember", ",") if name == "TransferInput" else ("stringListIMember", ", ")
        )
        is_new = f"!{member}({item}, {theirs}, {string(separators)})"
        if name == "TransferInput":  # in the sandbox, it would replace a file with the same base name
            names, own = (replaced(paths, ("[^,]*/(?=[^,/])", "")) for paths in (theirs, item))
            is_new = f'!stringListMember({own}, {names}, ",")'
        return only_if(f"{self._values.are_set(template)} && {is_new}", [f"EVALSET {name} {text}"])

    def _may_be_a_list(self, placeholder: str) -> bool:
        if not re.search(r"(?<!\d)\]$", placeholder):
            return placeholder == "groups"
        entries = self._out.policy.table(placeholder.partition("[")[0]).entries()
        return any(isinstance(value, list) for _, value in entries.values())


def _word(text: str) -> str:
    """As one word of the new syntax of arguments and environments."""
    quoted = f"""strcat("'", {replaced(text, ("'", "''"))}, "'")"""
    return f"""(regexp("^[^[:space:]']+$", {text}) ? {text} : {quoted})"""
