"""As much of the ClassAd language as a submission usually needs, without the bindings' start-up time.

Whatever lies beyond it has the value UNKNOWN, and is left to the bindings or to the real binary.
"""

from __future__ import annotations

from .quoting import unquote

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator, Mapping
    from typing import Any

    Lookup = Callable[[str], Any]  # from a name as written, such as MY.Cpus, to its value

UNKNOWN = None
UNDEFINED = ...  # ClassAd's own `undefined`

_OPERATORS = ("=?=", "=!=", "==", "!=", "<=", ">=", "&&", "||")
_PRECEDENCE = {"||": 1, "&&": 2, "+": 5, "-": 5, "*": 6, "/": 6, "%": 6}
_PRECEDENCE |= dict.fromkeys(("==", "!=", "=?=", "=!=", "is", "isnt"), 3)
_PRECEDENCE |= dict.fromkeys(("<", "<=", ">", ">="), 4)
_OUTCOMES = {"==": (0,), "!=": (-1, 1), "<": (-1,), "<=": (-1, 0), ">": (1,), ">=": (0, 1)}
_NO_NAMES = ("true", "false", "undefined", "error", "is", "isnt", "my")
_CONSTANTS = {"true": True, "false": False, "undefined": UNDEFINED, "error": UNKNOWN}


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


def tokens_of(text: str) -> tuple[str, ...]:
    return tuple([token for _, token in tokenize(text)])


def attributes_in(expression: str) -> list[str]:
    """The names that are no function's, as `names_in` gives them."""
    return [name for name, is_call in names_in(expression) if not is_call]


def names_in(expression: str) -> Iterator[tuple[str, bool]]:
    """Each in lower case and without `MY.`, and whether it is a function's."""
    tokens = tokens_of(expression.lower())
    for token, following in zip(tokens, [*tokens[1:], ""]):
        if (token[0].isalpha() or token[0] == "_") and token not in _NO_NAMES:
            yield token.removeprefix("my."), following == "("


def without_lookups(expression: str) -> str:
    """With `TARGET.Cpus` for `TARGET["Cpus"]`, which is the same to all but condor_submit."""
    if '["' not in expression:
        return expression
    import re  # it is slow to load

    return re.sub(r'(?i)\b(TARGET)\["(\w+)"\]', r"\1.\2", expression)


def machine_attribute(token: str) -> str:
    """The name that a token would look up in a machine's ad, in lower case."""
    return token.lower().removeprefix("target.").removeprefix("other.")


def evaluate(text: str, lookup: Lookup = lambda _: UNKNOWN) -> Any:
    """A boolean, a number, a string, UNDEFINED or UNKNOWN."""
    return _Evaluator(text, lookup, hopeful=False).whole()


def surely_parses(text: str) -> bool:
    evaluator = _Evaluator(text, lambda _: UNKNOWN, hopeful=False)
    try:
        evaluator.conditional()
    except (SyntaxError, RecursionError):
        return False
    return not evaluator.ahead


def evaluate_hopefully(requirements: str, machine: Mapping[str, str]) -> Any:
    """On a machine of which only these attributes are known, named in lower case; the others are no error."""
    return _Evaluator(requirements, lambda name: machine.get(machine_attribute(name)), hopeful=True).whole()


def rules_out(requirements: str, machine: Mapping[str, str]) -> bool:
    """Whether they are false on any machine that has these attributes."""
    return evaluate_hopefully(requirements, machine) is False


