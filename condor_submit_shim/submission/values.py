"""A job's values as rules test and use them: with their type, and a list's items apart."""

from __future__ import annotations

from ..base.errors import Unsure
from ..classad.expression import number, tokenize
from ..classad.quoting import quote, unquote
from ..language.commands import OTHER, QUOTED, STRING, TEXT, is_attribute
from ..language.escaping import in_new_syntax
from ..language.lines import SPACE, list_items
from . import accounting

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from .job import Job

# Commands that take a list. In the first, only commas separate.
FILE_LISTS = (
    *("transfer_input_files", "transfer_output_files", "transfer_checkpoint_files", "public_input_files"),
    *("encrypt_input_files", "encrypt_output_files", "dont_encrypt_input_files", "dont_encrypt_output_files"),
    *("jar_files", "transfer_common_input"),
)
WORD_LISTS = (
    *("concurrency_limits", "use_oauth_services", "job_machine_attrs", "job_ad_information_attrs"),
    *("email_attributes", "container_service_names", "ulog_execute_attrs", "mount_under_scratch", "getenv"),
)


class Datum(str):
    """Text, which may stand for more. A counter in it is still a reference; see `Job.with_live_counters`."""

    expression: str | None = None  # as a ClassAd expression, if it is no string
    items: list[Datum] | None = None
    words: str | None = None  # of arguments: what stands between the quotes of the new syntax
    is_private = False  # it must stay out of the audit record

    @classmethod
    def of(cls, value: Any) -> Datum:
        """From plain data, such as a table's."""
        if isinstance(value, list):
            items = [cls.of(item) for item in value]
            datum = cls(",".join(items))
            datum.items, datum.expression = (
                items,
                "{" + ", ".join(it.expression or quote(it) for it in items) + "}",
            )
        elif isinstance(value, str):
            datum = cls(value)
        else:
            datum = cls(str(value).lower())
            datum.expression = str(datum)
        return datum


def value_of(job: Job, key: str) -> Datum | None:
    """None if the job does not give one. Raises Unsure."""
    command = job.command(key)
    if command and command.name == "accounting_group":
        return _accounting(job, key)
    name = command.name if command else key
    attribute = job.winning_attribute(key) if command else key if is_attribute(key) and job.has(key) else None
    text = job.value(key).strip(SPACE)
    if not text and not attribute:
        if name == "initialdir":
            return Datum(job.submission.directory)
        rivals = command.rivals if command and not name.endswith("_image") else []
        text = next(filter(None, map(job.value, rivals)), "")
        if not text:
            return None
    is_quoted = not attribute and len(text) > 1 and text[0] == text[-1] == '"'
    datum = Datum(
        text[1:-1] if is_quoted and (unquote(text) is not None or name[:3] in ("arg", "env")) else text
    )
    if attribute:
        datum.expression = None if unquote(job.expand(job.text(attribute))) is not None else text
    elif command and command.kind not in (STRING, QUOTED, TEXT) and not is_quoted:
        is_constant = number(text) is not None or text.lower() in ("true", "false")
        datum.expression = (
            (text if is_constant else None) if command.kind == OTHER else command.as_expression(text)
        )
    if name == "arguments":
        is_new = is_quoted or attribute == "MY.Arguments"
        datum.words = (
            in_new_syntax(datum) if not is_new else datum.replace('"', '""') if attribute else str(datum)
        )
    elif name in FILE_LISTS:
        datum.items = [Datum(item.strip(SPACE)) for item in datum.split(",") if item.strip(SPACE)]
    elif name in WORD_LISTS:
        datum.items = [Datum(item) for item in list_items(datum)]
    elif datum.expression and text.startswith("{"):
        datum.items = _constants(text)
    return datum


def _accounting(job: Job, key: str) -> Datum | None:
    """+AccountingGroup is the group and the user in one. The other spellings are the group alone."""
    login = job.submission.submitter.user
    group, user = accounting.requested(job, login)
    if group and key.lower() == accounting.SUBMITTER.lower():
        return Datum(job.value(key) if job.text(key) else job.expand(f"{group}.{user or login}"))
    if group == accounting.nice_group(job) and accounting.is_nice(job):
        return None  # which is no request for a group, even once an `accounting` rule has spelled it out
    return Datum(job.expand(group)) if group else None


def _constants(expression: str) -> list[Datum]:
    """The items of a ClassAd list."""
    tokens = [token for _, token in tokenize(expression)]
    values = [number(token) if token[0] != '"' else unquote(token) for token in tokens[1:-1:2]]
    if None in values or set(tokens[2:-1:2]) - {","} or tokens[-1] != "}":
        raise Unsure("the items of a list that holds more than strings and numbers")
    return [Datum.of(value) for value in values]
