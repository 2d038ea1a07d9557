"""A build whose header (ELF, PE, Mach-O) is for another platform. Under `run_on`, the executable is
the build for each platform.
"""

from __future__ import annotations

from ..binaries import identify, is_foreign
from ..parts import Check, Mistake
from . import files_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from ..job_editor import JobEditor


def find(editor: JobEditor) -> Iterator[Mistake]:
    for name, file in files_of(editor):
        platform = editor.policy.platforms[name]
        if is_foreign(file, platform):
            kind = " ".join(identify(file) or ()).strip()
            yield Mistake(
                "executable",
                f"{file} is a binary for another platform ({kind}), so it will not start on {name}; "
                f"put a build for {platform.opsys} on {platform.arch} in its place",
            )


PART = Check(find)
