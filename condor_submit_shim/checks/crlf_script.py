"""A Unix build whose `#!` line ends in a carriage return."""

from __future__ import annotations

from ..binaries import head
from . import files_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from ..draft import Draft
    from . import Finding


def find(draft: Draft) -> Iterator[Finding]:
    if "allow-crlf-script" in draft.submission.arguments.options:
        return
    for name, file in files_of(draft):
        line = head(file).partition(b"\n")[0]
        is_unix = draft.policy.platforms[name].opsys.upper() != "WINDOWS"
        if is_unix and line.startswith(b"#!") and line.endswith(b"\r"):
            yield (
                "executable",
                f"{file} has Windows line ends, so on {name} its interpreter will not be found; "
                f"run `dos2unix {file}`",
                None,
            )
