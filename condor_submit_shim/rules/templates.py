"""A setting of the admin's as submit language. What its placeholders bring in stays text."""

from __future__ import annotations

from ..base.errors import Unsure
from ..classad.quoting import guarded, inside_string, quote, unguarded
from ..language.commands import EXPRESSION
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
        return unguarded(literal(filler.fill(template, in_expression)))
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
        return unguarded(filler.fill(template, lambda value, before: literal(_in_command(value, before))))
    return filler.fill(template, lambda value, _: inert(value))


def in_expression(value: str, before: str) -> str:
    """Inside a string a value is part of it; outside, it is a constant of its own type."""
    if before.replace('\\"', "").count('"') % 2:
        return guarded(inside_string(value))
    expression: str | None = getattr(value, "expression", None)
    if expression is None:
        return f'"{guarded(inside_string(value))}"'
    is_constant = expression.replace(".", "").isalnum() or expression.startswith("{")
    return guarded(expression if is_constant or not before else f"({expression})")


def _in_command(value: str, before: str) -> str:
    return value if value.isascii() and value.isdigit() else in_expression(value, before)


def _in_words(value: str, before: str, is_environment: bool) -> str:
    """A value is part of one word, except that a job's own arguments stay the words that they are."""
    if not before.startswith('"'):
        if ";" in value and is_environment:
            raise Unsure("how to put a semicolon into a value that is not in double quotes")
        return value
    in_quotes = before.count("'") % 2 == 1
    words: str | None = getattr(value, "words", None)
    return list_word(value, in_quotes) if words is None or in_quotes else words
