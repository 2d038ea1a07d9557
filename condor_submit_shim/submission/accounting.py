"""The accounting that a job asks for, in whichever of its many spellings."""

from __future__ import annotations

from ..base.errors import Unsure
from ..classad.quoting import unquote
from ..language.lines import SPACE
from .job import is_true

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .job import Job

GROUP, USER, SUBMITTER = ATTRIBUTES = ("MY.AcctGroup", "MY.AcctGroupUser", "MY.AccountingGroup")
HALVES = ("accounting_group", "accounting_group_user")  # the commands that make an AccountingGroup
COMMANDS = (
    "accounting_group",
    "accountinggroup",
    "accounting_group_user",
    "acctgroupuser",
    "nice_user",
    "niceuser",
)


def valid_name(name: str) -> str:
    """HTCondor rejects white space in a group or a user."""
    return "".join("_" if char in SPACE else char for char in name)


def requested(job: Job, login: str) -> tuple[str, str]:
    """The group and the user, as submit language. Either is empty if it was not asked for."""
    group = _attribute(job, GROUP) or _command(job, "accounting_group")
    user = _attribute(job, USER) or _command(job, "accounting_group_user")
    whole = _attribute(job, SUBMITTER)  # this is what the pool charges, so it has the last word
    if not whole:
        return group, user
    if group and whole.startswith(group + "."):
        return group, whole[len(group) + 1 :]
    for name in (user, login):
        if name and whole.endswith("." + name):
            return whole[: -len(name) - 1], name
    before, dot, after = whole.rpartition(".")
    return (before, after) if dot else (whole, user)


def is_nice(job: Job) -> bool:
    return is_true(job, "nice_user")


def nice_group(job: Job) -> str:
    return job.submission.host.config.get("NICE_USER_ACCOUNTING_GROUP_NAME", "nice-user")


def from_commands(job: Job, login: str) -> dict[str, str]:
    """The three attributes' text as the real binary derives it from the job's commands alone."""
    group = _command(job, "accounting_group")
    if not group and is_nice(job):
        group = nice_group(job)
    user = _command(job, "accounting_group_user") or (login if group else "")
    return {GROUP: group, USER: user, SUBMITTER: f"{group}.{user}" if group else user}


def _command(job: Job, key: str) -> str:
    return job.simplify(job.text(key), rows=True)


def _attribute(job: Job, key: str) -> str:
    expression = _command(job, key).strip()
    if expression.lower() in ("", "undefined"):
        return ""
    text = unquote(expression)
    if text is None:
        raise Unsure(f"the value of +{key[3:]}, which is not a plain string")
    return text
