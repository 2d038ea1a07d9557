"""A job's values with their type, as the job gives them. known.py goes on to evaluate expressions."""

from __future__ import annotations

from ..base import reasons
from ..base.errors import Unsure
from ..classad.expression import UNDEFINED, evaluate, number, tokens_of
from ..classad.quoting import quote, unquote
from ..language.commands import OTHER, is_attribute
from ..language.lines import SPACE, list_items
from ..language.words import in_new_syntax
from . import marks

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any

    from ..language.commands import Command
    from .job import Job

_RETRIES_IN_THE_REQUEST = (25, 2)  # as in `request_memory = 1GB, 4GB`


class Value(str):
    """Text, which may stand for more and hold marks. An absent value is None; an unknown one raises."""

    expression: str | None = None  # as a ClassAd expression, if it is no string
    is_open = False  # that expression has no value until the job is matched, or as it runs
    items: list[Value] | None = None  # of a list
    words: str | None = None  # of arguments: what stands between the quotes of the new syntax
    retries: Sequence[Value] = ()  # of a request: what the job asks for if that was not enough
    arithmetic = ""  # such as `2 * 1024`, if that is how the user wrote this number. A message shows it so
    unit = 0  # of a size: the bytes in one unit of its expression
    key = ""  # for a message about an open expression
    is_quoted = False  # the command has double quotes around it
    is_private = False  # it must stay out of the audit record

    @classmethod
    def of(cls, data: Any) -> Value:
        """From plain data, such as a table's."""
        if isinstance(data, list):
            items = [cls.of(item) for item in data]
            value = cls(",".join(items))
            value.items = items
            value.expression = "{" + ", ".join(item.expression or quote(item) for item in items) + "}"
        elif isinstance(data, str):
            value = cls(data)
        else:
            value = cls(str(data).lower())
            value.expression = str(value)
        return value

    @property
    def is_a_bare_word(self) -> bool:
        """As in `+Class = short`, which names an attribute that the job lacks. It is no string."""
        return self.is_open and self.isidentifier()

    @property
    def each(self) -> list[Value]:
        """A list's items, or else the value alone."""
        return [self] if self.items is None else self.items


def value_of(job: Job, key: str) -> Value | None:
    """Raises Unsure."""
    command = job.command(key)
    if attribute := job.winning_attribute(key):
        value = _of_attribute(job, attribute)
    elif command:
        if (given := _of_command(job, command)) is None:
            return Value(job.submission.directory) if command.name == "initialdir" else None
        value = given
    else:
        text = "" if is_attribute(key) else job.text(key)
        return _without_quotes(text, key) if text else None
    return _typed(job, command, value, attribute) if command else value


def _of_attribute(job: Job, attribute: str) -> Value:
    text = job.text(attribute)
    if (string := unquote(text)) is not None:
        return Value(string)
    value = Value(text if marks.with_zeros(text).isdigit() else job.exact(text))
    if (string := unquote(value)) is not None:
        return Value(string)
    value.expression = str(value)
    return value


def _of_command(job: Job, command: Command) -> Value | None:
    newer = [name for name in command.rivals if name.endswith("2")]  # such as arguments2, which wins
    text = next(filter(None, map(job.text, newer)), "") or job.command_text(command.name)
    if not text and not command.name.endswith("_image"):  # each kind of image has an attribute of its own
        text = next(filter(None, map(job.text, command.rivals)), "")
    if not text and command.unit:
        text = next((job.text(name) for name in command.listed("feeds") if job.uses(name)), "")
    if not text or (command.name.startswith("request_") and text.lower() == "undefined"):
        return None
    if command.is_text or (text[0] == '"' and unquote(text) is not None):
        return _without_quotes(text, command.name)
    if marks.with_zeros(text).isdigit():
        value = Value(text)
        value.expression = text
        return value
    first, *retries = _amounts(job, command, job.exact(text))
    value = _with_expression(command, first)
    value.retries = [_with_expression(command, amount) for amount in retries]
    return value


