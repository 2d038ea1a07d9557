"""Keeps text as text in the submit language."""

from __future__ import annotations

from .macros import find_reference

LIVE = "\0("  # in place of `$(`, in text where that reference is to stay one. No user's text has a NUL
_NOTHING = "$(shim.nothing)"


def literal(text: str) -> str:
    """Submit language that expands to `text`. A line break, which it cannot hold, is a space."""
    text = text.replace("\r", " ").replace("\n", " ")
    at = 0
    while reference := find_reference(text, at):
        begin = reference[0]
        text = f"{text[:begin]}$(DOLLAR){text[begin + 1 :]}"
        at = begin + len("$(DOLLAR)")
    return text.replace(LIVE, "$(")


def list_word(text: str, in_quotes: bool = False) -> str:
    """`text` as part of one word in the double-quoted syntax of `arguments` and `environment`."""
    escaped = text.replace('"', '""').replace("'", "''")
    needs_quotes = not in_quotes and any(char in text for char in " \t'")
    return f"'{escaped}'" if needs_quotes else escaped


def assignment(name: str, text: str) -> str:
    """A line from which the real binary reads exactly `text`."""
    if "\n" in text:
        return f"{name} @=shim\n{text}\n@shim"
    if text[:1] in ("@", "+", "=", ":", " ", "\t"):
        text = _NOTHING + text
    if text[-1:] in ("\\", " ", "\t", "\r"):
        text += _NOTHING
    return f"{name} = {text}"


def inert(text: str) -> str:
    """As `literal`, for a command's text from outside: the schedd must not expand `$$(...)` in it either."""
    return literal(text).replace("$$(", "$$(DOLLARDOLLAR)(")


def in_new_syntax(arguments: str) -> str:
    """Arguments in the old syntax, as what stands between the double quotes of the new one."""
    return arguments.replace("'", "''''").replace('\\"', '""')
