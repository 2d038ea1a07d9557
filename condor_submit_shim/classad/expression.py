"""As much of the ClassAd language as a submission needs, without the bindings' start-up time.

Whatever lies beyond it has the value UNKNOWN, which spreads like ClassAd's own `undefined`,
except that `false && UNKNOWN` is still false and `true || UNKNOWN` still true.
"""

from __future__ import annotations

from .quoting import unquote

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Mapping
    from typing import Any

UNKNOWN = None

_OPERATORS = ("=?=", "=!=", "==", "!=", "<=", ">=", "&&", "||")
_PRECEDENCE = {
    **dict.fromkeys(("||",), 1),
    **dict.fromkeys(("&&",), 2),
    **dict.fromkeys(("==", "!=", "=?=", "=!=", "is", "isnt"), 3),
    **dict.fromkeys(("<", "<=", ">", ">="), 4),
    **dict.fromkeys(("+", "-"), 5),
    **dict.fromkeys(("*", "/", "%"), 6),
}
_COMPARISONS: dict[str, Callable[[Any, Any], bool]] = {
    "==": lambda a, b: a == b,
    "!=": lambda a, b: a != b,
    "<": lambda a, b: a < b,
    "<=": lambda a, b: a <= b,
    ">": lambda a, b: a > b,
    ">=": lambda a, b: a >= b,
}


def tokenize(text: str) -> list[tuple[int, str]]:
    """Each token with its offset. A scoped name such as TARGET.Arch is one token."""
    tokens = []
    at = 0
    while at < len(text):
        end = at + 1
        if text[at] == '"':
            while end < len(text) and (text[end] != '"' or text[end - 1] == "\\"):
                end += 1
            end += 1
        elif text[at].isalnum() or text[at] == "_":
            while end < len(text) and (text[end].isalnum() or text[end] in "_."):
                end += 1
        elif text.startswith(_OPERATORS, at):
            end = at + next(len(op) for op in _OPERATORS if text.startswith(op, at))
        if not text[at].isspace():
            tokens.append((at, text[at:end]))
        at = end
    return tokens


def machine_attribute(token: str) -> str:
    """The name that a token would look up in a machine's ad, in lower case."""
    return token.lower().removeprefix("target.").removeprefix("other.")


def evaluate(text: str, machine: Mapping[str, str] | None = None) -> int | str | None:
    """A boolean, an integer, a string or UNKNOWN. `machine` has attributes, in lower case."""
    parser = _Evaluator([token for _, token in tokenize(text)], machine or {})
    try:
        value = parser.conditional()
    except (SyntaxError, RecursionError):
        return UNKNOWN
    return UNKNOWN if parser.ahead else value


class _Evaluator:
    def __init__(self, tokens: list[str], machine: Mapping[str, str]) -> None:
        self.ahead = tokens[::-1]
        self.machine = machine

    def accept(self, token: str) -> bool:
        found = self.ahead[-1:] == [token]
        if found:
            self.ahead.pop()
        return found

    def expect(self, token: str) -> None:
        if not self.accept(token):
            raise SyntaxError(token)

    def conditional(self) -> int | str | None:
        condition = self.binary(1)
        if not self.accept("?"):
            return condition
        if self.accept(":"):
            otherwise = self.conditional()
            return UNKNOWN if otherwise is UNKNOWN else condition
        then = self.conditional()
        self.expect(":")
        return _call("ifthenelse", [condition, then, self.conditional()])

    def binary(self, lowest: int) -> int | str | None:
        value = self.operand()
        while self.ahead and _PRECEDENCE.get(self.ahead[-1].lower(), 0) >= lowest:
            operator = self.ahead.pop().lower()
            value = _apply(operator, value, self.binary(_PRECEDENCE[operator] + 1))
        return value

    def operand(self) -> int | str | None:
        token = self.ahead.pop() if self.ahead else ""
        if token == "!":
            value = self.operand()
            return not value if isinstance(value, bool) else UNKNOWN
        if token == "-":
            return _apply("-", 0, self.operand())
        if token == "(":
            value = self.conditional()
            self.expect(")")
        elif token == "{":
            self.sequence("}")
            value = UNKNOWN
        elif token[:1].isalpha() and self.accept("("):
            value = _call(token.lower(), self.sequence(")"))
        else:
            value = self.atom(token)
        while self.accept("["):
            self.sequence("]")
            value = UNKNOWN
        return value

    def sequence(self, close: str) -> list[int | str | None]:
        values: list[int | str | None] = []
        while not self.accept(close):
            if values:
                self.expect(",")
            values.append(self.conditional())
        return values

    def atom(self, token: str) -> int | str | None:
        if token.startswith('"'):
            return unquote(token)
        if token.lower() in ("true", "false"):
            return token.lower() == "true"
        if token.isascii() and token.isdigit():
            # A leading zero means octal to some versions.
            return int(token) if len(token) < 19 and token == str(int(token)) else UNKNOWN
        if token[:1].isalnum() or token.startswith("_"):
            return self.machine.get(machine_attribute(token))
        raise SyntaxError(token)


def _apply(operator: str, left: int | str | None, right: int | str | None) -> int | None:
    if operator in ("&&", "||"):
        decisive = operator == "||"
        if left is decisive or right is decisive:
            return decisive
        return not decisive if isinstance(left, bool) and isinstance(right, bool) else UNKNOWN
    if left is UNKNOWN or type(left) is not type(right):
        return UNKNOWN
    if operator in ("=?=", "is", "=!=", "isnt"):
        return (left == right) == (operator in ("=?=", "is"))
    if operator in _COMPARISONS:
        if isinstance(left, str) and isinstance(right, str):
            left, right = left.lower(), right.lower()
        return _COMPARISONS[operator](left, right)
    if type(left) is int and type(right) is int:
        value = _arithmetic(operator, left, right)
        return value if value is UNKNOWN or abs(value) < 1 << 63 else UNKNOWN
    return UNKNOWN


def _arithmetic(operator: str, left: int, right: int) -> int | None:
    if operator in "+-*":
        return {"+": left + right, "-": left - right, "*": left * right}[operator]
    if right == 0:
        return UNKNOWN
    quotient = abs(left) // abs(right) * (1 if (left < 0) == (right < 0) else -1)  # as in C
    return quotient if operator == "/" else left - quotient * right


def _call(function: str, arguments: list[int | str | None]) -> int | str | None:
    if function == "ifthenelse" and len(arguments) == 3 and isinstance(arguments[0], int):
        return arguments[1] if arguments[0] else arguments[2]
    if function == "strcat" and all(type(argument) in (str, int) for argument in arguments):
        return "".join(map(str, arguments))
    return UNKNOWN
