"""Requirements that rule out every platform that `run_on` or `builds` allows the job."""

from __future__ import annotations

from ...classad.expression import rules_out
from ..fitting import can_match
from ..parts import Check, Mistake
from . import requirements_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from ...policy.model import Platform
    from ..job_editor import JobEditor


def find(editor: JobEditor) -> Iterator[Mistake]:
    key = editor.requirements_key
    text = requirements_of(editor, key)
    platforms = [editor.policy.platforms[name] for name in editor.draft.placement.platforms]
    whole = f"({text})"
    is_parked = rules_out(whole, {})  # by a plain `false`, on purpose
    if text and not is_parked and not any(can_match(editor, whole, platform) for platform in platforms):
        allowed = ", ".join(map(_described, platforms))
        example = f'OpSys == "{platforms[0].opsys}" && Arch == "{platforms[0].arch}"'
        yield Mistake(
            key,
            f"these requirements rule out all that this job may run on: {allowed}. "
            f"It would stay idle; drop the test of the platform, or write `{example}`",
        )


def _described(platform: Platform) -> str:
    own = ["".join(platform.require)] if platform.require else []
    return f"{platform.name} ({', '.join([platform.opsys, platform.arch, *own])})"


PART = Check(find)
