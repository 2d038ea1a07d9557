"""Finding and expanding `$(name)`, `$(name:default)` and `$FUNCTION(...)`."""

from __future__ import annotations

from ..base import limits
from ..base.errors import OverLimit, Unsure

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator

    Lookup = Callable[[str], "str | None"]  # from a name in lower case to its unexpanded value
    Reference = tuple[int, int, str, str]  # begin, end, function, body

_WORD = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"
NAME_CHARS = _WORD + "./"
_DEFAULT_CHARS = NAME_CHARS + "$ ,\\:"
_FUNCTIONS = frozenset(
    {"", "ENV", "INT", "REAL", "STRING", "EVAL", "CHOICE", "SUBSTR", "BASENAME", "DIRNAME"}
    | {"RANDOM_CHOICE", "RANDOM_INTEGER"}
)
ENVIRONMENT = "env "  # a Lookup is asked for "env NAME", which no macro can be called


def is_name(text: str) -> bool:
    return bool(text) and not text.strip(NAME_CHARS)


def is_file_function(function: str) -> bool:
    return function[:1] == "F" and not function[1:].lower().strip("pnxdqabfwu")


def find_reference(text: str, at: int = 0) -> Reference | None:
    """The next reference. `$$(...)` is none: the schedd expands that, at match time."""
    last = text.rfind(")")
    while 0 <= (begin := text.find("$", at)) < last:
        if text[begin + 1] == "(" and is_name(name := text[begin + 2 : text.find(")", begin)]):
            return begin, begin + len(name) + 3, "", name  # the usual case
        at = begin + (2 if text[begin + 1] == "$" else 1)
        while text[at] in _WORD:
            at += 1
        function = text[begin + 1 : at]
        if text[at] == "(" and (function in _FUNCTIONS or is_file_function(function)):
            at += 1
            close = _end_of_name(text, at, last) if function in ("", "ENV") else text.find(")", at)
            if close >= 0:
                return begin, close + 1, function, text[at:close]
    return None


def _end_of_name(text: str, at: int, last: int) -> int:

    while text[at] in NAME_CHARS:
        at += 1
    if text[at] == ":":
        while at < last and (text[at] in _DEFAULT_CHARS or text[at] == "("):
            at = text.find(")", at) + 1 if text[at] == "(" else at + 1
    return at if at <= last and text[at] == ")" else -1


class Budget:
    """The work that one value may cost, with all the values that its functions expand."""

    def __init__(self) -> None:
        self.substitutions = self.copied = self.depth = 0

    def spend(self, text: str) -> None:
        self.substitutions += 1
        self.copied += len(text)
        if len(text) > limits.VALUE_CHARS or self.copied > limits.COPIED_CHARS:
            raise OverLimit(f"a macro expands to more than {limits.VALUE_CHARS >> 20} MiB")
        if self.substitutions > limits.SUBSTITUTIONS:
            raise OverLimit(f"a macro needs more than {limits.SUBSTITUTIONS} substitutions")


def expand(text: str, lookup: Lookup, budget: Budget | None = None) -> str:
    """The text that the real binary would end up with. Raises Unsure if that cannot be known."""
    if "$" not in text:
        return text
    return with_dollars(_substitute(text, lookup, budget or Budget(), lenient=False))


def with_dollars(text: str) -> str:
    """The last step of an expansion, which replaces $(DOLLAR)."""
    at = 0
    while "$" in text and (reference := find_reference(text, at)):
        begin, at, function, body = reference
        if not function and body.upper() == "DOLLAR":  # any other reference is one that these spell
            text = text[: begin + 1] + text[at:]
            at = begin
    return text


def simplify(text: str, lookup: Lookup) -> str:
    """Expand what can be known and leave the rest. The result is still submit language."""
    return _substitute(text, lookup, Budget(), lenient=True) if "$" in text else text


def _substitute(text: str, lookup: Lookup, budget: Budget, lenient: bool) -> str:
    at = settled = 0  # nothing before `settled` can become part of a reference
    while "$" in text and (reference := find_reference(text, at)):
        begin, end, function, body = reference
        try:
            replacement = evaluate_reference(function, body, lookup, budget)
        except Unsure:
            if not lenient:
                raise
            replacement = None
        if replacement is None:
            settled = end if text.find("$", settled, begin) < 0 else settled
            at = end
            budget.spend("")
        else:
            text = text[:begin] + replacement + text[end:]
            at = settled
            budget.spend(text)
    return text


def evaluate_reference(function: str, body: str, lookup: Lookup, budget: Budget) -> str | None:
    """What one reference stands for; None for $(DOLLAR), which is replaced last of all."""
    name, has_default, default = body.partition(":")
    if not function:
        return None if body.upper() == "DOLLAR" else lookup(name.lower()) or default
    if function == "ENV":
        value = lookup(ENVIRONMENT + name)
        return value if value is not None else default if has_default else "UNDEFINED"
    from .functions import call  # rare, and it needs the ClassAd evaluator

    return call(function, body, lambda name: _operand(name, lookup, budget))


def _operand(name: str, lookup: Lookup, budget: Budget) -> str | None:
    value = lookup(name.lower())
    if budget.depth >= limits.FUNCTION_DEPTH:
        raise OverLimit(f"macro functions are nested more than {limits.FUNCTION_DEPTH} deep")
    budget.spend(value or "")
    budget.depth += 1
    try:
        return None if value is None else expand(value, lookup, budget)
    finally:
        budget.depth -= 1


def names_in(text: str) -> Iterator[tuple[int, int]]:
    """The span of each word in `text` that may name a macro."""
    at = 0
    while reference := find_reference(text, at):
        _, end, function, body = reference
        at = start = end - 1 - len(body)  # a default may hold references too
        if function != "ENV":
            for part in body.split(",") if function else [body]:
                name = part.lstrip().partition(":")[0].rstrip()
                if is_name(name):
                    begin = start + part.index(name)
                    yield begin, begin + len(name)
                start += len(part) + 1


def macros_in(text: str) -> set[str]:
    """Those words, in lower case."""
    return {text[begin:end].lower() for begin, end in names_in(text)}
