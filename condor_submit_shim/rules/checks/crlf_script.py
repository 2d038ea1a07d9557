"""A Unix build whose `#!` line ends in a carriage return."""

from __future__ import annotations

from ...base.unix import head
from ..parts import Check, Mistake
from . import files_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from ..job_editor import JobEditor


def find(editor: JobEditor) -> Iterator[Mistake]:
    if "allow-crlf-script" in editor.submission.arguments.options:
        return
    for name, file in files_of(editor):
        line = head(file).partition(b"\n")[0]
        is_unix = not editor.policy.platforms[name].is_windows
        if is_unix and line.startswith(b"#!") and line.endswith(b"\r"):
            yield Mistake(
                "executable",
                f"{file} has Windows line ends, so on {name} its interpreter will not be found; "
                f"run `dos2unix {file}`",
            )


PART = Check(find)
