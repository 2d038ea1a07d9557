"""Placeholders and templates, as ClassAd expressions over a job's ad."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from ...base.errors import NotExportable, NotSet
from ...classad.tree import (
    FALSE,
    STRING,
    TRUE,
    Expr,
    all_of,
    any_of,
    constant,
    fn,
    holds,
    joined,
    modern_string,
    name,
    parsed,
    sequence,
    word,
)
from ...job.expansion import JobId
from ...job.job import Job
from ...job.values import Value
from ...language.commands import command_for, is_attribute, shown
from ...policy.model import fill
from ...policy.placeholders import alternatives, as_written, evaluated_by, split
from ...rules import placeholders
from ...rules.separators import separators_of, users_parts
from ...submission.submission import Submission
from ...submission.submitter import Submitter
from .attributes import attribute_of, cannot_tell_the_text
from .edits import Draft, inserted_source, inserted_string
from .job_values import job_value
from .maps import as_constant, is_a_word
from .strings import ODD_ESCAPE, decimal, in_modern_string, inert, is_absent, line_of, text_of

if TYPE_CHECKING:
    from ...policy.model import Template
    from ...policy.tables import Table

    View = Callable[[Value], Value]

# A last backslash would escape the quote after it, and the schedd would expand $$(...).
_BREAKS_A_STRING = r"\\\z|[\n\r]|[$][$][(]"


# Views: what is made of a placeholder's value. For a table, that is worked out at the export.


def as_it_is(value: Value) -> Value:
    return value


def as_text(value: Value) -> Value:
    return Value(value)


def for_people(value: Value) -> Value:
    return Value(placeholders.for_people(value))


def as_members(value: Value) -> Value:
    return Value("|".join(value.each))


def as_source(value: Value) -> Value:
    return Value(as_constant(value).printed(modern_string, context=8))


@dataclass
class Filling:
    is_set: Expr
    value: Expr  # where it is set
    lacks_entry: Expr = FALSE  # whether a table lacks the key that it was asked for, or an `eval` fails
    is_open: Expr = FALSE  # whether it has no text yet, in which case no alternative may stand in


class Placeholders:
    def __init__(self, draft: Draft) -> None:
        self._draft = draft

    def filling(self, placeholder: str, view: View = as_text) -> Filling:
        if expression := evaluated_by(placeholder):
            return self._of_eval(expression, view)
        texts = alternatives(placeholder)
        options = [self._one(text, view, following) for text, following in zip(texts, [*texts[1:], ""])]
        is_set, value = options[-1].is_set, options[-1].value
        for option in reversed(options[:-1]):
            is_set = option.is_set | (is_set & ~option.is_open)
            value = option.is_set.then(option.value, value)
        return Filling(is_set, value, any_of(option.lacks_entry for option in options))

    def are_set(self, *templates: Template, view: View = as_text) -> Expr:
        return all_of(self.filling(placeholder, view).is_set for placeholder in _placeholders_in(templates))

    def can_store(self, template: Template) -> Expr:
        """The same for an expression, where a placeholder that is outside strings needs no text."""
        before = ["".join(template[:at:2]).replace('\\"', "") for at in range(1, len(template), 2)]
        views = [as_text if text.count('"') % 2 else as_it_is for text in before]
        return all_of(self.filling(item, view).is_set for item, view in zip(template[1::2], views))

    def lack_an_entry(self, template: Template) -> Expr:
        fillings = (self.filling(placeholder, as_it_is) for placeholder in template[1::2])
        return any_of(~filling.is_set & filling.lacks_entry for filling in fillings)

    def have_no_value_yet(self, *templates: Template) -> Expr:
        """Whether one stands for an expression that only the pool can evaluate, and so has no text."""
        keys = (
            key for item in _placeholders_in(templates) for key in re.findall(r"(?:^|\|)job\.([^|\[]+)", item)
        )
        values = [job_value(key, self._draft.host) for key in keys]
        return any_of(value.is_given & fn.isUndefined(value.value) for value in values if value.attribute)

    def cut_an_item(self, key: str, templates: list[Template]) -> Expr:
        """Whether a user's text would bring a separator into an item of this list."""
        separator = f"[{separators_of(key)}]".replace("\t", r"\t")
        texts = (self.filling(placeholder).value for placeholder in users_parts(key, templates))
        return any_of(holds(fn.regexp(separator, text)) for text in texts)

    def reads(self, *templates: Template) -> set[str]:
        """The attributes that their placeholders depend on."""
        fillings = [self.filling(placeholder, as_it_is) for placeholder in _placeholders_in(templates)]
        return {attribute for filling in fillings for attribute in filling.value.reads} - {"owner"}

    def string(self, template: Template) -> Expr:
        """Its text, where all its placeholders are set."""
        return joined(*(self.filling(piece).value if at % 2 else piece for at, piece in enumerate(template)))

    def stored_string(self, template: Template) -> Expr:
        """The same, for an attribute. What the job's own values bring in stays text."""
        pieces = [
            self.filling(piece).value if at % 2 else constant(piece) for at, piece in enumerate(template)
        ]
        return joined(*(inert(piece) if piece.reads - {"owner"} else piece for piece in pieces))

    def message(self, template: Template, surely_set: set[str]) -> Expr:
        def piece(placeholder: str) -> Expr:
            try:
                filling = self.filling(placeholder, for_people)
            except NotExportable:
                return constant("(not known)")
            if placeholder in surely_set:
                return filling.value
            return filling.is_set.then(filling.value, "(not set)")

        return joined(
            *(piece(part) if at % 2 else re.sub(r"\s*\n\s*", " ", part) for at, part in enumerate(template))
        )

    def evaluated(self, template: Template) -> Expr:
        """An expression of the admin's, for the transform to evaluate on the spot."""
        return self._expression(
            template,
            lambda placeholder: sequence("(", self.filling(placeholder, as_it_is).value, ")"),
            lambda text: text,
        )

    def stored(self, template: Template) -> tuple[Expr, Expr]:
        """The same for SET, and whether this job has a value that SET cannot hold."""
        obstacles = []

        def string(text: Expr) -> Expr:
            if text.kind != STRING and text.reads == {"owner"} and all(map(_is_plain, text.walk())):
                return _with_login(text)
            obstacles.append(holds(fn.regexp(_BREAKS_A_STRING, text)) if text.reads - {"owner"} else FALSE)
            return inserted_string(text)

        def operand(placeholder: str) -> Expr:
            source = self.filling(placeholder, as_source).value
            obstacles.append(holds(fn.regexp(f"{ODD_ESCAPE}|[$][$][(]", source)))
            return inserted_source(source)

        return self._expression(template, operand, string), any_of(obstacles)

    def for_user(self, template: Template, user: Submitter, **given: str) -> str:
        """The text of a template that needs nothing of the job; empty if a placeholder has no value."""
        try:
            return fill(template, lambda placeholder: self._resolve(placeholder, user, given))
        except NotSet:
            return ""

    def sample(self, description: str, user: Submitter | None = None) -> Job:
        """A job on which the shim's own code can be tried."""
        submitter = user or Submitter("nobody", ["nobody"])
        submission = Submission.of_text(f"{description}\nqueue\n", submitter, self._draft.host)
        submission.read()
        return Job(submission, JobId(0))

    def _expression(
        self, template: Template, operand: Callable[[str], Expr], string: Callable[[Expr], Expr]
    ) -> Expr:
        pending = iter(template[1::2])

        def gap(pieces: list[str] | None) -> Expr:
            if pieces is None:
                return operand(next(pending))
            inner = [part for piece in pieces[1:] for part in (next(pending), piece)]
            return string(self.string([pieces[0], *inner]))

        return parsed("\0".join(template[::2]), gap)

    def _resolve(self, placeholder: str, user: Submitter, given: dict[str, str] | None = None) -> Value:
        if not is_per_user(placeholder):
            raise NotExportable(f"{as_written(placeholder)} cannot be worked out for each account")
        return placeholders.resolve(placeholder, self.sample("", user), self._draft.policy, given)

    def _one(self, text: str, view: View, following: str) -> Filling:
        table, key, index = split(text)
        policy, users = self._draft.policy, self._draft.users
        if table.startswith("env.") or table == "jobs":
            raise NotExportable(f"a schedd does not see {{{table}}}")
        if table.startswith("job."):
            if index is not None:
                raise NotExportable(f"a schedd cannot pick an item of {shown(table[4:])}")
            return self._of_job(table[4:], view, following)
        if table == "user" and not index:
            return Filling(TRUE, joined('"', name("Owner"), '"') if view is as_source else name("Owner"))
        if key and not (needs_groups(key) and is_per_user(key)):
            look_up = self._of_patterns if policy.table(table).patterns else self._of_table
            return look_up(policy.table(table), index, key, view)
        if not needs_groups(text):
            value = self._resolve(text, Submitter("nobody"))
            if view is for_people and table != "host":
                return Filling(TRUE, constant(placeholders.for_people(value, policy.table(table).size)))
            return Filling(TRUE, as_constant(view(value)))

        def value_for(user: Submitter) -> Value | None:
            try:
                return view(self._resolve(text, user))
            except NotSet:
                return None

        found = users.per_user(text, view, value_for)
        if not key and not index:
            return Filling(users.is_known, found.value)
        return Filling(found.is_found, found.value, users.is_known & ~found.is_found if key else FALSE)

    def _of_eval(self, expression: Template, view: View) -> Filling:
        value, has_operands = sequence("(", self.evaluated(expression), ")"), self.can_store(expression)
        is_set = has_operands & ~fn.isUndefined(value) & ~fn.isError(value)
        text = fn.isReal(value).then(
            decimal(value), fn.isList(value).then(fn.join(",", value), fn.string(value))
        )
        if view is as_source:
            text = fn.isString(value).then(joined('"', in_modern_string(value), '"'), fn.string(value))
        failed = self.lack_an_entry(expression) | (has_operands & fn.isError(value))
        return Filling(is_set, value if view is as_it_is else text, failed)

    def _of_table(self, table: Table, index: int | None, key: str, view: View) -> Filling:
        users = self._draft.users
        entries = {word: _at(Value.of(value), index) for word, (_, value) in table.entries().items()}
        values = {word: view(value) for word, value in entries.items() if value is not None}
        needs_no_text = all(map(is_a_word, entries)) and "|" not in key
        wanted = self.filling(key, as_it_is if needs_no_text else as_text)
        found = users.per_key(table.name, (index, view), wanted.value, values)
        has_key = is_set = found.is_found
        if len(values) < len(entries):
            has_key = users.has_key(table.name, wanted.value, entries)
        if wanted.is_set.reads != {wanted.value.head.lower()}:  # else finding it says as much
            is_set &= wanted.is_set
        lacks_it = self.filling(key, as_it_is).is_set & ~has_key
        return Filling(is_set, found.value, wanted.lacks_entry | lacks_it)

    def _of_patterns(self, table: Table, index: int | None, key: str, view: View) -> Filling:
        def value_for(entry: object) -> Value | None:
            return None if (item := _at(Value.of(entry), index)) is None else view(item)

        wanted, users = self.filling(key), self._draft.users
        found = users.per_pattern(table, (index, view), wanted.value, value_for)
        if view is as_source and table.copies_groups:
            raise NotExportable(
                f"a schedd cannot put what a pattern of {table.name} has matched into an expression"
            )
        lacks_it = self.filling(key, as_it_is).is_set & ~users.is_in(table, wanted.value)
        return Filling(wanted.is_set & found.is_found, found.value, wanted.lacks_entry | lacks_it)

    def _of_job(self, key: str, view: View, following: str) -> Filling:
        command, attribute = command_for(key), attribute_of(key)
        is_size = bool(command and command.unit and not is_attribute(key))
        if view is for_people:
            return self._for_message(key, command.unit if command and is_size else 0)
        found = job_value(key, self._draft.host)
        if (is_size and view is as_text) or (found.may_be_default != FALSE and following != "user"):
            raise NotExportable(cannot_tell_the_text(key))
        if view is as_source:
            if not found.attribute:
                return Filling(found.is_given, joined('"', in_modern_string(found.text), '"'))
            source = text_of(attribute)
            other = fn.regexp(r"^[\w.]+$", source).then(source, joined("(", source, ")"))
            string = joined('"', in_modern_string(found.value), '"')
            return Filling(found.is_given, fn.isString(found.value).then(string, other))
        if view in (as_text, as_members) and found.attribute:
            is_known = ~fn.isUndefined(found.value)
            is_set = is_known & (found.is_given if found.has_default else TRUE)
            return Filling(is_set, found.text, is_open=found.is_given & ~is_known)
        return Filling(found.is_given, found.value if view is as_it_is else found.text)

    def _for_message(self, key: str, unit: int) -> Filling:
        attribute = attribute_of(key)
        try:
            found = job_value(key, self._draft.host, as_written=False)
        except NotExportable:
            if not attribute:
                raise
            return Filling(~is_absent(attribute), fn.string(name(attribute)))
        if unit:
            size = joined(found.value, "MB" if unit > 1024 else "KB")
            return Filling(found.is_given, fn.isInteger(found.value).then(size, line_of(attribute)))
        if found.attribute:
            text = found.value.same("").then("(none)", found.value)
            return Filling(found.is_given, fn.isString(found.value).then(text, line_of(attribute)))
        return Filling(found.is_given, found.text)


