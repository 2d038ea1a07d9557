"""The text that each job gets for each macro that we touch.

A macro that we set stays set for the jobs that follow, and cannot be removed. So once any job
has a change to it, every job gets a text: the change, or what comes to the same as no change.
Other macros may refer to it; those are pointed at a copy of the user's own text, `shim.was.*`.
"""

from __future__ import annotations

from ..base.errors import Unsure
from ..base.values import Value
from ..classad.quoting import quote
from ..language.commands import (
    COMMANDS,
    EXPRESSION,
    STRING,
    as_expression,
    attribute_for,
    command_for,
    is_attribute,
)
from ..language.macro_set import BUILT_IN
from ..language.macros import names_in
from ..submission import accounting
from ..submission.job import Job

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ..decide.plan import JobEdits, Plan
    from ..language.description import Statement
    from ..submission.submission import Submission

    Block = dict[str, "Assignment"]  # all that a job or a statement needs set, by key

_WAS = "shim.was."
# A job inherits from its cluster's first job whatever it leaves unsaid, so we say it.
_WHEN_ABSENT = {"requirements": "", "priority": "0", "rank": "0.0", "request_gpus": "0"}


class Inexpressible(Exception):
    """The real binary cannot be told to change these keys as planned. The message is as for Unsure."""

    def __init__(self, reason: str, *keys: str) -> None:
        super().__init__(reason)
        self.keys = [key.lower() for key in keys]


class Assignment(Value):
    """The right-hand side of one line of ours."""

    __slots__ = ("is_change", "text", "unless")

    def __init__(self, text: str | None, unless: tuple[str, ...] = (), is_change: bool = True) -> None:
        self.text = text  # None if it is the user's own, and cannot be known
        self.unless = unless  # the line is skipped if one of these macros is defined
        self.is_change = is_change  # or else it only undoes what another job was given


class Values:
    def __init__(self, plan: Plan, submission: Submission) -> None:
        self.jobs = {edits: Job(submission, edits.job) for edits in plan.edits}
        self.keys = {name: change.key for edits in plan.edits for name, change in edits.changes.items()}
        self.unknown = {
            name for name in self.keys if any(users_text(job, name) is None for job in self.jobs.values())
        }
        self._copies = self.keys.keys() - self.unknown
        statements = submission.description.statements
        macros = {item for statement in statements for item in statement.macros.values.items()}
        referring = {name for name, text in macros if "$" in text and self._redirected(text) != text}
        self.pinned = sorted(referring.difference(self.keys))
        texts = [text for name, text in macros if name in referring]
        texts += [change.text for edits in plan.edits for change in edits.changes.values()]
        self._copied = {text[begin:end].lower() for text in set(texts) for begin, end in names_in(text)}
        self._still_used = {
            (name, job.text(name))
            for edits, job in self.jobs.items()
            for name in self._copies - edits.changes.keys()
        }
        self._cleared = self._strings_to_clear()

    def of_job(self, edits: JobEdits) -> Block:
        job = self.jobs[edits]
        block: Block = {}
        for name, key in self.keys.items():
            change = edits.changes.get(name)
            text = change.text if change else unchanged(job, edits, key)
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
            if attribute := self._cleared.get(name):
                block[attribute] = Assignment(
                    job.text(attribute) or as_expression(key, text or ""), (), bool(change)
                )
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

    def _strings_to_clear(self) -> dict[str, str]:
        """Only its attribute can take a string away from a job whose cluster has it."""
        return {
            name: attribute
            for name in self._copies
            if name in COMMANDS and COMMANDS[name][0] == STRING
            if (attribute := attribute_for(name)) and attribute.lower() not in self.keys
            if any(name not in edits.changes and not job.text(name) for edits, job in self.jobs.items())
        }


def users_text(job: Job, key: str) -> str | None:
    try:
        return job.text(key)
    except Unsure:
        return None


def unchanged(job: Job, edits: JobEdits, key: str) -> str | None:
    """A text for `key` that leaves this job as it is without us."""
    try:
        return job.text(key) or (_attribute(job, edits, key) if is_attribute(key) else _command(job, key))
    except Unsure:
        return None


def _command(job: Job, key: str) -> str:
    if key in _WHEN_ABSENT:
        return _WHEN_ABSENT[key]
    default = job.submission.host.config.get("JOB_DEFAULT_" + key.replace("_", "").upper())
    return default or ("undefined" if key in COMMANDS and COMMANDS[key][0] == EXPRESSION else "")


def _attribute(job: Job, edits: JobEdits, key: str) -> str:
    """Left empty, it would be `undefined`, over whatever the job's commands make it."""
    if key in accounting.ATTRIBUTES:
        text = accounting.from_commands(job, job.submission.submitter.user)[key]
        return quote(text) if text else ""
    command = command_for(key)
    if not command or command == "requirements":
        return ""
    change = edits.changes.get(command)
    text = job.simplify(change.text if change else job.text(command), rows=True) or _command(job, command)
    expression = as_expression(command, text)
    if expression is None and text:
        raise Unsure(f"what HTCondor makes of {command}")
    return expression or ""
