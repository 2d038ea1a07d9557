"""What else has to change when a rule changes a command. `changes` are the job's changes so far."""

from __future__ import annotations

from ..base.errors import Unsure
from ..language.commands import shown
from ..language.escaping import list_word
from ..submission import accounting

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Container, Iterator

    from ..language.commands import Command
    from ..submission.job import Job


def accounting_after(command: Command, text: str, edited: Job, changes: Container[str]) -> dict[str, str]:
    """The attributes that must follow one of `accounting.HALVES`."""
    job, login = edited.ignoring_unknowns(), edited.submission.submitter.user
    if command.name == "accounting_group":
        *halves, whole = (key.lower() in changes for key in accounting.ATTRIBUTES)
        if not (whole and any(halves)):  # spelled out by an `accounting` rule; the job's own gives way
            return {}
        return {accounting.SUBMITTER: f"{text}.{accounting.requested(job, login)[1]}"}
    if not job.text(accounting.SUBMITTER):
        return {}
    if group := accounting.requested(job, login)[0]:
        return {accounting.GROUP: group, accounting.SUBMITTER: f"{group}.{text}"}
    return {accounting.SUBMITTER: text}


def making_way(command: Command, job: Job, changes: Container[str]) -> Iterator[tuple[str, str]]:
    """The keys and texts that take away the job's other commands for the same value."""
    known = job.ignoring_unknowns()
    if command.name == "container_image" and known.universe == "docker":
        raise Unsure("how to give a container_image to a job of the docker universe")
    for rival in command.rivals:
        if rival in changes or known.text(rival):
            yield rival, ""
    if command.name in ("executable", "arguments") and "shell" not in changes and known.uses_shell:
        yield "arguments", f'"-c {list_word(known.simplify(known.text("shell"), rows=True))}"'
        yield "shell", ""
        if command.name == "arguments":
            yield "executable", "/bin/sh"
            yield "transfer_executable", "false"


def may_have(job: Job, attribute: str) -> bool:
    """With one queue statement, an attribute that is set in vain reaches no other job."""
    is_single = len(job.submission.description.statements) == 1 and attribute != "MY.Requirements"
    return bool(job.ignoring_unknowns().spelling(attribute) or (is_single and job.macros.unread_part))


def doubt_about(command: Command, job: Job, changes: Container[str]) -> str | None:
    """The part that we cannot read may set an attribute that beats the command."""
    rivals = [it for it in command.attributes if it.lower() not in changes]
    if job.macros.unread_part and rivals:
        return f"whether {job.macros.unread_part} sets {shown(rivals[0])}, which would beat {command.name}"
    return None
