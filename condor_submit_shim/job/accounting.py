"""The commands and attributes of accounting. known.py has what a job asks for with them."""

from __future__ import annotations

from ..language.lines import SPACE

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .job import Job

GROUP, USER, SUBMITTER = ATTRIBUTES = ("MY.AcctGroup", "MY.AcctGroupUser", "MY.AccountingGroup")
HALVES = ("accounting_group", "accounting_group_user")  # the commands that make an AccountingGroup
COMMANDS = (*HALVES, "nice_user")


def valid_name(name: str) -> str:
    """HTCondor rejects white space in a group or a user."""
    return "".join("_" if char in SPACE else char for char in name)


def nice_group(job: Job) -> str:
    return job.submission.host.config.get("NICE_USER_ACCOUNTING_GROUP_NAME", "nice-user")


def from_commands(job: Job) -> dict[str, str]:
    """The three attributes' text as the real binary derives it from the job's commands alone."""
    group = job.text("accounting_group")
    if not group and job.is_true("nice_user"):
        group = nice_group(job)
    user = job.text("accounting_group_user") or (job.submission.submitter.user if group else "")
    return {GROUP: group, USER: user, SUBMITTER: f"{group}.{user}" if group else user}
