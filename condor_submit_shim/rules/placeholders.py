"""What a placeholder stands for, beyond {user}, {group} and {host}."""

from __future__ import annotations

from ..base.errors import NotSet, Unsure
from ..language.escaping import LIVE
from ..policy.placeholders import alternatives, split
from ..policy.tables import SHOWN_KEYS
from ..submission.values import Datum, value_of
from .edits import is_private

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping

    from ..policy.model import Policy, Template
    from ..submission.job import Job

_SHOWN_CHARS = 200


def resolve(placeholder: str, job: Job, policy: Policy, given: Mapping[str, str] | None = None) -> Datum:
    """`given` overrides plain names. Raises NotSet, or Unsure."""
    for text in alternatives(placeholder):
        name, key, index = split(text)
        try:
            found = (
                _entry(name, resolve(key, job, policy, given), policy)
                if key
                else _named(name, job, policy, given)
            )
        except NotSet:
            continue
        if found is not None and index is not None:
            is_secret, items = found.is_private, [found] if found.items is None else found.items
            if found := items[index] if index < len(items) else None:
                found.is_private = is_secret
        if found is not None:
            return found
    raise NotSet(f"{{{placeholder.replace('job.MY.', 'job.+')}}} has no value")


def message(template: Template, job: Job, policy: Policy) -> tuple[str, str]:
    """For the user, and for the audit record."""
    shown = recorded = template[0]
    for placeholder, following in zip(template[1::2], template[2::2]):
        try:
            value = resolve(placeholder, job, policy)
        except NotSet:
            value = Datum("(not set)")
        except Unsure:
            value = Datum("(not known)")  # the message must be given all the same
        text = for_people(value, policy.table(placeholder).size if placeholder in policy.tables else 0)
        shown += text + following
        recorded += ("(not recorded)" if value.is_private else text) + following
    return shown, recorded


def for_people(value: Datum, size: int = 0) -> str:
    items = [value] if value.items is None else value.items
    texts = [" ".join(item.replace(LIVE, "$(").splitlines()) for item in items[:SHOWN_KEYS]]
    text = ", ".join(it if len(it) <= _SHOWN_CHARS else it[:_SHOWN_CHARS] + "..." for it in texts)
    more = max(size, len(items)) - len(texts)
    return f"{text} and {more} more" if more else text or "(none)"


def _named(name: str, job: Job, policy: Policy, given: Mapping[str, str] | None) -> Datum | None:
    submission = job.submission
    kind, dot, rest = name.partition(".")
    if given and name in given:
        return Datum(given[name])
    if dot:
        text = submission.environ.get(rest)
        value = value_of(job, rest) if kind == "job" else Datum(text) if text else None
        if value is not None:
            value.is_private = kind == "env" or is_private(rest)
        return value
    if name == "jobs":
        return Datum.of(submission.job_count())
    if name == "host":
        return Datum(policy.submit_host or submission.host.name)
    if name in ("user", "group", "groups"):
        return Datum.of(getattr(submission.submitter, name))
    return Datum.of(policy.table(name).first_keys)


def _entry(table: str, key: Datum, policy: Policy) -> Datum | None:
    if LIVE in key:
        raise Unsure(f"which entry of {table} a job's number leads to")
    value = policy.table(table).get(key)
    if value is None:
        return None
    entry = Datum.of(value)
    entry.is_private = key.is_private
    return entry
