"""Keeps text as text in ClassAds and in the submit language."""

from __future__ import annotations

from .submission.macros import find_reference


def quote(text: str) -> str:
    """A ClassAd string, in the syntax of submit files: only the quote is escaped."""
    return '"' + text.replace('"', '\\"') + '"'


def unquote(expression: str) -> str | None:
    """The text of a ClassAd string, or None for any other expression."""
    expression = expression.strip()
    if len(expression) < 2 or expression[0] != '"' or expression[-1] != '"':
        return None
    inner = expression[1:-1]
    if '"' in inner.replace('\\"', ""):
        return None
    return inner.replace('\\"', '"')


def literal(text: str) -> str:
    """Submit language that expands to `text`. A line break, which it cannot hold, is a space."""
    text = text.replace("\r", " ").replace("\n", " ")
    at = 0
    while reference := find_reference(text, at):
        begin = reference[0]
        text = f"{text[:begin]}$(DOLLAR){text[begin + 1 :]}"
        at = begin + len("$(DOLLAR)")
    return text


def list_word(text: str, in_quotes: bool = False) -> str:
    """`text` as part of one word in the double-quoted syntax of `arguments` and `environment`."""
    escaped = text.replace('"', '""').replace("'", "''")
    needs_quotes = not in_quotes and any(char in text for char in " \t'")
    return f"'{escaped}'" if needs_quotes else escaped
