"""Fills the placeholders of an admin's text in, for one job. What they bring in stays text."""

from __future__ import annotations

from ..base import reasons
from ..base.errors import Unsure
from ..classad.quoting import guarded, inert, quote_guarded, unguarded
from ..job import marks
from ..language.commands import EXPRESSION
from ..language.words import in_new_syntax, list_word
from ..policy.model import fill, stands_alone
from .operands import as_operand, as_text, in_expression, in_unit

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping

    from ..job.job import Job
    from ..policy.model import Escape, Policy, Template

_DOLLAR = marks.mark("$")


class Filler:
    def __init__(self, policy: Policy, job: Job) -> None:
        self.policy = policy
        self.job = job  # in an action, as the earlier rules left it
        self.used_private = False  # whether the edit under way holds what the audit record must not

    @property
    def host(self) -> str:
        return self.policy.submit_host or self.job.submission.host.name

    def placeholder(self, name: str, given: Mapping[str, str] | None = None) -> str:
        """Raises NotSet, or Unsure."""
        if given and name in given:
            return given[name]
        if name in ("user", "group", "host"):
            return self.host if name == "host" else str(getattr(self.job.submission.submitter, name))
        from .placeholders import resolve  # many policies have no others

        value = resolve(name, self.job, self.policy, given)
        self.used_private |= value.is_private
        if marks.START in value and "$RANDOM_" in marks.with_references(value):  # a copy would be drawn anew
            return self.job.exact(value)
        return value

    def text(self, template: Template, **given: str) -> str:
        """Plain text, which may hold marks."""
        return fill(template, lambda name: self.placeholder(name, given), lambda value, _: as_text(value))

    def message(self, template: Template) -> tuple[str, str]:
        """For the user, and for the audit record."""
        from .placeholders import message

        return message(template, self.job, self.policy)

    def expression(self, template: Template) -> str:
        is_alone = stands_alone(template)
        return unguarded(self._filled(template, lambda value, before: in_expression(value, before, is_alone)))

    def command_text(self, template: Template) -> str:
        """Part of a command's value."""
        return self._with_macros(template, lambda value, _: inert(as_text(value)))[0]

    def setting(self, key: str, kind: str, template: Template) -> tuple[str, str]:
        """The value for `set` or `default`, and the same before the admin's macros are expanded."""
        if kind == "text":  # a command's, in which nothing is expanded
            return template[0], template[0]
        if kind == "command":
            return self._of_command(key, template)
        has_a_type = stands_alone(template) and getattr(self.placeholder(template[1]), "expression", None)
        if kind == "expression" or has_a_type:
            value = self.expression(template)
        else:
            value = quote_guarded(self._filled(template, lambda value, _: guarded(as_text(value))))
        return value, value

    def _filled(self, template: Template, escape: Escape) -> str:
        return fill(template, self.placeholder, escape)

    def _of_command(self, key: str, template: Template) -> tuple[str, str]:
        is_alone, command = stands_alone(template), self.job.command(key)
        if command and command.is_list and len(template) > 1:
            from .separators import check_items  # few policies build a list from placeholders

            check_items(key, [template], self.placeholder)
        wraps_arguments = key == "arguments" and not is_alone and "job.arguments" in template[1::2]
        if wraps_arguments and not self.job.has(key):  # the wrapper must get its own all the same
            template = _without(template, "job.arguments")
        if key == "arguments" and not template[0].startswith('"'):
            values = "".join(map(self.placeholder, template[1::2]))
            if any(char in values for char in " \t'\""):  # the old syntax cannot hold these
                template = [piece if at % 2 else in_new_syntax(piece) for at, piece in enumerate(template)]
                template[0], template[-1] = '"' + template[0], template[-1] + '"'

        def escape(value: str, before: str) -> str:
            if key in ("arguments", "environment"):
                return _in_words(value, before, key)
            if not command or command.is_text:
                return inert(as_text(value))
            if command.kind == EXPRESSION:
                return (
                    value if value.isascii() and value.isdigit() else in_expression(value, before, is_alone)
                )
            return inert(in_unit(value, command.unit) if is_alone else _as_number(value))

        return self._with_macros(template, escape)

    def _with_macros(self, template: Template, escape: Escape) -> tuple[str, str]:
        """A command's text may use $(macros). Those are expanded, and none that a placeholder brings in."""
        text = unguarded(self._filled(template, escape))
        if "$" not in "".join(template[::2]):
            return text.strip(), text.strip()
        shielded = self._filled(template, lambda *found: escape(*found).replace("$", _DOLLAR))
        pieces = [self.job.expansion.outline(piece) for piece in shielded.split("\0\0")]
        return unguarded("\0\0".join(pieces).replace(_DOLLAR, "$")).strip(), text


def _without(template: Template, placeholder: str) -> Template:
    result = template[:1]
    for name, following in zip(template[1::2], template[2::2]):
        result[-1:] = [result[-1] + following] if name == placeholder else [result[-1], name, following]
    return result


def _as_number(value: str) -> str:
    """In a command such as `request_memory = 2 * ...`, which is an expression if it is not just a size."""
    expression: str | None = getattr(value, "expression", None)
    if getattr(value, "is_open", False):  # or a unit after it would become part of a name
        return f"({expression})"
    return as_operand(expression) if expression and not expression.startswith("{") else value


def _in_words(value: str, before: str, key: str) -> str:
    """A value is part of one word, except that a job's own arguments stay the words that they are."""
    if not before.startswith('"'):
        if ";" in value and key == "environment":
            raise Unsure(reasons.SEMICOLON)
        return inert(as_text(value))
    in_quotes = before.count("'") % 2 == 1
    words: str | None = getattr(value, "words", None)
    return inert(list_word(as_text(value), in_quotes)) if words is None or in_quotes else words