def _without_quotes(text: str, name: str) -> Value:
    is_quoted = len(text) > 1 and text[0] == text[-1] == '"'
    is_quoted = is_quoted and (name[:3] in ("arg", "env") or unquote(text) is not None)
    value = Value(text[1:-1] if is_quoted else text)
    value.is_quoted = is_quoted
    return value


def _with_expression(command: Command, text: str) -> Value:
    value = Value(text)
    if command.kind != OTHER or "formula" in command.columns:
        value.expression = command.as_expression(text) or (None if command.unit else text)
    else:
        is_a_word = text.isalnum() or command.is_list  # such as `always`, or a size
        if not is_a_word or number(text) is not None or text.lower() in ("true", "false"):
            value.expression = text
    return value


def _amounts(job: Job, command: Command, text: str) -> list[str]:
    if not command.lists_retries(text) or job.submission.host.is_before(*_RETRIES_IN_THE_REQUEST):
        return [text]
    return _parts_of(text)


def _parts_of(amounts: str) -> list[str]:
    from ..classad.logic import operands_of  # few requests have retries

    return operands_of(amounts, ",")


def _typed(job: Job, command: Command, value: Value, attribute: str | None) -> Value:
    """With what the table says of the command."""
    if not command.columns:
        return value
    if command.name == "getenv" and (truth := _all_or_none(value)):
        return Value.of(truth == "all")
    if "codes" in command.columns and (word := command.decoded(value)) is not value:
        return Value(word)
    if command.name == "arguments":
        if attribute == "MY.Arguments":
            value.words = value.replace('"', '""')
        else:
            value.words = str(value) if value.is_quoted else in_new_syntax(value)
    elif "files" in command.columns:
        value.items = [Value(item.strip(SPACE)) for item in value.split(",") if item.strip(SPACE)]
    elif command.name == "getenv":
        value.items = [Value(name) for name in _variables_in(value)]
    elif "words" in command.columns:
        value.items = [Value(item) for item in list_items(value)]
    elif command.unit and not value.retries and job.may_have(command.listed("feeds")):
        feed = next(filter(job.uses, command.listed("feeds")), "")  # HTCondor ignores the others
        amounts = _parts_of(job.exact(job.text(feed))) if feed else []
        value.retries = [_retry(command, feed, amount) for amount in amounts]
    return value


def _retry(command: Command, feed: str, text: str) -> Value:
    """`feed` is the command that gives it."""
    retry, request = _with_expression(command, text), command.attributes[0].removeprefix("MY.")
    if not retry.expression:
        return retry
    if feed.endswith("_increase"):  # without a maximum, there is one retry
        if retry.expression.isdigit():
            return _with_expression(command, f"{request} + {retry.expression}")
    elif request.lower() in retry.expression.lower():
        import re  # few retries are expressions

        # Each eviction evaluates it anew, on the last result. Naming their number keeps it open.
        retry.expression = re.sub(rf"(?i)\b(MY\.)?{request}\b", r"(NumVacates ?: \g<0>)", retry.expression)
    return retry


def _all_or_none(getenv: str) -> str:
    """Whether it copies the whole environment, or nothing. Any other word, `yes` too, names a variable."""
    if isinstance(truth := evaluate(getenv, lambda _: UNDEFINED), (int, float)):
        return "all" if truth else "none"
    names = _variables_in(getenv)
    wanted = [name for name in names if not name.startswith("!")]
    return "all" if "*" in wanted or "**" in wanted or (names and not wanted) else ""


def _variables_in(getenv: str) -> list[str]:
    return list_items(getenv.replace(";", ","))


def constants_in(expression: str) -> list[Value]:
    """The items of a ClassAd list."""
    tokens = tokens_of(expression)
    values = [number(token) if token[0] != '"' else unquote(token) for token in tokens[1:-1:2]]
    if None in values or set(tokens[2:-1:2]) - {","} or tokens[-1] != "}":
        raise Unsure(reasons.MIXED_LIST)
    return [Value.of(value) for value in values]
