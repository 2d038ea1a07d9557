"""Which changes could reach other jobs, or be undone by the job itself.

The real binary starts each job's ad from an earlier one, an empty command often leaves the old
attribute in place, and one command can set several. Most changes are safe all the same. For the
rest, isolation.py asks the real binary.
"""

from __future__ import annotations

from ..base.errors import Unsure
from ..job import accounting, marks
from ..job.expansion import JobId
from ..job.job import Job
from ..language.commands import (
    EXPRESSION,
    command_for,
    command_named,
    is_attribute,
    is_htcondors_own,
    spellings,
)
from .texts import when_absent

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Hashable

    from ..decide.plan import Plan
    from ..job.changes import Change
    from ..language.commands import Command
    from ..submission.submission import Submission


def at_risk(plan: Plan, submission: Submission) -> set[str]:
    """The keys, in lower case."""
    keys = set()
    for name in plan.changes:
        changes = plan.changes_to(name)
        differs = len({change and change.value for change in changes}) > 1
        if (
            _may_be_beaten(name, plan, submission)
            or (when_absent(name) and any(change and not change.value for change in changes))
            or (differs and not _is_safe(name, changes, plan, submission))
        ):
            keys.add(name)
    return keys


def shape(text: str) -> Hashable:
    """All of a free text that can decide which attributes its command sets."""
    if len(text) < 10 and text.lower() in ("", "/dev/null", "0", "1", "undefined"):
        return text.lower()
    return text[0] == '"', "/" in text, "://" in text


def _may_be_beaten(name: str, plan: Plan, submission: Submission) -> bool:
    """Whether an attribute of the user's would beat our change to a command."""
    command = None if name == "requirements" else command_named(name, submission.extended)
    theirs = submission.description.names.intersection(map(str.lower, command.attributes if command else ()))
    return bool(theirs) and any(
        name in edits.changes and theirs - edits.changes.keys() for edits in plan.edits
    )


def _is_safe(name: str, changes: set[Change | None], plan: Plan, submission: Submission) -> bool:
    """Whether every job can be given its own value for a key that differs from job to job."""
    command, is_factory = command_for(name, submission.extended), submission.may_be_a_factory
    if name in map(str.lower, accounting.ATTRIBUTES):
        return None not in changes or _can_derive_accounting(name, plan, submission)
    if is_attribute(name):
        config = submission.host.config
        added = f"{config.get('SUBMIT_ATTRS', '')} {config.get('SUBMIT_EXPRS', '')}".lower()
        is_custom = not (command or is_htcondors_own(name) or name[3:] in added or "$" in added)
        return is_custom or name.startswith(("my.remote_acc", "my.remote_submitshim"))
    if name == "requirements":
        return not is_factory  # they are worked out anew for each job, except in a job factory
    if not command:
        return False
    if not command.is_plain:  # each job then sets the same attributes anew
        shapes = {change and shape(change.value) for change in changes}
        say = command.has_a_say_in
        return len(shapes) == 1 and say is not None and not (is_factory and "requirements" in say)
    # A job factory gives all jobs the first one's requirements, which many commands have a say in.
    if is_factory and not command.unit and (command.kind != EXPRESSION or name.startswith("request_")):
        return False
    if not all(_replaces_all(command, change.value) for change in changes if change):
        return False
    unchanged = (queue for queue in plan.queues if any(name not in edits.changes for edits in queue.edits))
    return all(_always_replaces_all(Job(submission, JobId(queue.statement)), command) for queue in unchanged)


def _can_derive_accounting(name: str, plan: Plan, submission: Submission) -> bool:
    """texts.py does, from the user's own commands, if those have no macros."""
    macros = [spelling for key in accounting.COMMANDS for spelling in spellings(key)]
    unchanged = [edits for edits in plan.edits if name not in edits.changes]
    if any(key in edits.changes for edits in unchanged for key in accounting.COMMANDS):
        return False
    return not any(
        "$" in statement.macros.values.get(macro, "") or macro in statement.queue.variables
        for statement in submission.description.statements
        for macro in macros
    )


def _replaces_all(command: Command, text: str) -> bool:
    """Whether a job with this text takes nothing from an earlier one, and leaves nothing to a later one."""
    is_none = not text or (command.name.startswith("request_") and text.lower() == "undefined")
    return not is_none and not command.lists_retries(text)


def _always_replaces_all(job: Job, command: Command) -> bool:
    """In any row of the job's statement."""
    try:
        if not job.gives(command.name):
            return False
        sample = marks.replaced(job.text(command.name, rows=False), lambda _: "0")  # as in `$(n)GB, 8GB`
        return _replaces_all(command, sample) and not job.statement.varying(job.expansion.reads)
    except Unsure:
        return False
