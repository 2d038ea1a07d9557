"""A setting of the admin's as submit language. What its placeholders bring in stays text."""

from __future__ import annotations

from ..base.errors import Unsure
from ..classad.quoting import guarded, inside_string, quote, unguarded
from ..language.commands import EXPRESSION, QUOTED, STRING, TEXT
from ..language.escaping import in_new_syntax, inert, list_word, literal

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Protocol

    from ..policy.model import Escape, Template
    from ..submission.job import Job

    class Filler(Protocol):
        job: Job

        def fill(self, template: Template, escape: Escape | None = None) -> str: ...
        def placeholder(self, name: str) -> str: ...


def setting(filler: Filler, key: str, kind: str, template: Template) -> str:
    stands_alone = len(template) == 3 and not template[0] and not template[2]
    if kind == "string" and stands_alone and getattr(filler.placeholder(template[1]), "expression", None):
        kind = "expression"  # it keeps its type
    if kind == "expression":
        return unguarded(
            literal(filler.fill(template, lambda it, before: in_expression(it, before, stands_alone)))
        )
    if kind == "string":
        return unguarded(literal(quote(filler.fill(template, lambda value, _: guarded(value)))))
    # A command is submit language, so the admin's own $(macros) stay live.
    if key == "arguments" and not template[0].startswith('"'):
        values = [filler.placeholder(name) for name in template[1::2]]
        if any(char in value for value in values for char in " \t'\""):  # the old syntax cannot hold these
            template = [it if at % 2 else in_new_syntax(it) for at, it in enumerate(template)]
            template[0], template[-1] = '"' + template[0], template[-1] + '"'
    if key in ("arguments", "environment"):
        return filler.fill(
            template, lambda value, before: inert(_in_words(value, before, key == "environment"))
        )
    if (command := filler.job.command(key)) and command.kind == EXPRESSION:
        return unguarded(
            filler.fill(template, lambda it, before: literal(_in_command(it, before, stands_alone)))
        )
    may_compute = command and command.kind not in (STRING, QUOTED, TEXT) and not stands_alone
    return filler.fill(template, lambda value, _: inert(_as_number(value) if may_compute else value))


def in_expression(value: str, before: str, stands_alone: bool = False) -> str:
    """Inside a string a value is part of it; outside, it is one operand of its own type."""
    if before.replace('\\"', "").count('"') % 2:
        return guarded(inside_string(value))
    expression: str | None = getattr(value, "expression", None)
    if not expression:
        return f'"{guarded(inside_string(value))}"'
    return guarded(expression if stands_alone else _operand(expression))


def _in_command(value: str, before: str, stands_alone: bool) -> str:
    return value if value.isascii() and value.isdigit() else in_expression(value, before, stands_alone)


def _as_number(value: str) -> str:
    """In a command such as `request_memory = 2 * ...`, which is an expression if it is not just a size."""
    expression: str | None = getattr(value, "expression", None)
    return _operand(expression) if expression and not expression.startswith("{") else value


def _operand(expression: str) -> str:
    is_constant = expression.replace(".", "").isalnum() or expression.startswith("{")
    return expression if is_constant else f"({expression})"


def _in_words(value: str, before: str, is_environment: bool) -> str:
    """A value is part of one word, except that a job's own arguments stay the words that they are."""
    if not before.startswith('"'):
        if ";" in value and is_environment:
            raise Unsure("how to put a semicolon into a value that is not in double quotes")
        return value
    in_quotes = before.count("'") % 2 == 1
    words: str | None = getattr(value, "words", None)
    return list_word(value, in_quotes) if words is None or in_quotes else words
