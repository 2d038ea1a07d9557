"""A transform has two ClassAd syntaxes: SET reads that of submit files, EVALSET and EVALMACRO the
modern one, where a backslash escapes. unparse() writes the modern one too."""

from __future__ import annotations

import re

from ...classad.bindings import modern
from ...language.escaping import literal


def string(text: str) -> str:
    """A string in an expression that is evaluated."""
    return literal('"' + text.replace("\\", "\\\\").replace('"', '\\"') + '"')


def printed(expression: str) -> str:
    """Evaluates to the text of `expression`, as unparse() would give it."""
    return f"[Value = {modern(expression)}; Text = unparse(Value)].Text"


def regex_for(glob: str, wildcard: str) -> str:
    """`wildcard` is the regular expression for one character that `*` and `?` may stand for."""

    def convert(found: re.Match[str]) -> str:
        if found[0] in "*?":
            return wildcard + "*" * (found[0] == "*")
        if found[2]:
            return "[" + "^" * bool(found[1]) + "-".join(map(_escaped, found[2].split("-"))) + "]"
        return _escaped(found[0])

    return re.sub(r"\[(!?)(.[^]]*)\]|.", convert, glob)


def _escaped(text: str) -> str:
    """For a regular expression, with nothing that a ClassAd string or a macro would touch."""
    return "".join(
        char if char.isalnum() or char in "/_" or char > "~" else f"\\x{ord(char):02x}" for char in text
    )
