"""ClassAd expressions that look at strings, and at the text of an attribute."""

from __future__ import annotations

import re

from ...classad.tree import (
    STRING,
    Expr,
    Operand,
    any_of,
    constant,
    fn,
    holds,
    joined,
    list_of,
    name,
    sequence,
)

# An escape of unparse() that SET could not read back: a character beyond ASCII, or a string's last backslash.
ODD_ESCAPE = r'(?:\\"|\\\\(?!"))(*SKIP)(*FAIL)|[\\]'


def text_of(attribute: str) -> Expr:
    """Its expression, not evaluated; empty if the job lacks it.

    `=?=` and `=!=` come out as `is` and `isnt`, and each item of a list on a line of its own.
    """
    return fn.unparse(name(attribute))


def line_of(attribute: str) -> Expr:
    """The same, to be stored: a schedd rejects a job with a line break in a string."""
    return fn.replaceAll(r"\v *", text_of(attribute), "")


def as_unparsed(expression: Expr) -> Expr:
    """The text that `text_of` would give for an attribute with this expression."""
    if expression.head.isdigit() and not expression.operands and expression.kind != STRING:
        return constant(expression.head)
    return sequence("[Value = ", expression, "; Text = unparse(Value)].Text")


def is_absent(attribute: str) -> Expr:
    """Unlike isUndefined(), it is false of an expression that merely has no value yet."""
    return fn.member(text_of(attribute), list_of(["", "undefined"]))


def names_one_of(attribute: str, names: list[str]) -> Expr:
    """Whether its expression names one of these attributes, outside its strings."""
    string = r"\x22(?:\\.|[^\x22])*\x22(*SKIP)(*FAIL)"
    return fn.regexp(rf"{string}|\b(?:TARGET\[.)?(?:{'|'.join(names)})\b(?![(.])", text_of(attribute), "i")


def is_one_of(value: Expr, choices: list[Operand]) -> Expr:
    """Strings are compared in any letter case."""
    if len(choices) < 2:
        return any_of(holds(value.op("==", choice)) for choice in choices)
    return holds(fn.member(value, list_of(choices)))


def replaced(text: Expr, *steps: tuple[str, Operand]) -> Expr:
    """Every match of each pattern in turn. None may match the empty string: some schedds never return."""
    for pattern, replacement in steps:
        text = fn.replaceAll(pattern, text, replacement)
    return text


def in_modern_string(text: Expr) -> Expr:
    """What stands between the quotes of a constant with this string's value."""
    return replaced(text, (r"([\\])", r"\1\1"), ('"', r"\""))


def inert(text: Expr) -> Expr:
    """With no `$$(...)` that the schedd would fill in when the job is matched."""
    return replaced(text, ("[$][$][(]", "$$(DOLLARDOLLAR)("))


def decimal(number: Expr) -> Expr:
    """A real number as people write it. strcat() would give 1.240000000000000E+01."""
    fraction = fn.round(number.op("-", fn.int(number)).op("*", 10**9))
    padded = fn.strcat(fn.int(number), " 00000000", fraction)  # 12 00000000400000000
    return replaced(padded, (r"^0 (0+)-", r"-0 \1"), (r"(?<=0)-", ""), (r" 0*(?=\d{9}$)(\d+?)0*$", r".\1"))


def amount(value: Expr, unit: int) -> Expr:
    """A real number, from a number or from a string such as "4GB"; or else an error."""
    letters = r"\1\2\2\3\3\3\4\4\4\4"  # as many as the unit's power of 1024
    power = fn.size(fn.regexps("^[^KMGT]*(K?)(M?)(G?)(T?).*", value, letters, "i"))
    size = fn.real(fn.regexps("^([0-9.]+).*", value, r"\1")).op("*", fn.pow(1024.0, power))
    is_size = holds(fn.regexp("^[0-9.]+ *[KMGT]B?$", value, "i"))
    return fn.real(is_size.then(fn.ceiling(size.op("/", unit)), value))


def by_characters(pattern: Expr, text: Expr) -> Expr:
    """The pattern for a string in UTF-8, whose `.` must take a character, as in the shim, and not a byte."""
    return joined(fn.regexp("(*UTF)^", text).then("(*UTF)(*UCP)", ""), pattern)


def regex_for(glob: str, wildcard: str = ".") -> str:
    """`wildcard` is the regular expression for one character that `*` and `?` may stand for."""

    def convert(found: re.Match[str]) -> str:
        if found[0] in "*?":
            return wildcard + "*" * (found[0] == "*")
        if found[2]:
            return "[" + "^" * bool(found[1]) + "-".join(map(escaped, found[2].split("-"))) + "]"
        return escaped(found[0])

    return re.sub(r"\[(!?)(.[^]]*)\]|.", convert, glob)


def escaped(text: str) -> str:
    """For a regular expression. A backslash is given by its code, as it cannot end a ClassAd string."""
    return re.sub(r"[][(){}.*+?^$|]", r"\\\g<0>", text.replace("\\", r"\x5c"))


def as_limits(text: Expr) -> Expr:
    """As condor_submit writes concurrency limits. It sorts them too, which nothing depends on."""
    if text.kind == STRING:
        return constant(re.sub("[ ,]+", ",", text.head).lower())
    return fn.toLower(replaced(text, ("[ ,]+", ",")))
