"""A relative executable that lies beside the submit file, where HTCondor does not look."""

from __future__ import annotations

import os

from ..quoting import literal

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from ..draft import Draft
    from . import Finding


def find(draft: Draft) -> Iterator[Finding]:
    if draft.job.simplify(draft.text("executable")).startswith("/") or not draft.transfers_executable:
        return
    executable = draft.value("executable")
    beside = os.path.join(os.path.dirname(draft.submission.arguments.file or ""), executable)
    if not os.path.exists(executable) and os.path.isfile(beside) and draft.job.universe != "vm":
        yield (
            "executable",
            f"{executable} is looked for in the working directory, not beside the submit file, "
            f"so it will not be found; write `executable = {beside}`",
            literal(beside),
        )
