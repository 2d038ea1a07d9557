"""`user_defaults`: rules see them as the job's own lines, and what is left of them is set last."""

from __future__ import annotations

from ..base.errors import Unsure
from ..job.changes import Change
from ..policy.model import PolicyLocation
from ..rules.dagman_job import harm_of
from ..rules.notes import UNDECIDED, WARNING, Note
from ..submission.defaults import Defaults

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ..job.job import Job
    from ..rules.job_editor import JobEditor
    from ..submission.defaults import Default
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

    def changes_for(self, job: Job) -> dict[str, Change]:
        return {
            default.key.lower(): _change(job, default)
            for default in self._defaults.values
            if _lacks(job, default)
        }

    def show_to_rules(self, editor: JobEditor) -> None:
        for change in self.changes_for(editor.as_written).values():
            editor.draft.store(change)

    def write(self, editor: JobEditor, enforce: bool) -> None:
        """Each that no rule has replaced becomes a change of the user's own."""
        draft, job = editor.draft, editor.as_written
        for default in self._defaults.values:
            if not _lacks(job, default):
                continue
            command, shown = job.command(default.key), _change(job, default)
            if draft.change(default.key) == shown:
                draft.withdraw(default.key)
            if enforce and not draft.change(default.key) and not (command and draft.change(command.name)):
                editor.location, by_rules = self._location(default.line), list(draft.changes.values())
                editor.attempt(default.key, lambda: editor.write_default(default.key, shown.value, None))  # noqa: B023
                for change in by_rules:  # a rule's +Attribute still beats the command
                    draft.changes[change.key.lower()] = change

    def _location(self, line: int) -> PolicyLocation:
        return PolicyLocation("user_defaults", self._defaults.file, line)


def _change(job: Job, default: Default) -> Change:
    return Change(default.key, job.expansion.outline(default.text))


def _lacks(job: Job, default: Default) -> bool:
    try:
        return not job.has(default.key) and not harm_of(default.key, job, None)
    except Unsure:
        return False
