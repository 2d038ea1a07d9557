"""Whether an expression demands all that another does, as far as their && and || show."""

from __future__ import annotations

from functools import lru_cache

from .expression import tokenize, without_lookups

Tokens = tuple[str, ...]
_DEEPEST = 50


@lru_cache(maxsize=10_000)
def implies(expression: str, clause: str) -> bool:
    """Letter case, white space, outer parentheses and `TARGET.` do not count."""
    return _implies(_tokens(expression), _tokens(clause), _DEEPEST)


def _implies(given: Tokens, wanted: Tokens, depth: int) -> bool:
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


def _tokens(expression: str) -> Tokens:
    tokens = (token.lower().removeprefix("target.") for _, token in tokenize(without_lookups(expression)))
    return tuple(_number(token) or {"is": "=?=", "isnt": "=!="}.get(token, token) for token in tokens)


def _number(token: str) -> str:
    try:
        return repr(float(token)) if token[0].isdigit() else ""
    except ValueError:
        return ""


@lru_cache(maxsize=10_000)
def _split(tokens: Tokens) -> tuple[str, tuple[Tokens, ...]]:
    """Its weakest operator, if that is || or &&, and the operands; or else itself, without parentheses."""
    while True:
        outside, depth = [], 0
        for at, token in enumerate(tokens):
            depth += (token in "([{") - (token in ")]}")
            outside += [at] * (not depth)
        if tokens[:1] != ("(",) or outside != [len(tokens) - 1]:
            break
        tokens = tokens[1:-1]
    if not any(tokens[at] in ("?", "?:") for at in outside):
        for operator in ("||", "&&"):
            if cuts := [at for at in outside if tokens[at] == operator]:
                return operator, tuple(tokens[a + 1 : b] for a, b in zip([-1, *cuts], [*cuts, len(tokens)]))
    return "", (tokens,)
