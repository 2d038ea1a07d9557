"""The rarer lines of a description: `include`, `use`, multi-line values, `+=` and computed names."""

from __future__ import annotations

from ..base import limits, unix
from ..base.errors import OverLimit, Rejected
from ..base.streams import Caller, is_named_stream, read_part
from .description import Source
from .lines import SPACE, first_word, logical_lines
from .macros import expand, is_name

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator
    from typing import Protocol

    from .description import Description
    from .lines import Line
    from .macro_set import MacroSet

    class Reader(Protocol):
        description: Description
        macros: MacroSet
        files: int
        included_lines: int

        def lookup(self, name: str) -> str | None: ...
        def assign(self, name: str, value: str, file: str, number: int) -> None: ...
        def block(self, lines: Iterator[Line], file: str, source: Source, depth: int) -> Line | None: ...
        def loose_block(self, text: str, file: str, number: int, depth: int) -> None: ...


def take(
    reader: Reader, line: Line, rest: Iterable[Line], file: str, source: Source | None, depth: int
) -> None:
    """Any line but a plain assignment, a conditional or a queue statement. Only a file has a `source`."""
    first, end, text = line
    name, options, operator, value = _split(text, is_loose=not source)
    keyword, number = name.lower().removeprefix("@") if operator == ":" else "", first + 1
    if keyword == "include" and source:
        included = source.included[first, end] = Source([], f"{options} {value}")
        _include(reader, included, options.split(), value, depth)
    elif keyword == "use":
        from .templates import bodies_of  # few hosts have any

        for body in bodies_of(expand(options, reader.lookup), value, reader.macros.host):
            _count(reader, body.count("\n"), depth)
            reader.loose_block(body, file, number, depth + 1)
    elif keyword == "warning":
        pass
    elif operator == "@=" and is_name(name) and not options:
        reader.assign(name, _here_text(rest, "@" + value), file, number)
    elif operator[:1] == "+" and is_name(name) and not options and not reader.macros.host.is_before(25, 11):
        reader.assign(name, _extended(reader.lookup(name.lower()), operator[1:-1], value), file, number)
    elif operator == "=" and not options:
        _assign_named(reader, expand(name, reader.lookup), value, file, number)
    else:
        raise Rejected(f"{file}:{number} is not a submit command")


def _extended(before: str | None, separator: str, value: str) -> str:
    """`name += value`, or with a separator, as in `+,=` and `+&&=`."""
    joint = separator if len(separator) == 1 else f" {separator} " if separator else " "
    return before + joint + value if before else value


def _assign_named(reader: Reader, name: str, value: str, file: str, number: int) -> None:
    if name.startswith(("+", "-")):
        reader.assign("MY." + name[1:], value if name[0] == "+" else "", file, number)
    elif is_name(name) and name.lower() != "queue":
        reader.assign(name, value, file, number)
    else:
        raise Rejected(f"{file}:{number} sets an invalid name")


def _include(reader: Reader, included: Source, options: list[str], target: str, depth: int) -> None:
    is_optional = options[:1] in (["ifexist"], ["ifexists"])
    kind, preposition, into, *_ = [*options[is_optional:], "", "", ""]
    if kind not in ("", "command", "output") or (preposition == "into" and not into):
        raise Rejected("an unknown word after include")
    name = expand(target, reader.lookup)
    try:
        if preposition == "into":
            from .capturing import save_output

            into = expand(into, reader.lookup)
            if not unix.exists(into) and (failure := save_output(name, into, reader.description.caller)):
                included.captured, included.failure = "/dev/null", "" if is_optional else failure
                raise OSError(0, failure)
            text = read_part(into)
        else:
            text = _read(included, name, bool(kind) or "|" in name, reader.description.caller)
    except OSError as error:
        if is_optional:
            return
        raise Rejected(f"cannot read an included file: {error.strerror}") from None
    included.lines = text.split("\n")
    _count(reader, len(included.lines), depth)
    reader.block(logical_lines(included.lines), name, included, depth + 1)


def _read(included: Source, name: str, is_command: bool, caller: Caller | None) -> str:
    if not is_command and unix.is_folder(name):
        return ""
    if not is_command and not is_named_stream(name):
        return read_part(name)
    from .capturing import capture  # most includes are files

    with capture(name, is_command, caller) as path:
        included.captured = path
        return read_part(path)


def _count(reader: Reader, lines: int, depth: int) -> None:
    reader.files += 1
    reader.included_lines += lines
    if depth >= limits.INCLUDE_DEPTH:
        raise OverLimit(f"includes are nested more than {limits.INCLUDE_DEPTH} deep")
    if reader.files > limits.INCLUDED_FILES or reader.included_lines > limits.INCLUDED_LINES:
        raise OverLimit(f"the includes pass {limits.INCLUDED_FILES} files or {limits.INCLUDED_LINES} lines")


def _split(line: str, is_loose: bool) -> tuple[str, str, str, str]:
    """A line's first word, the words before its operator, the operator, and the rest."""
    name, rest = first_word(line, SPACE + "=:")
    if operator := _extending_operator(rest.lstrip(SPACE)):
        return name, "", operator, rest.lstrip(SPACE)[len(operator) :].lstrip(SPACE)
    if is_loose and name.lower() != "use":  # there is no include, and the operator is optional
        rest = rest.lstrip(SPACE)
        if name.lower() in ("error", "warning") and rest[:1] == ":":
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
