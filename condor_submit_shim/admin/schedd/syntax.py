"""A transform has two ClassAd syntaxes: SET reads that of submit files, EVALSET and EVALMACRO the
modern one, where a backslash escapes. unparse() writes the modern one too."""

from __future__ import annotations

import re

from ...classad.bindings import modern
from ...handover.escaping import literal

_STRING = re.compile(r'"(?:\\.|[^"\\])*"')
_KEYWORDS = {
    "true",
    "false",
    "undefined",
    "error",
    "is",
    "isnt",
    "value",
    "text",
}  # `printed` adds the last two
# An escape of unparse() that SET could not read back: a character beyond ASCII, or a string's last backslash.
ODD_ESCAPE = r'(?:\\"|\\\\(?!"))(*SKIP)(*FAIL)|\\'


def string(text: str) -> str:
    """A string in an expression that is evaluated."""
    return literal('"' + text.replace("\\", "\\\\").replace('"', '\\"') + '"')


def printed(expression: str) -> str:
    """Evaluates to the text of `expression`, as unparse() would give it."""
    return f"[Value = {modern(expression)}; Text = unparse(Value)].Text"


def joined(pieces: list[str]) -> str:
    """The strings as one, which is undefined if one of them is."""
    pieces = [piece for piece in pieces if piece != '""'] or ['""']
    return pieces[0] if len(pieces) == 1 else f"strcat({', '.join(pieces)})"


def replaced(text: str, *steps: tuple[str, str]) -> str:
    """Every match of each pattern in turn. None may match the empty string: some schedds never return."""
    for pattern, replacement in steps:
        text = f"replaceAll({string(pattern)}, {text}, {string(replacement)})"
    return text


def in_modern_string(text: str) -> str:
    """What stands between the quotes of a constant with this string's value."""
    return replaced(text, (r"(\\)", r"\1\1"), ('"', r"\""))


def is_string_constant(unparsed: str) -> str:
    return f"regexp({string(f'^{_STRING.pattern}$')}, {unparsed})"


def by_characters(pattern: str, text: str) -> str:
    """The pattern for a string in UTF-8, whose `.` must take a character, as in the shim, and not a byte."""
    return f'strcat(regexp("(*UTF)^", {text}) ? "(*UTF)(*UCP)" : "", {pattern})'


def only_if(condition: str, lines: list[str]) -> list[str]:
    """The condition is tested on the job as the lines before have left it."""
    if condition == "true":
        return lines
    return [f"EVALMACRO now = ({condition}) =?= true", "if $(now)", *(f"  {line}" for line in lines), "endif"]


def for_macro(text: str) -> str:
    """A string that can pass through a macro, in which a user's own $(...) would come alive."""
    return f'replaceAll("[$][$](*SKIP)(*FAIL)|[$]", {text}, strcat("$", "(DOLLAR)"))'


def any_of(tests: list[str]) -> str:
    tests = [test for test in dict.fromkeys(tests) if test != "false"]
    if "true" in tests or not tests:
        return "true" if tests else "false"
    return "(" + " || ".join(f"({test})" for test in tests) + ")"


def names_in(expression: str) -> set[str]:
    """The attributes and the macros that it names, in lower case. It may add a keyword or two."""
    code = _STRING.sub("", expression)
    found = re.findall(r"(?<![\w.])(?:MY\.)?([A-Za-z_]\w*)\b(?![(.])", code, re.IGNORECASE)
    return {name.lower() for name in found} - _KEYWORDS


def regex_for(glob: str, wildcard: str = ".") -> str:
    """`wildcard` is the regular expression for one character that `*` and `?` may stand for."""

    def convert(found: re.Match[str]) -> str:
        if found[0] in "*?":
            return wildcard + "*" * (found[0] == "*")
        if found[2]:
            return "[" + "^" * bool(found[1]) + "-".join(map(escaped, found[2].split("-"))) + "]"
        return escaped(found[0])

    return re.sub(r"\[(!?)(.[^]]*)\]|.", convert, glob)


def escaped(text: str) -> str:
    """For a regular expression, with nothing that a ClassAd string or a macro would touch."""
    return "".join(
        char if char.isalnum() or char in "/_" or char > "~" else f"\\x{ord(char):02x}" for char in text
    )


def is_absent(attribute: str) -> str:
    """Unlike isUndefined(), it is false of an expression that merely has no value yet."""
    return f'member(unparse({attribute}), {{"", "undefined"}})'


def keeping_text(attribute: str) -> list[str]:
    """A string with `$$(` in it becomes a strcat() of its pieces, which the schedd does not expand."""
    pieces = for_macro(replaced(attribute, ('"', r"\""), (r"[$](?=[$][(])", '$", "')))
    return only_if(
        f'regexp("[$][$][(]", {attribute})',
        [f"EVALMACRO pieces = {pieces}", f'SET {attribute} strcat("$(pieces)")'],
    )


def as_limits(text: str) -> str:
    """As condor_submit writes concurrency limits. It sorts them too, which nothing depends on."""
    return f"toLower({replaced(text, ('[ ,]+', ','))})"
