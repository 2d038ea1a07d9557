"""Keeps text as text in the submit language."""

from __future__ import annotations

from ..job import marks
from ..language.macros import find_reference, names_in

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

NOTHING = "$(shim.nothing)"
PENDING = "$(shim.no.$(Process))"  # nothing too, but a job factory finds that out anew for each job


def literal(text: str) -> str:
    """Submit language that expands to `text`. A line break, which it cannot hold, is a space."""
    text = text.replace("\r", " ").replace("\n", " ")
    at = 0
    while text.find("$", at) >= 0 and (reference := find_reference(text, at)):
        begin = reference[0]
        text = f"{text[:begin]}$(DOLLAR){text[begin + 1 :]}"
        at = begin + len("$(DOLLAR)")
    return text


def spelled(value: str, spell: Callable[[str], str] = str) -> str:
    """The same for a value that may hold marks: each becomes what `spell` makes of its reference."""
    text = literal(value)
    if marks.START not in text:
        return text
    # A dollar sign right before a reference would turn it into one of the schedd's.
    while (at := text.rfind("$" + marks.START)) >= 0:
        start = text[:at].rstrip("$")
        text = start + "$(DOLLAR)" * (at + 1 - len(start)) + text[at + 1 :]
    return marks.replaced(text, spell)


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
