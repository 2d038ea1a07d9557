"""Keeps text as text in the submit language."""

from __future__ import annotations

from ..job.marks import with_references
from ..language.macros import find_reference, names_in

NOTHING = "$(shim.nothing)"
PENDING = "$(shim.no.$(Process))"  # nothing too, but a job factory finds that out anew for each job


def literal(text: str) -> str:
    """Submit language that expands to `text`. A line break, which it cannot hold, is a space."""
    text = text.replace("\r", " ").replace("\n", " ")
    at = 0
    while "$" in text and (reference := find_reference(text, at)):
        begin = reference[0]
        text = f"{text[:begin]}$(DOLLAR){text[begin + 1 :]}"
        at = begin + len("$(DOLLAR)")
    return text


def spelled(value: str) -> str:
    """The same for a value that may hold marks: each becomes its reference again."""
    if "\0" not in value:
        return literal(value)
    *pieces, last = literal(value).split("\0")
    # A dollar sign right before a reference would turn it into one of the schedd's.
    pieces = [(start := piece.rstrip("$")) + "$(DOLLAR)" * (len(piece) - len(start)) for piece in pieces]
    return with_references("\0".join([*pieces, last]))


def reading(text: str) -> str:
    """An empty text that reads the same macros as `text`. The real binary warns of an unread macro."""
    return "".join(f"$SUBSTR({text[begin:end]},0,0)" for begin, end in names_in(text))


def assignment(name: str, text: str) -> str:
    """A line from which the real binary reads exactly `text`."""
    if "\n" in text:
        return f"{name} @=shim\n{text}\n@shim"
    if text[:1] in ("@", "+", "=", ":", " ", "\t"):
        text = NOTHING + text
    if text[-1:] in ("\\", " ", "\t", "\r"):
        text += NOTHING
    return f"{name} = {text}"
