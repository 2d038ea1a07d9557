"""`user_defaults`: rules see them as the job's own lines, and what is left of them is set last."""

from __future__ import annotations

from ..base.errors import Unsure
from ..policy.model import PolicyLocation
from ..rules.edits import UNDECIDED, WARNING, Note
from ..submission.defaults import Defaults

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ..rules.job_editor import JobEditor
    from ..submission.defaults import Default
    from ..submission.job import Job
    from ..submission.submission import Submission


class UserDefaults:
    def __init__(self, submission: Submission) -> None:
        self._defaults = Defaults(submission)

    def notes(self) -> list[Note]:
        """A mistaken line is a default that cannot be applied. The user must hear of it too."""
        return [
            Note(kind, self._location(line), f"{self._defaults.file}:{line}: {mistake}")
            for line, mistake in self._defaults.mistakes
            for kind in (UNDECIDED, WARNING)
        ]

    def given_to(self, job: Job) -> Job:
        return job.with_texts({it.key.lower(): it.text for it in self._defaults.values if _lacks(job, it)})

    def write(self, editor: JobEditor, job: Job) -> None:
        editor.job = job
        for default in self._defaults.values:
            command = job.command(default.key)
            if default.key.lower() not in editor.changes and not (command and command.name in editor.changes):
                editor.location = self._location(default.line)
                editor.attempt(default.key, lambda: _write(editor, default))  # noqa: B023

    def _location(self, line: int) -> PolicyLocation:
        return PolicyLocation("user_defaults", self._defaults.file, line)


def _lacks(job: Job, default: Default) -> bool:
    try:
        return not job.has(default.key)
    except Unsure:
        return False


def _write(editor: JobEditor, default: Default) -> None:
    by_rules = editor.changes.copy()
    editor.used_private = True  # it is the user's own text
    editor.write_default(default.key, lambda: default.text)
    editor.changes |= by_rules  # a rule's +Attribute still beats the command
