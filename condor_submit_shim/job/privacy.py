"""What is built from a private value is private: it stays out of the audit record."""

from __future__ import annotations

from ..language.commands import is_private
from ..language.macros import ENVIRONMENT
from .job import CHANGE_TO

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .job import Job


def has_read_a_secret(job: Job, reads: set[str]) -> bool:
    """Whether one of these is a private macro, an environment variable, or a change built from either."""
    for name in reads:
        if name.startswith(CHANGE_TO):
            change = job.changes.get(name[1:])
            if change and (change.is_private or is_private(change.key)):
                return True
        elif name.startswith(ENVIRONMENT) or (name in job.statement.description.names and is_private(name)):
            return True
    return False


def without_secrets(text: str) -> str:
    """A URL may hold a login before its host, and a token in its query."""
    if "://" not in text:
        return text
    import re  # few texts quote a URL

    text = re.sub(r"(?<=://)[^/\s]+(?=@)", "(not recorded)", text)
    return re.sub(r"(://(?:\(not recorded\))?[^\s?\"]*\?)[^\s,\"]+", r"\1(not recorded)", text)
