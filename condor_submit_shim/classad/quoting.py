"""Text as a ClassAd string, in the syntax of submit files, where a backslash escapes only a quote."""

from __future__ import annotations

from ..base import reasons
from ..base.errors import Unsure


def quote(text: str) -> str:
    return '"' + text.replace('"', '\\"') + '"'


def inside_string(text: str) -> str:
    """`text` as a part of a longer string."""
    if text.endswith("\\"):  # it would escape a quote that follows
        raise Unsure(reasons.INTO_A_STRING)
    return quote(text)[1:-1]


def unquote(expression: str) -> str | None:
    """The text of a ClassAd string, or None for any other expression."""
    expression = expression.strip()
    if len(expression) < 2 or expression[0] != '"' or expression[-1] != '"':
        return None
    inner = expression[1:-1]
    if '"' in inner.replace('\\"', ""):
        return None
    return inner.replace('\\"', '"')


def guarded(text: str) -> str:
    """Text from outside, marked where the schedd would expand `$$(...)` in it. See `unguarded`."""
    return text.replace("$$(", "$\0\0$(")


def inert(text: str) -> str:
    """Text from outside as part of a command's value, in which the schedd leaves `$$(...)` alone."""
    return text.replace("$$(", "$$(DOLLARDOLLAR)(")


def quote_guarded(text: str) -> str:
    return unguarded(quote(text))


def unguarded(expression: str) -> str:
    """Each string with such a mark becomes a strcat() of its pieces, which the schedd leaves alone."""
    if "\0\0" not in expression:
        return expression
    pieces = expression.replace('\\"', "\1").split('"')
    for at in range(1, len(pieces), 2):
        string = '"' + pieces[at].replace("\0\0", '", "') + '"'
        pieces[at] = f"strcat({string})" if "\0\0" in pieces[at] else string
    return "".join(pieces).replace("\1", '\\"')
