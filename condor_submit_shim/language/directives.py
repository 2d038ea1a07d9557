"""The rarer lines of a description: `include`, `use`, multi-line values, `+=` and computed names."""

from __future__ import annotations

from ..base import limits, unix
from ..base.errors import OverLimit, Rejected, Unsure
from ..base.streams import read_part
from .description import COMMAND_LINE, UNSURE_IF
from .lines import SPACE, first_word, logical_lines
from .macros import expand, is_name

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator
    from typing import Protocol

    from .lines import Line
    from .macro_set import MacroSet

    class Reader(Protocol):
        macros: MacroSet
        files: int
        included_lines: int

        def lookup(self, name: str) -> str | None: ...
        def assign(self, name: str, value: str, source: str, number: int, live: bool | None) -> None: ...
        def block(self, lines: Iterator[Line], source: str, depth: int) -> Line | None: ...


def take(
    reader: Reader, line: str, lines: Iterable[Line], source: str, number: int, live: bool | None, depth: int
) -> None:
    """Any line but a plain assignment, a conditional or a queue statement."""
    name, options, operator, value = _split(line, source is COMMAND_LINE)
    keyword = name.lower().removeprefix("@") if operator == ":" else ""
    if keyword == "include":
        _include(reader, options.split(), value, live, depth)
    elif keyword == "use":
        reader.macros.pass_unread("the content of a submit template")
    elif keyword == "warning":
        pass
    elif operator == "@=" and is_name(name) and not options:
        reader.assign(name, _here_text(lines, "@" + value), source, number, live)
    elif operator[:1] == "+" and is_name(name) and not options and not reader.macros.host.is_before(25, 11):
        _extend(reader, name, operator[1:-1], value, source, number, live)
    elif operator == "=" and not options:
        _assign_named(reader, name, value, source, number, live)
    elif live:
        raise Rejected(f"{source}:{number} is not a submit command")


def _extend(
    reader: Reader, name: str, separator: str, value: str, source: str, number: int, live: bool | None
) -> None:
    """`name += value`, or with a separator, as in `+,=` and `+&&=`."""
    try:
        before = reader.lookup(name.lower())
    except Unsure as reason:
        reader.macros.unknown[name.lower()] = str(reason)
        return
    joint = separator if len(separator) == 1 else f" {separator} " if separator else " "
    reader.assign(name, before + joint + value if before else value, source, number, live)


def _assign_named(reader: Reader, name: str, value: str, source: str, number: int, live: bool | None) -> None:
    try:
        name = expand(name, reader.lookup)
    except Unsure as reason:
        reader.macros.pass_unread(str(reason))
        return
    if name.startswith(("+", "-")):
        reader.assign("MY." + name[1:], value if name[0] == "+" else "", source, number, live)
    elif is_name(name) and name.lower() != "queue":
        reader.assign(name, value, source, number, live)
    elif live:
        raise Rejected(f"{source}:{number} sets an invalid name")


def _include(reader: Reader, options: list[str], target: str, live: bool | None, depth: int) -> None:
    try:
        if not live:
            raise Unsure(UNSURE_IF)
        optional = options[:1] in (["ifexist"], ["ifexists"])
        if options[optional:] and options[optional] not in ("command", "output"):
            raise Rejected("an unknown word after include")
        if options[optional:] or "|" in (path := expand(target, reader.lookup)):
            raise Unsure("the output of `include command`")
        physical = [] if unix.is_folder(path) else read_part(path).split("\n")  # it reads as empty
    except Unsure as reason:
        reader.macros.pass_unread(str(reason))
        return
    except OSError as error:
        if optional:
            return
        raise Rejected(f"cannot read an included file: {error.strerror}") from None
    reader.files += 1
    reader.included_lines += len(physical)
    if depth >= limits.INCLUDE_DEPTH:
        raise OverLimit(f"includes are nested more than {limits.INCLUDE_DEPTH} deep")
    if reader.files > limits.INCLUDED_FILES or reader.included_lines > limits.INCLUDED_LINES:
        raise OverLimit(f"the includes pass {limits.INCLUDED_FILES} files or {limits.INCLUDED_LINES} lines")
    reader.block(logical_lines(physical), path, depth + 1)


def _split(line: str, appended: bool) -> tuple[str, str, str, str]:
    """A line's first word, the words before its operator, the operator, and the rest."""
    name, rest = first_word(line, SPACE + "=:")
    if operator := _extending_operator(rest.lstrip(SPACE)):
        return name, "", operator, rest.lstrip(SPACE)[len(operator) :].lstrip(SPACE)
    if appended:  # a looser grammar: no include, and the operator is optional
        rest = rest.lstrip(SPACE)
        if name.lower() == "use" or (name.lower() in ("error", "warning") and rest[:1] == ":"):
            return name, "", ":", rest
        operator = "@=" if rest.startswith("@=") else "=" if rest else ""
        skip = 2 if operator == "@=" else rest.startswith(("=", ":"))
        return name, "", operator, rest[skip:].lstrip(SPACE)
    options, rest = first_word(rest, "=:@")
    operator = "@=" if rest.startswith("@=") else rest[:1]
    return name, options.strip(SPACE), operator, rest[len(operator) :].lstrip(SPACE)


def _extending_operator(text: str) -> str:
    operator, equals, _ = text.partition("=")
    is_one = equals and operator[:1] == "+" and operator[1:] in ("", *",;|&*", ",,", ";;", "||", "&&", "**")
    return operator + equals if is_one else ""


def _here_text(lines: Iterable[Line], closing: str) -> str:
    collected: list[str] = []
    for _, _, line in lines:
        if line == closing:
            return "\n".join(collected)
        if line:
            collected.append(line)
    raise Rejected(f"no {closing} ends a multi-line value")
