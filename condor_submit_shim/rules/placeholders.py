"""What a placeholder stands for, beyond {user}, {group} and {host}."""

from __future__ import annotations

from ..base import reasons
from ..base.errors import NotSet, Unsure
from ..job import marks
from ..job.known import known_value
from ..job.privacy import has_read_a_secret
from ..job.values import Value
from ..language.commands import is_private
from ..policy.placeholders import alternatives, as_written, evaluated_by, split
from ..policy.tables import SHOWN_KEYS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping

    from ..job.job import Job
    from ..policy.model import Policy, Template

_SHOWN_CHARS = 200


def resolve(placeholder: str, job: Job, policy: Policy, given: Mapping[str, str] | None = None) -> Value:
    """`given` overrides plain names. Raises NotSet, or Unsure."""
    if expression := evaluated_by(placeholder):
        from .evaluating import value_of_eval  # few policies have one

        return value_of_eval(placeholder, expression, job, lambda name: resolve(name, job, policy, given))
    no_entry = None
    for text in alternatives(placeholder):
        name, key, index = split(text)
        try:
            wanted = resolve(key, job, policy, given) if key else None
        except NotSet as missing:
            no_entry = no_entry or missing.no_entry
            continue
        if wanted is None:
            found = _named(name, job, policy, given)
        elif (found := _first_entry(name, wanted.each if key == "groups" else [wanted], job, policy)) is None:
            entry = "that key" if wanted.is_private else for_people(wanted)
            lack = Unsure(reasons.NO_ENTRY, placeholder=as_written(text), table=name, key=entry)
            no_entry = no_entry or lack
        if found is not None and index is not None:
            is_secret, items = found.is_private, found.each
            if found := items[index] if index < len(items) else None:
                found.is_private = is_secret
        if found is not None:
            return found
    raise NotSet(as_written(placeholder), no_entry)


def message(template: Template, job: Job, policy: Policy) -> tuple[str, str]:
    """For the user, and for the audit record."""
    shown = recorded = template[0]
    for placeholder, following in zip(template[1::2], template[2::2]):
        try:
            value = resolve(placeholder, job, policy)
        except NotSet:
            value = Value("(not set)")
        except Unsure:
            value = Value("(not known)")  # the message must be given all the same
        text = for_people(value, policy.table(placeholder).size if placeholder in policy.tables else 0)
        shown += text + following
        recorded += ("(not recorded)" if value.is_private else text) + following
    return shown, recorded


def for_people(value: Value, size: int = 0) -> str:
    lines = [
        " ".join(marks.with_references(item.arithmetic or item).splitlines())
        for item in value.each[:SHOWN_KEYS]
    ]
    text = ", ".join(line if len(line) <= _SHOWN_CHARS else line[:_SHOWN_CHARS] + "..." for line in lines)
    if value.retries and value.retries[-1] != value:
        return f"{text} (and {for_people(value.retries[-1])} on a retry)"
    more = max(size, len(value.each)) - len(lines)
    return f"{text} and {more} more" if more else text or "(none)"


def _named(name: str, job: Job, policy: Policy, given: Mapping[str, str] | None) -> Value | None:
    submission = job.submission
    kind, dot, rest = name.partition(".")
    if given and name in given:
        return Value(given[name])
    if dot and kind == "job":
        return _of_job(job, rest)
    if dot:
        value = Value(submission.environ.get(rest, ""))
        value.is_private = True
        return value or None
    if name == "jobs":
        return Value.of(submission.job_count())
    if name == "host":
        return Value(policy.submit_host or submission.host.name)
    if name in ("user", "group", "groups"):
        return Value.of(getattr(submission.submitter, name))
    return Value.of(policy.table(name).first_keys)


def _of_job(job: Job, key: str) -> Value | None:
    """A value that is built from a private one, or from the environment, is private."""
    value, reads = job.expansion.recording(lambda: known_value(job, key))
    if value is not None:
        value.is_private = is_private(key) or has_read_a_secret(job, reads)
    return value


def _first_entry(table: str, keys: list[Value], job: Job, policy: Policy) -> Value | None:
    entries = (_entry(table, key, job, policy) for key in keys)
    return next((entry for entry in entries if entry is not None), None)


def _entry(table: str, key: Value, job: Job, policy: Policy) -> Value | None:
    if key.is_a_bare_word:
        return None
    if key.is_open or "$$(" in key:
        raise Unsure(reasons.NO_VALUE_YET, key=key.key)
    entries = policy.table(table, job.submission)
    if marks.START in key:  # in a list, since None would say that the answers differ
        (value,) = job.expansion.for_any_cluster(lambda: [entries.get(job.exact(key))])
    else:
        value = entries.get(key)
    if value is None:
        return None
    entry = Value.of(value)
    entry.is_private = key.is_private
    return entry
