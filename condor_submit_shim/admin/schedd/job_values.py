"""What a job's ad shows of the values that its author gave. job/known.py is the same for the shim."""

from __future__ import annotations

from dataclasses import dataclass

from ...base.errors import NotExportable
from ...base.host import Host
from ...classad.tree import FALSE, TRUE, Expr, Operand, fn, holds, joined, list_of, name, parsed, sequence
from ...language.command_table import DEFAULT_REQUESTS
from ...language.commands import OTHER, TEXT, Command, command_for
from ...rules.accounting.at_schedd import asked_group, asked_user, nice_group
from .attributes import attribute_of, cannot_tell_the_text, resource_of
from .strings import as_unparsed, decimal, is_absent, line_of, text_of

# HTCondor updates these as a job runs. Unlike MemoryUsage, they are in its ad from the start.
_UPDATED = r"DiskUsage|ImageSize|\bNum|time\("
# One call of min(), with a whole number among its items. Group 1 is any text whose brackets are balanced.
_AT_MOST = r"^min\(\s*\{((?:[^(){}\x22]|[({](?1)[)}])*)(?<=[{,])\s*(\d+)\s*(?:,(?1))?\}\)$"
_OLD_CLIENT = fn.regexp(r": (\d|10|23|24\.0)\.", name("CondorVersion").otherwise(""))


@dataclass
class JobValue:
    is_given: Expr
    value: Expr  # with its type
    text: Expr
    attribute: str = ""  # which holds it, if that may be any expression
    may_be_default: Expr = FALSE  # whether it has a value that HTCondor also gives a job without one
    is_blank: Expr = FALSE  # the same, for a value that counts as not given
    has_default: bool = False  # so `value` is not undefined where it is not given
    min_is_strict: bool = False  # in an old schedd, min() is an error if one of its items is undefined

    @property
    def is_open(self) -> Expr:
        """Where it is given: whether it is an expression that only the pool can evaluate."""
        if not self.attribute:
            return FALSE
        is_updated = fn.regexp(_UPDATED, text_of(self.attribute), "i")
        is_updated &= TRUE if resource_of(f"MY.{self.attribute}") else ~fn.isString(self.value)
        return ~fn.unresolved(self.value).same("") | is_updated

    @property
    def today(self) -> Expr:
        """What it comes to now, as the shim works that out."""
        if self.min_is_strict:
            return (fn.isError(self.value) & fn.isInteger(self.ceiling)).then(self.ceiling, self.value)
        return self.value

    @property
    def ceiling(self) -> Expr:
        """Of an open expression, as in `min({..., 4096})`; an error if it has none."""
        return fn.int(fn.regexps(_AT_MOST, text_of(self.attribute), r"\2", "i"))


def job_value(key: str, host: Host, as_written: bool = True) -> JobValue:
    """Raises NotExportable if the ad does not show it. Without `as_written`, HTCondor's own form will do."""
    command, attribute = command_for(key), attribute_of(key)
    if key.lower() == "my.accountinggroup":
        return _string(name(attribute))
    if command and (special := _special(command, host)):
        return special
    columns = command.columns if command else {}
    is_coded = {"codes", "alone"} <= columns.keys()
    is_worked_over = command and command.kind in (TEXT, OTHER) and not (is_coded or "as-written" in columns)
    if not attribute or columns.get("filled") == "" or (is_worked_over and as_written):
        raise NotExportable(cannot_tell_the_text(key))

    value = name(attribute)
    found = JobValue(
        ~is_absent(attribute), value, fn.isReal(value).then(decimal(value), fn.string(value)), attribute
    )
    found.min_is_strict = bool(resource_of(key)) and host.is_before(23)
    if command and "formula" in columns:
        found.text, found.attribute = line_of(attribute), ""
    elif command and is_coded:
        words = list(command.codes.values())
        found.value = found.text = sequence(list_of(words), "[", value, "]")
        found.attribute = ""
    elif command and command.is_text:
        found.text, found.attribute = value, ""
    if command:
        _mind_defaults(found, command, attribute, host)
    return found


def _mind_defaults(found: JobValue, command: Command, attribute: str, host: Host) -> None:
    value, columns = name(attribute), command.columns
    filled, blank = columns.get("filled"), columns.get("blank", "undefined")
    known = DEFAULT_REQUESTS.get(command.name, [])
    formulas: list[Operand] = [
        as_unparsed(parsed(formula)) if "{" in formula else formula for formula in known
    ]
    if columns.get("absent") == "false" and host.is_before(10, 8):  # until then, HTCondor wrote it out
        formulas.append("false")
    if resource_of(command.name) and (own := host.config.get(f"JOB_DEFAULT_{attribute.upper()}")):
        expression = command.as_expression(own) or own
        if expression.isdigit():
            filled = None if expression == blank else expression
        elif _letters(own) not in map(_letters, known):
            formulas.append(as_unparsed(parsed(expression)))
    found.is_given = ~fn.member(text_of(attribute), list_of(["", "undefined", *formulas]))
    if blank != "undefined":
        found.is_blank = value.same(parsed(blank)) & (~_OLD_CLIENT if command.unit else TRUE)
        found.is_given &= ~found.is_blank
    for other in command.attributes[1:]:  # the same value in another syntax
        found.is_given |= holds(name(other[3:]).op("!=", ""))
    if filled:
        found.may_be_default = value.same(parsed(filled))
    found.has_default = bool(formulas or filled or blank != "undefined")


def _letters(formula: str) -> str:
    """Without what unparse() respells."""
    return "".join(formula.lower().replace("=!=", "isnt").split())


def _special(command: Command, host: Host) -> JobValue | None:
    """The commands whose value HTCondor moves to another attribute for some jobs."""
    own = name(attribute_of(command.name))
    if command.name == "accounting_group":
        nice = name("MaxJobRetirementTime").same(0).then(nice_group(host), "")  # `nice_user` is no request
        group = asked_group()
        return JobValue(~fn.identicalMember(group, list_of(["", nice])), group, group, has_default=True)
    if command.name == "accounting_group_user":
        user = asked_user()
        return JobValue(~user.same(""), user, user, may_be_default=user.same(name("Owner")), has_default=True)
    if command.name == "arguments":
        return _string(holds(own.op("!=", "")).then(own, name("Args")), "")
    if command.name in ("output", "error"):  # a spooled job's file is renamed, and mapped back
        spooled = "_condor_stdout" if command.name == "output" else "_condor_stderr"
        remapped = fn.regexps(f"(?:^|;) *{spooled} *= *([^;]*)", name("TransferOutputRemaps"), r"\1")
        return _string(own.same(spooled).then(remapped, own), "/dev/null")
    if command.name == "container_image":  # one that is transferred leaves its path among the input files
        pattern = joined(r"^(?:.*,)? *([^,]*/\Q", own, r"\E/?) *(?:,|$)")
        inputs = name("TransferInput").otherwise("")
        image = holds(fn.regexp(pattern, inputs)).then(fn.regexps(pattern, inputs, r"\1"), own)
        image = name("ContainerImageFullPath").otherwise(image)
        return JobValue(~is_absent("ContainerImage"), image, image)
    return None


def _string(text: Expr, blank: str | None = None) -> JobValue:
    is_given = fn.isString(text) if blank is None else holds(text.op("!=", blank))
    return JobValue(is_given, text, text, has_default=blank is not None)
