"""A transform has two ClassAd syntaxes: SET reads that of submit files, EVALSET and EVALMACRO the
modern one, where a backslash escapes. unparse() writes the modern one too."""

from __future__ import annotations

from ...bindings import modern
from ...quoting import literal


def string(text: str) -> str:
    """A string in an expression that is evaluated."""
    return literal('"' + text.replace("\\", "\\\\").replace('"', '\\"') + '"')


def printed(expression: str) -> str:
    """Evaluates to the text of `expression`, as unparse() would give it."""
    return f"[Value = {modern(expression)}; Text = unparse(Value)].Text"
