"""Lines of submit language for the real binary, and the usual case: all jobs get the same new values."""

from __future__ import annotations

from ..language.escaping import assignment
from ..submission.job import Job

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ..decide.plan import Plan
    from ..submission.submission import Submission

APPEND_CHARS = 30_000  # one argument holds 128 KiB, and a character takes up to four bytes


class Inexpressible(Exception):
    """The real binary cannot be told to change these keys as planned. The message is as for Unsure."""

    def __init__(self, reason: str, *keys: str) -> None:
        super().__init__(reason)
        self.keys = [key.lower() for key in keys]


class Lines:
    __slots__ = ("appended", "inserted")

    def __init__(self, appended: list[str] | None = None) -> None:
        self.appended = appended or []  # the real binary reads them before every queue statement
        self.inserted: dict[int, list[str]] = {}  # by the index of the line that they go before


def simple_lines(plan: Plan, submission: Submission) -> Lines | None:
    """One line for each change, if all jobs get the same, and nothing of the user's is in the way."""
    description = submission.description
    if not any(edits.changes for edits in plan.edits):
        return Lines()
    job, changes = Job(submission, plan.edits[0].job), plan.edits[0].changes
    if not description.is_complete or any(edits.changes != changes for edits in plan.edits[1:]):
        return None
    ours = "\n".join([change.text for change in changes.values()])
    references = "\n".join([ours * ("$" in ours), *(text for _, text in description.references())]).lower()
    users = description.names | description.read_while_parsing
    for name, change in changes.items():
        command = None if name.startswith("my.") else job.command(name)
        rivals = (*command.spellings, *map(str.lower, command.attributes)) if command else (name,)
        if change.unless or name in references or not users.isdisjoint(rivals):
            return None
    if "executable" in changes or len(ours) + sum(map(len, changes)) > APPEND_CHARS // 2:
        return None
    return Lines([assignment(change.key, change.text) for change in changes.values()])
