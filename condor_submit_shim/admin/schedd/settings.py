"""Transform lines that give one attribute a value, take it away, or add to it."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING, Any

from ...base.errors import NotExportable
from ...language.commands import EXPRESSION, KIB, MIB, QUOTED, STRING, TEXT, command_for, is_attribute, shown
from ...language.escaping import literal
from . import requirements
from .attributes import ACCOUNTING, DEFAULTS, NEEDS_CONDOR_SUBMIT, attribute_of, resource_of, settable
from .expressions import Expression, expression_for
from .patterns import replacing_function
from .syntax import any_of, by_characters, escaped, for_macro, joined, only_if, printed, replaced, string

if TYPE_CHECKING:
    from ...policy.model import Template
    from ...rules.back_ends import Setting
    from .placeholders import Placeholders
    from .transform import Transform

_PERIODIC = (
    "periodichold",
    "periodicrelease",
    "periodicremove",
    "onexithold",
)  # old versions fill in `false`


class Settings:
    def __init__(self, transform: Transform, placeholders: Placeholders) -> None:
        self._out = transform
        self._values = placeholders
        self.obstacles: list[str] = []  # of the edit under way

    def assign(self, key: str, value: Setting) -> tuple[list[str], set[str]]:
        """The lines, and the attributes that they read."""
        (kind, template), name = value, attribute_of(key)
        command = settable(key, self._out.host)
        command = None if is_attribute(key) else command
        has_macros, alone = (
            "$" in "".join(template[::2]),
            template[1] if len(template) == 3 and not "".join(template[::2]) else "",
        )
        is_string = not command or command.kind in (STRING, QUOTED, TEXT)
        if kind == "command" and (
            has_macros or (command and command.kind == QUOTED and template[0][:1] == '"')
        ):
            raise NotExportable(NEEDS_CONDOR_SUBMIT)
        if kind == "command" and template == [""]:
            return self.remove(key), set()
        if (alone and kind != "expression" and (not command or command.kind == EXPRESSION)) or (
            alone and command and command.kind in (MIB, KIB) and self._is_number(alone)
        ):
            lines = self._copy(name, alone)
        elif (
            kind == "expression"
            and not (command and is_string)
            and (not command or command.kind == EXPRESSION or len(template) > 1)
        ):
            made = self.expression(template)
            lines = [*made.preparing, f"SET {name} {made.text}"]
        elif is_string:
            text = self._values.string(template)
            text = _as_limits(text) if key == "concurrency_limits" else text
            is_guarded = len(template) > 1 and "$$(" not in "".join(template[::2])
            lines = [f"EVALSET {name} {text}", *(self.keeping_text(name) if is_guarded else [])]
        elif command and command.kind == EXPRESSION:
            made = self.expression(template)
            lines = [*made.preparing, f"SET {name} {made.text}"]
        elif command and len(template) == 1 and (constant := command.as_expression(template[0])):
            lines = [f"SET {name} {constant}"]
        else:
            raise NotExportable(NEEDS_CONDOR_SUBMIT)
        return only_if(self.can_fill(template), lines + self._following(key)), self.reads(template)

    def remove(self, key: str) -> list[str]:
        name, command = attribute_of(key), settable(key, self._out.host)
        if name.lower() in DEFAULTS and name.lower() not in _PERIODIC:
            raise NotExportable(f"only condor_submit knows what a job gets in place of {shown(key)}")
        if command and command.name == "accounting_group":
            own_user = only_if("AcctGroupUser =?= Owner", ["DELETE AcctGroupUser"])
            is_nice = self._out.flag("nice", self._values.is_nice)
            nice = only_if(is_nice, [f"EVALSET AcctGroup {self._values.nice_group}"])
            return ["DELETE AcctGroup", *own_user, *nice, *self._following("accounting_group")]
        return [f"DELETE {name}", *self._following(command.name if command else key)]

    def add(self, key: str, kind: str, setting: Any) -> tuple[list[str], set[str], str]:
        """The lines, the attributes that they read, and whether a job seems to have had them."""
        command, name = command_for(key), attribute_of(key)
        if kind in ("or", "and"):
            settable(key, self._out.host)
            if (name.lower() in DEFAULTS and name.lower() not in _PERIODIC) or resource_of(key):
                raise NotExportable(f"a job's ad does not show whether its author set {shown(key)}")
            return self._add_expression(name, "||" if kind == "or" else "&&", setting)
        templates = list(setting.values()) if kind == "variables" else setting
        if any("$" in "".join(it[::2]) for it in templates):
            raise NotExportable(NEEDS_CONDOR_SUBMIT)
        reads = set().union(*map(self.reads, templates))
        if kind == "variables":
            return [line for it in setting.items() for line in self._add_variable(*it)], reads, "true"
        if command and command.name == "arguments":
            return self._add_arguments(templates), reads, "true"
        if not (
            command and command.name == "transfer_input_files" and not any("://" in it[0] for it in templates)
        ):
            settable(key, self._out.host)
        return [line for it in templates for line in self._add_items(name, it)], reads, "true"

    def rewrite(self, key: str, steps: list[tuple[str, Template]]) -> tuple[list[str], set[str], str]:
        """The lines, the attributes that they read, and whether doing it twice is the same as once."""
        command, name = command_for(key), attribute_of(key)
        stays_in_registries = all(
            it.startswith("^docker://") and to[0].startswith("docker://") for it, to in steps
        )
        if not (command and command.name == "container_image" and stays_in_registries):
            settable(key, self._out.host)
            if command and (command.kind not in (STRING, QUOTED) or command.name == "concurrency_limits"):
                raise NotExportable(NEEDS_CONDOR_SUBMIT)

        def once(text: str) -> str:
            for pattern, template in steps:
                function = replacing_function(pattern, "".join(template[::2]))
                text = f"{function}({by_characters(string(pattern), name)}, {text}, {self._values.string(template)})"
            return text

        are_set = " && ".join(
            [f"isString({name})", *(self._values.are_set(template) for _, template in steps)]
        )
        reads = set().union(*(self.reads(template) for _, template in steps))
        return (
            only_if(are_set, [f"EVALSET {name} {once(name)}"]),
            reads | {name.lower()},
            f"{once(once(name))} =?= {once(name)}",
        )

    def shows(self, key: str, value: Setting) -> str:
        """Whether the job has the value that this setting gives."""
        (kind, template), name, command = (
            value,
            attribute_of(key),
            None if is_attribute(key) else command_for(key),
        )
        if len(template) > 1 or not name or "$" in template[0] or not template[0]:
            try:
                is_text = kind == "string" and not self.reads(template) and bool("".join(template[::2]))
                return (
                    f"{name} =?= {self._values.string(template)}"
                    if is_text
                    else f"!isUndefined({name or 'Owner'})"
                )
            except NotExportable:
                return f"!isUndefined({name or 'Owner'})"
        if command and command.name == "executable":
            return f"regexp({string(escaped(template[0].removeprefix('./')) + '$')}, Cmd)"
        text = command.as_expression(template[0]) if command else template[0]
        if kind == "string" or (command and command.name in ACCOUNTING):
            return f"{name} =?= {string(template[0])}"
        return f"unparse({name}) =?= {printed(literal(text))}" if text else "true"

    def expression(self, template: Template) -> Expression:
        made = expression_for(template, self._out, self._values)
        self.obstacles += made.obstacles
        return made

    def can_fill(self, template: Template) -> str:
        """Whether its placeholders have values, which the expressions of the edit under way can hold."""
        are_set = self._values.are_set(template)
        return f"{are_set} && !{any_of(self.obstacles)}" if self.obstacles else are_set

    def reads(self, template: Template) -> set[str]:
        return set().union(*(self._out.reads(self._values.value(name)) for name in template[1::2]))

    def keeping_text(self, name: str) -> list[str]:
        """A string with `$$(` in it becomes a strcat() of its pieces, which the schedd does not expand."""
        pieces = for_macro(replaced(name, ('"', r"\""), (r"[$](?=[$][(])", '$", "')))
        return only_if(
            f'regexp("[$][$][(]", {name})',
            [f"EVALMACRO pieces = {pieces}", f'SET {name} strcat("$(pieces)")'],
        )

    def spare(self, name: str) -> str:
        return self._out.new_name(f"{name}Before")

    def _is_number(self, placeholder: str) -> bool:
        """Whether it needs no unit worked out. A job's own attribute is taken to be one."""
        name = placeholder.partition("[")[0]
        values = (
            [it for _, it in self._out.policy.table(name).entries().values()] if "[" in placeholder else []
        )
        return "|" not in placeholder and (
            name.startswith("job.") or (bool(values) and {*map(type, values)} == {int})
        )

    def _copy(self, name: str, placeholder: str) -> list[str]:
        """A placeholder that stands alone keeps its type."""
        if placeholder.startswith("job.") and "|" not in placeholder:
            self._values.value(placeholder, "typed")  # or it raises
            if source := self._values.job_value(placeholder[4:]).attribute:
                return [f"COPY {source} {name}", *self.keeping_text(name)]
        is_plain = placeholder in ("user", "group", "host") or placeholder.startswith("job.accounting_group")
        value = (
            self._values.value(placeholder)
            if is_plain
            else f"eval({self._values.value(placeholder, 'typed')})"
        )
        return [f"EVALSET {name} {value}", *self.keeping_text(name)]

    def _following(self, key: str) -> list[str]:
        """What condor_submit derives from the attribute."""
        if key in ACCOUNTING:
            whole = 'isString(AcctGroup) ? strcat(AcctGroup, ".", AcctGroupUser) : AcctGroupUser'
            return [
                *only_if("isString(AcctGroup) && !isString(AcctGroupUser)", ["EVALSET AcctGroupUser Owner"]),
                "DELETE AccountingGroup",
                *only_if(
                    "isString(AcctGroupUser)",
                    [f"EVALSET AccountingGroup {whole}", *self.keeping_text("AccountingGroup")],
                ),
            ]
        resource = resource_of(key)
        if not resource:
            return []
        request, least = f"Request{resource}", int(resource.lower() in ("cpus", "memory"))
        is_small = f'regexp("^[0-9.]+$", unparse({request})) && {request} <= {least}'
        is_needed = f'!member(unparse({request}), {{"", "undefined"}}) && !({is_small})'
        supply = rf"TARGET\.{resource}|countMatches\(MY\.Require{resource},TARGET\.Available{resource}\)"
        clause = rf"\((?:{supply}) >= {request}\)"
        # A mention of the user's own takes the place of the clause, except for memory and disk.
        mention = (
            f"Request{resource}" if resource.lower() in ("memory", "disk") else f"(Available)?{resource}"
        )
        is_mentioned = self._out.flag(
            "mentioned", 'regexp({}, unparse(Requirements), "i")'.format(string(rf"\b{mention}\b"))
        )
        has_clause = f'regexp({string(clause)}, unparse(Requirements), "i")'
        matching = f"countMatches(MY.Require{resource}, TARGET.Available{resource}) >= {request}"
        adding = [
            *only_if(f'!member(unparse(Require{resource}), {{"", "undefined"}})', ["clause = " + matching]),
            *requirements.combined("Requirements", "&&", "$(clause)", self.spare("Requirements")),
        ]
        had_it = self._out.flag("had_clause", has_clause)
        wants = f"{is_needed} && JobUniverse != 9 && !{has_clause} && ({had_it} || !{is_mentioned})"
        return [
            *only_if(wants, [f"clause = TARGET.{resource} >= {request}", *adding]),
            *only_if(f"!({is_needed}) && {has_clause}", requirements.without(clause)),
        ]

    def _add_expression(
        self, name: str, operator: str, template: Template
    ) -> tuple[list[str], set[str], str]:
        made = self.expression(template)
        is_none = f'member(unparse({name}), {{"", "undefined"}})'
        if name.lower() in _PERIODIC:
            is_none += f' || (unparse({name}) == "false" && regexp(": ([0-9]|10)[.]", CondorVersion ?: ""))'
        ours = requirements.text_of(made.to_evaluate)
        if operator == "&&":
            present = requirements.has_clause(ours, name)
        else:
            present = f'regexp(strcat("(^| [|][|] )", {ours}, "([)]* [|][|] |$)"), unparse({name}))'
        first = f'regexp(strcat("^[(]*", {ours}, {string(f"[)]* {escaped(operator)} ")}), unparse({name}))'
        present += f" || unparse({name}) =?= {printed(made.to_evaluate)} || {first}"
        lines = [
            *made.preparing,
            *only_if(
                f"!({is_none}) && !({present})",
                requirements.combined(name, operator, made.text, self.spare(name)),
            ),
            *only_if(is_none, [f"SET {name} {made.text}"]),
        ]
        return only_if(self.can_fill(template), lines), self.reads(template), f"!({is_none})"

    def _add_variable(self, name: str, template: Template) -> list[str]:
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

    def _add_arguments(self, templates: list[Template]) -> list[str]:
        ours = joined([piece for it in templates for piece in ('" "', _word(self._values.string(it)))])
        converted = replaced("Args", ("'", "''" * 2))
        theirs = f'(isString(Args) && (Arguments ?: "") == "" ? {converted} : Arguments ?: "")'
        # condor_submit moves the quotes about.
        whole, end = (replaced(it, ("'", "")) for it in (f'strcat(" ", {theirs})', ours))
        is_there = f"substr({whole}, -size({end})) =?= {end}"
        lines = [f'EVALSET Arguments replace("^ ", strcat({theirs}, {ours}), "")', "DELETE Args"]
        are_set = " && ".join(map(self._values.are_set, templates))
        return only_if(f"{are_set} && ({self._out.is_fresh} || !({is_there}))", lines)

    def _add_items(self, name: str, template: Template) -> list[str]:
        item = self._values.string(template)
        member = "stringListMember" if name == "TransferInput" else "stringListIMember"
        text = f'({name} ?: "") == "" ? {item} : strcat({name}, ",", {item})'
        text = _as_limits(f"({text})") if name == "ConcurrencyLimits" else text
        is_new = f'!{member}({item}, {name} ?: "", {string("," if name == "TransferInput" else ", ")})'
        if (
            len(template) == 3
            and not "".join(template[::2])
            and re.search(r"\]$(?<!\d\])|^groups$", template[1])
        ):
            table = template[1].partition("[")[0]
            entries = {} if table == "groups" else self._out.policy.table(table).entries()
            if table == "groups" or any(isinstance(value, list) for _, value in entries.values()):
                raise NotExportable(f"a schedd cannot add the items of {{{template[1]}}} one by one")
        return only_if(f"{self._values.are_set(template)} && {is_new}", [f"EVALSET {name} {text}"])


def _word(text: str) -> str:
    """As one word of the new syntax of arguments and environments."""
    quoted = f"""strcat("'", {replaced(text, ("'", "''"))}, "'")"""
    return f"""(regexp("^[^[:space:]']+$", {text}) ? {text} : {quoted})"""


def _as_limits(text: str) -> str:
    """HTCondor sorts them too, which makes no difference to anything."""
    return f"toLower({replaced(text, ('[ ,]+', ','))})"
