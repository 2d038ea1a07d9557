"""Which changes could reach other jobs, or be undone by the job itself.

The real binary starts each job's ad from an earlier one, an empty command often leaves the old
attribute in place, and one command can set several. Most changes are safe all the same. For the
rest, isolation.py asks the real binary.
"""

from __future__ import annotations

from ..base.errors import Unsure
from ..language.commands import EXPRESSION, KIB, MIB, command_for, is_attribute, is_htcondors_own
from ..language.macros import find_reference, without_references
from ..submission import accounting
from ..submission.job import Job, JobId
from .values import when_absent

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ..decide.plan import JobEdits, QueuePlan
    from ..submission.submission import Submission


def at_risk(queues: list[QueuePlan], submission: Submission) -> set[str]:
    """The keys, in lower case."""
    jobs = {edits: Job(submission, edits.job) for queue in queues for edits in queue.edits}
    keys = {
        name
        for edits, job in jobs.items()
        for name, change in edits.changes.items()
        if outranking(job, edits, name) or (not change.text and when_absent(name))
    }
    for name in {name for edits in jobs for name in edits.changes} if len(jobs) > 1 else ():
        texts = {edits.changes[name].text if name in edits.changes else None for edits in jobs}
        if len(texts) > 1 and not _is_safe(name, queues, submission):
            keys.add(name)
    return keys


def outranking(job: Job, edits: JobEdits, name: str) -> list[str]:
    """The job's own attributes that would beat our change to the command `name`."""
    command = None if is_attribute(name) else job.command(name)
    if not command or edits.changes[name].unless or name == "requirements":
        return []
    known = job.ignoring_unknowns()
    return [it.lower() for it in command.attributes if it.lower() not in edits.changes and known.spelling(it)]


def _is_safe(name: str, queues: list[QueuePlan], submission: Submission) -> bool:
    """Whether every job can be given its own value for a key that differs from job to job."""
    command, late = command_for(name, submission.extended), submission.may_materialize_late
    if name.startswith("shim."):
        return True
    if name in map(str.lower, accounting.ATTRIBUTES):
        # values.py derives them, from the user's own commands if those have no macros.
        unchanged = (edits for queue in queues for edits in queue.edits if name not in edits.changes)
        if any(key in edits.changes for edits in unchanged for key in accounting.COMMANDS):
            return False
        statements = submission.description.statements
        return not any(
            "$" in it.macros.values.get(key, "") for it in statements for key in accounting.COMMANDS
        )
    if is_attribute(name):
        config = submission.host.config
        added = f"{config.get('SUBMIT_ATTRS', '')} {config.get('SUBMIT_EXPRS', '')}".lower()
        is_custom = not (command or is_htcondors_own(name) or name[3:] in added or "$" in added)
        return is_custom or name.startswith(("my.remote_acc", "my.remote_submitshim"))
    if name == "requirements":
        return not late  # they are worked out anew for each job, except in a job factory
    if not command or not command.is_plain:
        return False
    # A job factory gives all jobs the first one's requirements, which many commands have a say in.
    if (
        late
        and command.kind not in (MIB, KIB)
        and (command.kind != EXPRESSION or name.startswith("request_"))
    ):
        return False
    texts = {
        (queue.statement, edits.changes[name].text if name in edits.changes else None)
        for queue in queues
        for edits in queue.edits
    }
    return all(_is_never_empty(Job(submission, JobId(statement)), name, text) for statement, text in texts)


def _is_never_empty(job: Job, key: str, changed: str | None) -> bool:
    """In any row of the job's statement."""
    try:
        own = f"$({key})" if job.is_variable(key) else job.text(key) if changed is None else ""
        text = job.simplify(own if changed is None else changed).strip()
        reference = find_reference(text)
        if without_references(text) or not reference:
            return bool(text)
        variables = job.statement.queue.variables
        column = variables.index(reference[3].lower())
        return not reference[2] and all(row[column] for row in job.statement.rows())
    except (Unsure, ValueError):
        return False
