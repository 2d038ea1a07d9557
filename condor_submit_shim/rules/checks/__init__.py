"""Checks look at the job after the rules, for mistakes that HTCondor would accept."""

from __future__ import annotations

from ...base.errors import Unsure
from ...job import marks
from .. import parts
from ..notes import REFUSAL, WARNING

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from ...policy.model import Policy
    from ...submission.submission import Submission
    from ..job_editor import JobEditor

# Each with what a job must have for the check to be loaded at all. Those that can fix come first, so
# that the others see the mended job.
UNQUOTED_STRING = "unquoted-string"  # the one that comes before the rules, which see the mended value
CHECKS = {
    UNQUOTED_STRING: "strings",
    "unquoted-platform": "requirements",
    "executable-beside-file": "a file in another folder",
    "impossible-platform": "platforms",
    "crlf-script": "platforms",
    "wrong-binary": "platforms",
    "ignored-requirements": "requirements",
}
REMOTE_REQUIREMENTS = "MY.remote_requirements"  # which Condor-C gives the job in the other queue
_REQUIREMENTS = ("requirements", "my.requirements", REMOTE_REQUIREMENTS.lower())


def run(editor: JobEditor, name: str, enforce: bool) -> None:
    level = editor.policy.checks.get(name, "warn")
    editor.filler.used_private = False
    try:
        if level == "off" or not _is_for(editor, CHECKS[name]):
            return
        for mistake in parts.check(name).find(editor):
            editor.location = editor.policy.location(name)
            if level == "fix" and enforce and mistake.mended is not None:
                editor.write(mistake.key, mistake.mended, None)
            else:
                kind = REFUSAL if level == "refuse" and enforce else WARNING
                problem = marks.with_references(mistake.problem)
                editor.note(kind, f"{editor.job.place(mistake.key)}: {problem}")
    except Unsure:
        pass  # a check reports only what it is sure of


def _is_for(editor: JobEditor, needs: str) -> bool:
    if needs == "strings":
        return has_strings(editor.submission, editor.policy)
    if needs == "platforms":
        return bool(editor.draft.placement.platforms)
    if needs == "requirements":
        names = editor.job.statement.description.names
        return not names.isdisjoint(_REQUIREMENTS) or any(map(editor.draft.change, _REQUIREMENTS))
    return "/" in (editor.submission.arguments.file or "").removeprefix("./")


def has_strings(submission: Submission, policy: Policy) -> bool:
    """Whether it gives an attribute that the policy treats as a string."""
    return not submission.description.names.isdisjoint(map(str.lower, policy.strings))


def requirements_of(editor: JobEditor, key: str) -> str:
    """Their text, which that key holds.

    Rows are read only where a queue variable begins a clause, or the text names a platform.
    """

    text = editor.edited.text(key, rows=False)
    if marks.START not in text:
        return text
    before_variables = [piece.rstrip("( ") for piece in text.split(marks.START)[:-1]]
    begins_a_clause = any(not piece or piece.endswith(("&&", "||")) for piece in before_variables)
    names_a_platform = "opsys" in text.lower() or "arch" in text.lower()
    return editor.edited.text(key) if begins_a_clause or names_a_platform else text


def files_of(editor: JobEditor) -> Iterator[tuple[str, str]]:
    """Each platform that the job may run on, with the file that will be sent there."""
    from ..fitting import is_in_the_image  # only a job with platforms gets here

    job = editor.edited
    if job.transfers_executable and not is_in_the_image(job):
        for name, build in editor.draft.placement.platforms.items():
            yield name, build or job.value("executable")
