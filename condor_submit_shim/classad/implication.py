"""Whether an expression demands all that another does, as far as their && and || show."""

from __future__ import annotations

from functools import lru_cache

from .expression import tokens_of, without_lookups
from .logic import split

_split = lru_cache(maxsize=10_000)(split)
_DEEPEST = 50


@lru_cache(maxsize=10_000)
def implies(expression: str, clause: str) -> bool:
    """Letter case, white space, outer parentheses and `TARGET.` do not count."""
    return _implies(_normalized(expression), _normalized(clause), _DEEPEST)


def _implies(given: str, wanted: str, depth: int) -> bool:
    (operator, parts), (wanted_operator, wanted_parts) = _split(given), _split(wanted)
    if not depth or not (operator or wanted_operator):
        return parts == wanted_parts
    if wanted_operator == "&&":
        return all(_implies(given, part, depth - 1) for part in wanted_parts)
    if operator == "||":
        return all(_implies(part, wanted, depth - 1) for part in parts)
    if operator == "&&" and any(_implies(part, wanted, depth - 1) for part in parts):
        return True
    return wanted_operator == "||" and any(_implies(given, part, depth - 1) for part in wanted_parts)


def _normalized(expression: str) -> str:
    tokens = (token.removeprefix("target.") for token in tokens_of(without_lookups(expression).lower()))
    return " ".join(_number(token) or {"is": "=?=", "isnt": "=!="}.get(token, token) for token in tokens)


def _number(token: str) -> str:
    try:
        return repr(float(token)) if token[0].isdigit() else ""
    except ValueError:
        return ""
