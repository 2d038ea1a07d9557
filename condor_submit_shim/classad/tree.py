"""ClassAd expressions as a tree that folds constants and prints only the parentheses that it needs.

    >>> str(fn.isString(name("Project")) & TRUE & ~name("Owner").same("root"))
    'isString(Project) && Owner =!= "root"'

Where an expression is expected, a Python string, number or boolean stands for that constant.
`&`, `|` and `~` are meant for tests that are true or false; `holds` makes such a test of any other.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Union

from .expression import tokenize
from .quoting import quote, unquote

# The kinds of node. A `word` is printed as it is, and a `sequence` is its operands one after another.
STRING, WORD, NAME, CALL, OPERATOR, SEQUENCE = "string", "word", "name", "call", "operator", "sequence"

_PRECEDENCE = {"?": 0, "?:": 0, "||": 1, "&&": 2, "+": 5, "-": 5, "*": 6, "/": 6, "!": 7}
_PRECEDENCE |= dict.fromkeys(("==", "!=", "=?=", "=!="), 3) | dict.fromkeys(("<", "<=", ">", ">="), 4)
_TIGHTEST = 8
_OPPOSITES = {"=?=": "=!=", "=!=": "=?="}
_KEYWORDS = ("true", "false", "undefined", "error", "is", "isnt", "my", "target")

Operand = Union["Expr", str, int, float, bool]


@dataclass(frozen=True)
class Expr:
    kind: str
    head: str  # a string's text, a word, or the name of an attribute, a function or an operator
    operands: tuple[Expr, ...] = ()

    def __and__(self, other: Expr) -> Expr:
        return all_of([self, other])

    def __or__(self, other: Expr) -> Expr:
        return any_of([self, other])

    def __invert__(self) -> Expr:
        if self in (TRUE, FALSE):
            return constant(self == FALSE)
        if self.is_operator("!"):
            return self.operands[0]
        if self.is_operator(*_OPPOSITES):
            return Expr(OPERATOR, _OPPOSITES[self.head], self.operands)
        return Expr(OPERATOR, "!", (self,))

    def __str__(self) -> str:
        return self.printed()

    def op(self, operator: str, other: Operand) -> Expr:
        return Expr(OPERATOR, operator, (self, constant(other)))

    def same(self, other: Operand) -> Expr:
        return TRUE if self == constant(other) else self.op("=?=", other)

    def otherwise(self, other: Operand) -> Expr:
        """Its value, unless that is undefined."""
        return self if self.kind == STRING else self.op("?:", other)

    def then(self, yes: Operand, no: Operand) -> Expr:
        if self in (TRUE, FALSE) or constant(yes) == constant(no):
            return constant(yes if self == TRUE else no)
        return Expr(OPERATOR, "?", (self, constant(yes), constant(no)))

    def is_operator(self, *operators: str) -> bool:
        return self.kind == OPERATOR and self.head in operators

    def terms(self, operator: str = "&&") -> tuple[Expr, ...]:
        return self.operands if self.is_operator(operator) else (self,)

    def walk(self) -> Iterator[Expr]:
        yield self
        for operand in self.operands:
            yield from operand.walk()

    def replacing(self, replace: Callable[[Expr], Expr | None]) -> Expr:
        """With each outermost node for which the function gives another."""
        if (other := replace(self)) is not None:
            return other
        operands = tuple(operand.replacing(replace) for operand in self.operands)
        if self.is_operator("&&", "||"):
            return _junction(self.head, operands)
        return ~operands[0] if self.is_operator("!") else Expr(self.kind, self.head, operands)

    @property
    def reads(self) -> set[str]:
        """The job's attributes that it names, in lower case."""
        return {node.head.lower().removeprefix("my.") for node in self.walk() if node.kind == NAME}

    def printed(self, spell: Callable[[str], str] | None = None, context: int = 0) -> str:
        """`spell` writes a string. `context` is the precedence of the operator that this is an operand of."""

        def operand(index: int, precedence: int = 0) -> str:
            return self.operands[index].printed(spell, precedence)

        indexes = range(len(self.operands))
        if self.kind == STRING:
            return (spell or old_string)(self.head)
        if self.kind == CALL:
            return f"{self.head}({', '.join(map(operand, indexes))})"
        if self.kind == SEQUENCE:
            text = "".join(map(operand, indexes))
            return f"({text})" if context > int(self.head) else text
        if self.kind != OPERATOR:
            return self.head
        own = _PRECEDENCE[self.head]
        if self.head == "!":
            text = "!" + operand(0, own)
        elif self.head == "?":
            text = f"{operand(0, 1)} ? {operand(1, 1)} : {operand(2)}"
        elif self.head == "?:":  # versions differ in how tightly it binds
            text = f"{operand(0, _TIGHTEST)} ?: {operand(1, _TIGHTEST)}"
        elif own < 5:  # a reader should not need to know how tests bind
            text = f" {self.head} ".join(operand(index, 3 if own < 3 else 5) for index in indexes)
        else:
            text = f"{operand(0, own)} {self.head} {operand(1, own + 1)}"
        return f"({text})" if context > own else text