class _Evaluator:
    def __init__(self, text: str, lookup: Lookup, hopeful: bool) -> None:
        self.ahead = list(reversed(tokens_of(text)))
        self.lookup = lookup
        self.hopeful = hopeful  # that what is UNKNOWN is no error, so that `UNKNOWN && false` is false

    def whole(self) -> Any:
        try:
            value = self.conditional()
        except (SyntaxError, RecursionError):
            return UNKNOWN
        return UNKNOWN if self.ahead else value

    def accept(self, token: str) -> bool:
        found = self.ahead[-1:] == [token]
        if found:
            self.ahead.pop()
        return found

    def expect(self, token: str) -> None:
        if not self.accept(token):
            raise SyntaxError(token)

    def conditional(self) -> Any:
        condition = self.binary(1)
        if not self.accept("?"):
            return condition
        if self.accept(":"):
            if self.ahead[-1:] in (["-"], ["!"]):  # which some versions cannot parse
                raise SyntaxError(self.ahead[-1])
            self.conditional()
            return UNKNOWN  # versions differ on how tightly ?: binds
        then = self.conditional()
        self.expect(":")
        return _call("ifthenelse", [condition, then, self.conditional()])

    def binary(self, lowest: int) -> Any:
        value = self.operand()
        while self.ahead and _PRECEDENCE.get(self.ahead[-1].lower(), 0) >= lowest:
            operator = self.ahead.pop().lower()
            right = self.binary(_PRECEDENCE[operator] + 1)
            if operator in ("&&", "||"):
                value = self.logical(operator == "||", value, right)
            else:
                value = _apply(operator, value, right)
        return value

    def logical(self, decisive: bool, left: Any, right: Any) -> Any:
        if left is decisive or (right is decisive and (_is_logical(left) or self.hopeful)):
            return decisive
        if not (_is_logical(left) and _is_logical(right)):
            return UNKNOWN
        return UNDEFINED if UNDEFINED in (left, right) else not decisive

    def operand(self) -> Any:
        token = self.ahead.pop() if self.ahead else ""
        if token == "!":
            value = self.operand()
            return not value if isinstance(value, bool) else value if value is UNDEFINED else UNKNOWN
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
        elif token.lower() == "target" and self.accept("["):
            names = self.sequence("]")
            value = self.lookup(f"TARGET.{names[0]}") if [*map(type, names)] == [str] else UNKNOWN
        else:
            value = self.atom(token)
        while self.accept("["):
            self.sequence("]")
            value = UNKNOWN
        return value

    def sequence(self, close: str) -> list[Any]:
        values: list[Any] = []
        while not self.accept(close):
            if values:
                self.expect(",")
            values.append(self.conditional())
        return values

    def atom(self, token: str) -> Any:
        if token.startswith('"'):
            return unquote(token)
        if token[:1].isdigit():
            if number(token) is None and not self.hopeful:
                raise SyntaxError(token)  # or a form of number that we do not know
            return number(token)
        if token[:1].isalpha() or token.startswith("_"):
            return _CONSTANTS[token.lower()] if token.lower() in _CONSTANTS else self.lookup(token)
        raise SyntaxError(token)


def number(text: str) -> int | float | None:
    """Of plain digits, with a sign or a decimal point. A leading zero means octal to some versions."""
    whole, point, fraction = text.removeprefix("-").partition(".")
    if not (text.isascii() and whole.isdigit() and len(whole) < 19 and whole == str(int(whole))):
        return None
    return int(text) if not point else float(text) if fraction.isdigit() else None


def _is_logical(value: Any) -> bool:
    return isinstance(value, bool) or value is UNDEFINED


def _is_number(value: Any) -> bool:
    return type(value) in (int, float)


def _apply(operator: str, left: Any, right: Any) -> Any:
    if left is UNKNOWN or right is UNKNOWN:
        return UNKNOWN
    if operator in ("=?=", "is", "=!=", "isnt"):
        return (type(left) is type(right) and left == right) == (operator in ("=?=", "is"))
    if left is UNDEFINED or right is UNDEFINED:
        return UNDEFINED
    if operator in _OUTCOMES:
        if isinstance(left, str) and isinstance(right, str) and (left + right).isascii():
            left, right = left.lower(), right.lower()
        elif not (_is_number(left) and _is_number(right)) and not (type(left) is type(right) is bool):
            return UNKNOWN
        return (left > right) - (left < right) in _OUTCOMES[operator]
    value = _arithmetic(operator, left, right) if _is_number(left) and _is_number(right) else UNKNOWN
    return value if value is UNKNOWN or abs(value) < 1 << 53 else UNKNOWN


def _arithmetic(operator: str, left: float, right: float) -> float | None:
    if operator in "+-*":
        return {"+": left + right, "-": left - right, "*": left * right}[operator]
    if right == 0:
        return UNKNOWN
    if float in (type(left), type(right)):
        return left / right if operator == "/" else UNKNOWN
    quotient = abs(left) // abs(right) * (1 if (left < 0) == (right < 0) else -1)  # as in C
    return quotient if operator == "/" else left - quotient * right


def _call(function: str, arguments: list[Any]) -> Any:
    first = arguments[0] if arguments else UNKNOWN
    if function == "ifthenelse" and len(arguments) == 3 and (isinstance(first, int) or first is UNDEFINED):
        return UNDEFINED if first is UNDEFINED else arguments[1] if first else arguments[2]
    if function == "strcat" and all(type(argument) in (str, int) for argument in arguments):
        return "".join(map(str, arguments))
    if function == "isundefined" and len(arguments) == 1 and first is not UNKNOWN:
        return first is UNDEFINED
    return UNKNOWN