def mentioned_in(expression: Template) -> set[str]:
    """The attributes that it names itself, and not by a placeholder."""
    return parsed(" ".join(expression[::2])).reads


def needs_groups(*texts: str) -> bool:
    """Whether one of these placeholders depends on the owner's Unix groups."""
    return any(re.search(r"(^|[\[|\0])groups?\b(?![\w-])", text) for text in texts)


def is_per_user(*texts: str) -> bool:
    """Whether these placeholders depend on nothing but the owner."""
    return not any(re.search(r"(^|[\[|])(job\.|env\.|jobs\b)", text) or evaluated_by(text) for text in texts)


def _placeholders_in(templates: Iterable[Template]) -> list[str]:
    return [placeholder for template in templates for placeholder in template[1::2]]


def _is_plain(node: Expr) -> bool:
    return node.head in ("strcat", "Owner") or (
        node.kind == STRING and bool(re.fullmatch(r"[\w .@/:-]*", node.head))
    )


def _with_login(text: Expr) -> Expr:
    """A login holds nothing that would break a string, so it needs no macro of ours."""
    pieces = (piece.head if piece.kind == STRING else "$(MY.Owner)" for piece in text.operands or [text])
    return word('"' + "".join(pieces) + '"')


def _at(value: Value, index: int | None) -> Value | None:
    return value if index is None else value.each[index] if index < len(value.each) else None