TRUE, FALSE, UNDEFINED = (Expr(WORD, text) for text in ("true", "false", "undefined"))


def constant(value: Operand) -> Expr:
    if isinstance(value, Expr):
        return value
    return Expr(STRING, str(value)) if isinstance(value, str) else word(str(value).lower())


def word(text: str) -> Expr:
    return Expr(WORD, text)


def name(attribute: str) -> Expr:
    return Expr(NAME, attribute)


def sequence(*pieces: Expr | str, precedence: int = _TIGHTEST) -> Expr:
    """Here a Python string is ClassAd syntax, and no constant."""
    return Expr(
        SEQUENCE, str(precedence), tuple(word(piece) if isinstance(piece, str) else piece for piece in pieces)
    )


def list_of(items: Iterable[Operand]) -> Expr:
    pieces = [piece for item in items for piece in (word(", "), constant(item))]
    return sequence("{", *pieces[1:], "}")


class _Functions:
    """`fn.size(text)` is a call of that ClassAd function."""

    def __getattr__(self, function: str) -> Callable[..., Expr]:
        return lambda *operands: Expr(CALL, function, tuple(map(constant, operands)))


fn = _Functions()


def all_of(tests: Iterable[Expr]) -> Expr:
    return _junction("&&", tests)


def any_of(tests: Iterable[Expr]) -> Expr:
    return _junction("||", tests)


def holds(test: Expr) -> Expr:
    """True if it is, and false if it is anything else."""
    return test if test == FALSE else test.same(True)


def joined(*pieces: Operand) -> Expr:
    """The strings as one, which is undefined if one of them is."""
    merged: list[Expr] = []
    for piece in map(constant, pieces):
        for part in piece.operands if (piece.kind, piece.head) == (CALL, "strcat") else (piece,):
            if merged and merged[-1].kind == part.kind == STRING:
                merged[-1] = constant(merged[-1].head + part.head)
            elif part != constant(""):
                merged.append(part)
    return fn.strcat(*merged) if len(merged) > 1 else merged[0] if merged else constant("")


def parsed(text: str, fill: Callable[[list[str] | None], Expr] | None = None) -> Expr:
    """An expression as submit files write it, kept as written. Each NUL in it is a gap.

    `fill` gives what stands for a gap, or for a string with gaps, of which it gets the other pieces.
    """
    pieces: list[Expr] = []
    tokens, end, depth, precedence = tokenize(text), 0, 0, _TIGHTEST
    for (at, token), (_, following) in zip(tokens, [*tokens[1:], (0, "")]):
        pieces += [word(" ")] * (at > end > 0)
        end, depth = at + len(token), depth + (token in "([{") - (token in ")]}")
        string = unquote(token)
        if not depth and string is None:
            precedence = min(precedence, _PRECEDENCE.get(token, 0 if token in ("is", "isnt") else _TIGHTEST))
        if fill and "\0" in token:
            pieces.append(fill(None if string is None else string.split("\0")))
        elif string is not None:
            pieces.append(constant(string))
        else:
            bare = token.lower().removeprefix("my.")
            is_name = bare.isidentifier() and bare not in _KEYWORDS and following != "("
            pieces.append(name(token) if is_name else word(token))
    return pieces[0] if len(pieces) == 1 else sequence(*pieces, precedence=precedence)


def old_string(text: str) -> str:
    """In the syntax of submit files, where a backslash escapes only a quote, and so cannot come last."""
    return f"substr({quote(text + ' ')}, 0, -1)" if text.endswith("\\") else quote(text)


def modern_string(text: str) -> str:
    return quote(text.replace("\\", "\\\\"))


def _junction(operator: str, tests: Iterable[Expr]) -> Expr:
    neutral, other = (TRUE, "||") if operator == "&&" else (FALSE, "&&")
    terms = dict.fromkeys(term for test in tests for term in test.terms(operator) if term != neutral)
    if ~neutral in terms or any(~term in terms for term in terms):
        return ~neutral
    needed = []
    for term in terms:
        if not term.is_operator(other):
            needed.append(term)
        elif terms.keys().isdisjoint(term.operands):  # a && (a || b) is a, and !a && (a || b) is !a && b
            needed.append(_junction(other, (part for part in term.operands if ~part not in terms)))
    if needed != list(terms):
        return _junction(operator, needed)
    return Expr(OPERATOR, operator, tuple(needed)) if len(needed) > 1 else needed[0] if needed else neutral
