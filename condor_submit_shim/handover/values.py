"""The text that each job gets for each macro that we touch.

A macro that we set stays set for the jobs that follow, and cannot be removed. So once any job
has a change to it, every job gets a text: the change, or what comes to the same as no change.
Other macros may refer to it; those are pointed at a copy of the user's own text, `shim.was.*`.
"""

from __future__ import annotations

from ..base.errors import Unsure
from ..base.values import Value
from ..classad.quoting import quote
from ..language.macro_set import BUILT_IN
from ..language.macros import names_in
from ..submission import accounting
from .lines import Inexpressible

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ..decide.plan import JobEdits
    from ..language.description import Statement
    from ..submission.job import Job
    from ..submission.submission import Submission

    Block = dict[str, "Assignment"]  # all that a job or a statement needs set, by key

_WAS = "shim.was."


class Assignment(Value):
    """The right-hand side of one line of ours."""

    __slots__ = ("added", "is_change", "text", "unless")

    def __init__(self, text: str | None, unless: tuple[str, ...] = (), is_change: bool = True) -> None:
        self.text = text  # None if it is the user's own, and cannot be known
        self.unless = unless  # the line is skipped if one of these macros is defined
        self.is_change = is_change  # or else it only undoes what another job was given
        self.added = ""  # as in a Change


class Values:
    def __init__(self, jobs: dict[JobEdits, Job], submission: Submission) -> None:
        self.jobs = jobs
        self.keys = {name: change.key for edits in jobs for name, change in edits.changes.items()}
        self.unknown = {
            name for name in self.keys if any(users_text(job, name) is None for job in jobs.values())
        }
        self._copies = {
            name for name in self.keys if name not in self.unknown and not name.startswith("shim.")
        }
        self._statements = len(submission.description.statements)
        macros = submission.description.references()
        referring = {name for name, text in macros if self._redirected(text) != text}
        self.pinned = sorted(referring.difference(self.keys))
        texts = [text for name, text in macros if name in referring]
        texts += [change.text for edits in jobs for change in edits.changes.values()]
        self._copied = {text[begin:end].lower() for text in set(texts) for begin, end in names_in(text)}
        self._still_used = {
            (name, job.text(name))
            for edits, job in self.jobs.items()
            for name in self._copies - edits.changes.keys()
        }
        self._check_references(macros)

    def of_job(self, edits: JobEdits) -> Block:
        job = self.jobs[edits]
        block: Block = {}
        for name, key in self.keys.items():
            change = edits.changes.get(name)
            text = change.text or when_absent(key) if change else unchanged(job, key)
            if name in self._copies and text is not None:
                spelling, own = job.spelling(name), job.text(name)
                # Macros that only the replaced text used would be reported as unused.
                replaced = "$" in own and own not in text and (name, own) not in self._still_used
                if replaced:
                    text += f"$SUBSTR({spelling},0,0)"
                if replaced or name in self._copied:
                    was = own if spelling == name else BUILT_IN.get(name, "")
                    block[_WAS + name] = Assignment(self._redirected(was))
            text = text and self._redirected(text)
            block[key] = Assignment(text, change.unless if change else (), bool(change))
            block[key].added = change.added if change else ""
        return block

    def of_pinned(self, statement: Statement) -> Block:
        macros = statement.macros
        return {
            name: Assignment(self._redirected(macros.values[name]))
            for name in self.pinned
            if name in macros.values and name not in macros.unknown
        }

    def _redirected(self, text: str) -> str:
        for begin, end in sorted(names_in(text), reverse=True):
            if text[begin:end].lower() in self._copies:
                text = text[:begin] + _WAS + text[begin:]
        return text

    def _check_references(self, macros: set[tuple[str, str]]) -> None:
        """There is no copy of a text that we cannot read, so a reference to it would see our change."""
        ours = {(name, it.text) for edits in self.jobs for name, it in edits.changes.items() if not it.added}
        for name, text in macros | ours if self.unknown else ():
            for begin, end in names_in(text):
                other = text[begin:end].lower()
                if other == name and len(self.jobs) == self._statements == 1:
                    continue  # the real binary expands that before it makes the change
                if other in self.unknown and not (other.startswith("shim.") or name.startswith("shim.")):
                    changes = [edits.changes[other] for edits in self.jobs if other in edits.changes]
                    if not all(change.unless for change in changes):
                        raise Inexpressible(f"what $({other}) stands for in {name}", other, name)


def users_text(job: Job, key: str) -> str | None:
    try:
        return job.text(key)
    except Unsure:
        return None


def unchanged(job: Job, key: str) -> str | None:
    """A text for `key` that leaves this job as it is. leaks.py says where that is not enough."""
    try:
        if key in accounting.ATTRIBUTES and not job.text(key):  # left empty, it would beat the commands
            text = accounting.from_commands(job, job.submission.submitter.user)[key]
            return quote(text) if text else ""
        return job.text(key) or when_absent(key)
    except Unsure:
        return None


def when_absent(key: str) -> str:
    """The real binary crashes on an empty request for a custom resource."""
    is_custom = key.lower().startswith("request_") and key[8:].lower() not in (
        "cpus",
        "disk",
        "gpus",
        "memory",
    )
    return "undefined" if is_custom else ""
