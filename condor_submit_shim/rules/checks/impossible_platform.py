"""Requirements that rule out every platform that `run_on` or `builds` allows the job."""

from __future__ import annotations

from ...classad.expression import rules_out
from ..parts import Check, Mistake
from . import requirements_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from ..job_editor import JobEditor


def find(editor: JobEditor) -> Iterator[Mistake]:
    key, text = requirements_of(editor)
    platforms = [editor.policy.platforms[name] for name in editor.draft.placement.platforms]
    whole = f"({text})"
    if not rules_out(whole, {}) and all(  # a plain `false` parks a job on purpose
        rules_out(whole, {"opsys": platform.opsys, "arch": platform.arch}) for platform in platforms
    ):
        allowed = ", ".join(f"{platform.name} ({platform.opsys}, {platform.arch})" for platform in platforms)
        example = f'OpSys == "{platforms[0].opsys}" && Arch == "{platforms[0].arch}"'
        yield Mistake(
            key,
            f"these requirements rule out all that this job may run on: {allowed}. "
            f"It would stay idle; drop the test of the platform, or write `{example}`",
        )


PART = Check(find)
