"""With `$$(...)` in its executable, the real binary counts no disk or memory for the file. So we do."""

from __future__ import annotations

import os

from ..base.errors import Unsure
from ..language.lines import SPACE

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .job_editor import JobEditor

_ROWS = 1000  # with more that each have their own input, HTCondor counts the build from the second job on
_INPUTS = ("initialdir", "input", "transfer_input_files", "should_transfer_files")


def count_largest(editor: JobEditor, builds: list[str]) -> None:
    """Give the job the sizes that HTCondor would, if the largest build were its executable."""
    size = max(map(_kib, builds))
    sizes = {"ExecutableSize": size, "ImageSize": size}
    try:
        if not any("$" in editor.job.simplify(editor.text(key)) for key in _INPUTS) or _has_few_jobs(editor):
            total = size + sum(map(_kib, _input_files(editor)))
            rounding = 0 if editor.submission.host.is_before(25, 2) else 1023
            sizes |= {"DiskUsage": total, "TransferInputSizeMB": (total + rounding) // 1024}
    except Unsure:
        pass  # these are estimates, which the job's first run corrects
    known = editor.job.ignoring_unknowns()
    for name, value in sizes.items():
        command = known.command(key := f"MY.{name}")
        if not (
            known.has(key) or key.lower() in editor.changes or (command and command.name in editor.changes)
        ):
            editor.support(key, str(value))


def _has_few_jobs(editor: JobEditor) -> bool:
    return len(editor.job.statement.rows()) * editor.job.statement.steps() <= _ROWS


def _input_files(editor: JobEditor) -> list[str]:
    if editor.value("should_transfer_files").lower() == "no":
        return []
    names = [editor.value("input"), *editor.value("transfer_input_files").split(",")]
    return [
        os.path.join(editor.value("initialdir"), name.strip(SPACE)) for name in names if name.strip(SPACE)
    ]


def _kib(path: str) -> int:
    """Of a file or a whole folder, rounded up. A URL or a missing file counts as nothing."""
    files = [os.path.join(folder, name) for folder, _, names in os.walk(path) for name in names] or [path]
    return -(-sum(os.path.getsize(file) for file in files if os.path.isfile(file)) // 1024)
