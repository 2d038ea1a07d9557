"""A relative executable that is missing from the working directory but lies beside the submit file,
so that the job works by hand and fails in a DAG.
"""

from __future__ import annotations

from ...base import unix
from ...job.universe import universe_of
from ..parts import Check, Mistake

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from ..job_editor import JobEditor


def find(editor: JobEditor) -> Iterator[Mistake]:
    folder = (editor.submission.arguments.file or "").rpartition("/")[0]
    if editor.edited.text("executable", rows=False).startswith("/") or not editor.edited.transfers_executable:
        return
    executable = editor.edited.value("executable")
    beside = f"{folder}/{executable}"
    if not unix.exists(executable) and unix.is_file(beside) and universe_of(editor.job) != "vm":
        yield Mistake(
            "executable",
            f"{executable} is looked for in the working directory, not beside the submit file, "
            f"so it will not be found; write `executable = {beside}`",
            beside,
        )


PART = Check(find, can_fix=True)
