"""The `&&` and `||` of an expression, and the tests that stand between them."""

from __future__ import annotations

from .expression import tokenize, tokens_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any


ORDERINGS = ("<", "<=", ">", ">=")
COMPARISONS = ("==", "!=", "=?=", "=!=", "is", "isnt", *ORDERINGS)
_KEEP_THEIR_ORDER = ("int", "real", "floor", "ceiling", "round", "min", "max", "isundefined")


def outside_brackets(expression: str) -> list[tuple[int, str]]:
    """Such tokens, with their offsets. An outermost closing bracket is one of them."""
    found, depth = [], 0
    for at, token in tokenize(expression):
        depth += (token in ("(", "[", "{")) - (token in (")", "]", "}"))
        if not depth:
            found.append((at, token))
    return found


def operands_of(expression: str, operator: str) -> list[str]:
    """The parts between those of its occurrences that are outside any brackets."""
    cuts = [at for at, token in outside_brackets(expression) if token == operator]
    starts = [0, *[cut + len(operator) for cut in cuts]]
    return [expression[start:end].strip() for start, end in zip(starts, [*cuts, len(expression)])]


def is_in_brackets(expression: str, opening: str = "(") -> bool:
    return expression.startswith(opening) and len(outside_brackets(expression)) == 1


def split(expression: str) -> tuple[str, list[str]]:
    """Its weakest operator, if that is || or &&, and the operands; or else itself, without parentheses."""
    expression = expression.strip()
    while is_in_brackets(expression):
        expression = expression[1:-1].strip()
    outside = {token for _, token in outside_brackets(expression)}
    weakest = next((operator for operator in ("?", "||", "&&") if operator in outside), "?")
    return ("", [expression]) if weakest == "?" else (weakest, operands_of(expression, weakest))


def judged(expression: str, judge: Callable[[str], Any], is_negated: bool = False) -> Any:
    """What `judge` gives for each of its tests, combined with & and |. A `!` is moved in to the tests."""
    operator, (first, *others) = split(expression)
    if not operator:
        if first.startswith("!") and is_in_brackets(first[1:].lstrip()):
            return judged(first[1:], judge, not is_negated)
        return judge(f"!({first})" if is_negated else first)
    result = judged(first, judge, is_negated)
    for operand in others:
        other = judged(operand, judge, is_negated)
        result = result & other if (operator == "&&") != is_negated else result | other
    return result


def is_monotonic(test: str) -> bool:
    """Whether its answer changes at most once as an attribute grows, if it names that attribute once."""
    words = tokens_of(test.lower())
    calls = [word for word, following in zip(words, words[1:]) if word.isidentifier() and following == "("]
    operators = [word for word in words if word in (*COMPARISONS, "%", "?", "&&", "||")]
    if "undefined" in words:  # as in `RequestGPUs =!= undefined`, which holds for any amount
        return len(operators) == 1
    return len(operators) <= 1 and set(operators) <= set(ORDERINGS) and set(calls) <= set(_KEEP_THEIR_ORDER)
