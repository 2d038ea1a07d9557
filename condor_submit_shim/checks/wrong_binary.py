"""A build whose header is for another platform."""

from __future__ import annotations

from ..binaries import identify, is_foreign
from . import files_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from ..draft import Draft
    from . import Finding


def find(draft: Draft) -> Iterator[Finding]:
    for name, file in files_of(draft):
        platform = draft.policy.platforms[name]
        if is_foreign(file, platform):
            kind = " ".join(identify(file) or ()).strip()
            yield (
                "executable",
                f"{file} is a binary for another platform ({kind}), so it will not start on {name}; "
                f"put a build for {platform.opsys} on {platform.arch} in its place",
                None,
            )
