"""The sizes that HTCondor gives a job, from its files. With `$$(...)` in the executable, it counts none."""

from __future__ import annotations

import os

from ..base.errors import Unsure
from ..language.lines import SPACE

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ..submission.job import Job
    from .job_editor import JobEditor

_JOBS = 1000  # with more that each have their own input, HTCondor counts the build from the second job on
_INPUTS = ("initialdir", "input", "transfer_input_files", "should_transfer_files")


def sizes_of(job: Job, executables: list[str]) -> dict[str, int]:
    """By attribute, as if the largest of these were the job's executable."""
    size = max(map(_kib, executables))
    names = [job.value("input"), *job.value("transfer_input_files").split(",")]
    inputs = [os.path.join(job.value("initialdir"), name.strip(SPACE)) for name in names if name.strip(SPACE)]
    total = size + (0 if job.value("should_transfer_files").lower() == "no" else sum(map(_kib, inputs)))
    rounding = 0 if job.submission.host.is_before(25, 2) else 1023
    megabytes = (total + rounding) // 1024
    return {"ExecutableSize": size, "ImageSize": size, "DiskUsage": total, "TransferInputSizeMB": megabytes}


def count_largest(editor: JobEditor, builds: list[str]) -> None:
    job, statement = editor.edited_job(), editor.job.statement
    sizes = dict.fromkeys(("ExecutableSize", "ImageSize"), max(map(_kib, builds)))
    try:
        varies = any("$" in job.simplify(job.text(key)) for key in _INPUTS)
        if not varies or len(statement.rows()) * statement.steps() <= _JOBS:
            sizes = sizes_of(job, builds)
    except Unsure:
        pass  # these are estimates, which the job's first run corrects
    if job.ignoring_unknowns().has("disk_usage"):  # HTCondor then adds up no files
        sizes.pop("TransferInputSizeMB", None)
    for name, value in sizes.items():
        if not job.ignoring_unknowns().has(f"MY.{name}"):
            editor.support(f"MY.{name}", str(value))


def _kib(path: str) -> int:
    """Of a file or a whole folder, rounded up. A URL or a missing file counts as nothing."""
    files = [os.path.join(folder, name) for folder, _, names in os.walk(path) for name in names] or [path]
    return -(-sum(os.path.getsize(file) for file in files if os.path.isfile(file)) // 1024)
