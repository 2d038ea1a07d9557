"""Which changes could reach other jobs, or be undone by the job itself.

The real binary starts each job's ad from an earlier one, an empty command often leaves the old
attribute in place, and one command can set several. Most changes are safe all the same. For the
rest, isolation.py asks the real binary.
"""

from __future__ import annotations

from ..base.errors import Unsure
from ..language.commands import EXPRESSION, KIB, MIB, is_attribute, is_htcondors_own
from ..language.macros import find_reference, without_references
from ..submission import accounting

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ..decide.plan import JobEdits
    from ..submission.job import Job

    Jobs = dict[JobEdits, Job]


def at_risk(jobs: Jobs) -> set[str]:
    """The keys, in lower case."""
    keys = {name for edits, job in jobs.items() for name in edits.changes if outranking(job, edits, name)}
    for name in {name for edits in jobs for name in edits.changes} if len(jobs) > 1 else ():
        texts = {edits.changes[name].text if name in edits.changes else None for edits in jobs}
        if len(texts) > 1 and not _is_safe(name, jobs):
            keys.add(name)
    return keys


def outranking(job: Job, edits: JobEdits, name: str) -> list[str]:
    """The job's own attributes that would beat our change to the command `name`."""
    command = None if is_attribute(name) else job.command(name)
    if not command or edits.changes[name].unless or name == "requirements":
        return []
    known = job.ignoring_unknowns()
    return [it.lower() for it in command.attributes if it.lower() not in edits.changes and known.spelling(it)]


def _is_safe(name: str, jobs: Jobs) -> bool:
    """Whether every job can be given its own value for a key that differs from job to job."""
    first = next(iter(jobs.values()))
    command, late = first.command(name), first.submission.may_materialize_late
    if name.startswith("shim.") or name in map(str.lower, accounting.ATTRIBUTES):
        return True
    if is_attribute(name):
        config = first.submission.host.config
        added = f"{config.get('SUBMIT_ATTRS', '')} {config.get('SUBMIT_EXPRS', '')}".lower()
        is_custom = not (command or is_htcondors_own(name) or name[3:] in added or "$" in added)
        return is_custom or name.startswith("my.remote_acc")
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
    return all(name in edits.changes or _is_never_empty(job, name) for edits, job in jobs.items())


def _is_never_empty(job: Job, key: str) -> bool:
    """In any row of the job's statement."""
    try:
        text = job.simplify(job.text(key)).strip()
        reference = find_reference(text)
        if without_references(text) or not reference:
            return bool(text)
        variables = job.statement.queue.variables
        column = variables.index(reference[3].lower())
        return not reference[2] and all(row[column] for row in job.statement.rows())
    except (Unsure, ValueError):
        return False
