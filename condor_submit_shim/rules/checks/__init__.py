"""Checks look at the job after the rules, for mistakes that HTCondor would accept."""

from __future__ import annotations

from ...base.errors import Unsure
from .. import parts
from ..edits import REFUSAL, WARNING

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from ...submission.job import Job
    from ..job_editor import JobEditor

# Each with what a job must have for the check to be loaded at all. Those that can fix come first, so
# that the others see the mended job.
CHECKS = {
    "unquoted-platform": "requirements",
    "executable-beside-file": "a file in another folder",
    "impossible-platform": "platforms",
    "crlf-script": "platforms",
    "wrong-binary": "platforms",
    "ignored-requirements": "requirements",
}
_REQUIREMENTS = ("requirements", "my.requirements")


def run(editor: JobEditor, enforce: bool) -> None:
    editor.used_private = False
    known = editor.job.ignoring_unknowns()
    has = {
        "requirements": not editor.changes.keys().isdisjoint(_REQUIREMENTS) or known.ask(_has_requirements),
        "a file in another folder": "/" in (editor.submission.arguments.file or "").removeprefix("./"),
        "platforms": editor.platforms,
    }
    for name, needs in CHECKS.items():
        level = editor.policy.checks.get(name, "warn") if has[needs] else "off"
        try:
            for mistake in parts.check(name).find(editor) if level != "off" else ():
                editor.location = editor.policy.location(name)
                if level == "fix" and enforce and mistake.mended is not None:
                    editor.write(mistake.key, mistake.mended, public=False)
                else:
                    kind = REFUSAL if level == "refuse" and enforce else WARNING
                    editor.note(kind, f"{editor.job.place(mistake.key)}: {mistake.problem}")
        except Unsure:
            pass  # a check reports only what it is sure of


def _has_requirements(job: Job) -> bool:
    return any(map(job.spelling, _REQUIREMENTS))


def requirements_of(editor: JobEditor) -> tuple[str, str]:
    """The key that holds the job's requirements, and their text."""
    key = editor.requirements_key
    return key, as_checked(editor.job, editor.text(key))


def as_checked(job: Job, requirements: str) -> str:
    """Rows are read only where the text is, or compares a platform to, a queue variable."""
    text = job.simplify(requirements)
    lowered = text.lower()
    if "$" in text and ("opsys" in lowered or "arch" in lowered or text.startswith("$")):
        text = job.simplify(text, rows=True)
    return text


def files_of(editor: JobEditor) -> Iterator[tuple[str, str]]:
    """Each platform that the job may run on, with the file that will be sent there."""
    if editor.transfers_executable and not _is_in_the_image(editor):
        for name, build in editor.platforms.items():
            yield name, build or editor.value("executable")


def _is_in_the_image(editor: JobEditor) -> bool:
    """An absolute path in a container job names the image's file, unless the user says otherwise."""
    has_image = editor.job.universe in ("container", "docker") or "container_image" in editor.changes
    return (
        has_image and not editor.value("transfer_executable") and editor.value("executable").startswith("/")
    )
