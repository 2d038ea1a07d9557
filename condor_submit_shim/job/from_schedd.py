"""The attributes that a job gets only from the schedd. In the shim they are unknown, and not absent."""

from __future__ import annotations

from ..base import reasons
from ..base.errors import Unsure
from ..language.command_table import FROM_THE_SCHEDD

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .job import Job

_FOR_EVERY_JOB = tuple(FROM_THE_SCHEDD.lower().split())
_PROXY = "x509userproxy"


def is_from_the_schedd(name: str) -> bool:
    """`name` is in lower case."""
    return name == "user" or (name.startswith((*_FOR_EVERY_JOB, _PROXY)) and name != _PROXY)


def mind_the_schedd(job: Job, name: str) -> None:
    """Raises Unsure if the schedd will give this job the attribute."""
    if not is_from_the_schedd(name):
        return
    if not name.startswith(_PROXY) or job.has(_PROXY) or job.is_true("use_x509userproxy"):
        raise Unsure(reasons.FROM_THE_SCHEDD, name=name)
