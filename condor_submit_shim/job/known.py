"""A job's values as tests and placeholders see them: an expression is evaluated, if it has a value yet."""

from __future__ import annotations

from ..base import reasons
from ..base.errors import Unsure
from ..classad.quoting import unquote
from ..language.commands import is_attribute, shown
from . import accounting, marks

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .job import Job
    from .values import Value


def known_value(job: Job, key: str) -> Value | None:
    """None if the job does not give one. Raises Unsure."""
    from .values import Value, value_of  # a policy that only tags jobs has no use for types

    command = job.command(key)
    if command and command.name in accounting.HALVES:
        text = _accounting(job, key, command.name)
        return Value(text) if text else None
    value = value_of(job, key)
    if value is None and not command and is_attribute(key):
        from .from_schedd import mind_the_schedd

        mind_the_schedd(job, key[3:].lower())
    if value is None or (command and "formula" in command.columns):
        return value
    known = _evaluated(job, value)
    known.key, known.unit = shown(key), command.unit if command else 0
    if value.retries:
        known.retries = [_evaluated(job, retry) for retry in value.retries]
    if command and known is not value and (word := command.decoded(known)) is not known:
        return Value(word)
    return known


def requested(job: Job) -> tuple[str, str]:
    """The accounting group and user. Either is empty if it was not asked for."""
    group = _string(job, accounting.GROUP) or job.text("accounting_group")
    user = _string(job, accounting.USER) or job.text("accounting_group_user")
    whole = _string(job, accounting.SUBMITTER)  # this is what the pool charges, so it has the last word
    if not whole and (job.gives(accounting.GROUP) or job.gives(accounting.USER)):
        whole = accounting.from_commands(job)[accounting.SUBMITTER]  # which those two do not change
    if not whole:
        return group, user
    if whole == user and not whole.startswith(group + "."):
        return "", user
    if group and whole.startswith(group + "."):
        return group, whole[len(group) + 1 :]
    for name in (user, job.submission.submitter.user):
        if name and whole.endswith("." + name):
            return whole[: -len(name) - 1], name
    before, dot, after = whole.rpartition(".")
    return (before, after) if dot else (whole, user)


def _accounting(job: Job, key: str, command: str) -> str:
    """+AccountingGroup is the group and the user in one. Every other spelling is one of the two."""
    group, user = requested(job)
    if command == "accounting_group_user":
        return user
    if group and key.lower() == accounting.SUBMITTER.lower():
        return _string(job, key) or f"{group}.{user or job.submission.submitter.user}"
    if group == accounting.nice_group(job) and job.is_true("nice_user"):
        return ""  # which is no request for a group, even once an `accounting` rule has spelled it out
    return group


def _string(job: Job, attribute: str) -> str:
    if not job.gives(attribute):
        return ""
    if (string := unquote(job.text(attribute))) is not None:
        return string
    from .evaluation import evaluated
    from .values import Value

    value = Value(job.exact(job.text(attribute)))
    value.expression = str(value)
    if (value := evaluated(job, value)).expression:
        raise Unsure(reasons.NOT_A_STRING, key=shown(attribute))
    return value


def _evaluated(job: Job, value: Value) -> Value:
    expression = value.expression
    if not expression or marks.with_zeros(expression).isdigit() or expression.lower() in ("true", "false"):
        return value
    from .evaluation import evaluated  # few values are expressions

    return evaluated(job, value)
