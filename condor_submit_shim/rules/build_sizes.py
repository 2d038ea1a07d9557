"""With `$$(...)` in the executable, HTCondor counts no file. So a job gets its largest build's sizes."""

from __future__ import annotations

from ..base.errors import Unsure
from ..job import marks
from ..job.sizes import kib_of, sizes_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .job_editor import JobEditor

_JOBS = 1000  # with more that each have their own input, HTCondor counts the build from the second job on
_INPUTS = ("initialdir", "input", "transfer_input_files", "should_transfer_files")


def count_largest(editor: JobEditor, builds: list[str]) -> None:
    job, statement = editor.edited, editor.job.statement
    sizes = dict.fromkeys(("ExecutableSize", "ImageSize"), max(map(kib_of, builds)))
    try:
        varies = any(marks.START in job.text(key, rows=False) for key in _INPUTS)
        if not varies or len(statement.rows()) * statement.steps() <= _JOBS:
            sizes = sizes_of(job, builds)
    except Unsure:
        pass  # these are estimates, which the job's first run corrects
    if job.has("disk_usage"):  # HTCondor then adds up no files
        sizes.pop("TransferInputSizeMB", None)
    for name, value in sizes.items():
        if not job.has(f"MY.{name}"):
            editor.support(f"MY.{name}", str(value))
