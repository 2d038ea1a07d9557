"""`Arch == Linux`, `OpSys == LINUX`, `Arch == "ARM64"`: a platform's name that is unquoted, under the wrong
attribute, or not the one that machines advertise. It also reads `+remote_requirements`.
"""

from __future__ import annotations

from ..parts import Check, Mistake
from . import REMOTE_REQUIREMENTS, requirements_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from ..job_editor import JobEditor


def find(editor: JobEditor) -> Iterator[Mistake]:
    remote = [REMOTE_REQUIREMENTS] if editor.edited.may_have([REMOTE_REQUIREMENTS.lower()]) else []
    for key in (editor.requirements_key, *remote):
        text = requirements_of(editor, key)
        if "opsys" not in text.lower() and "arch" not in text.lower():
            continue
        from ..platform_names import wrong_comparisons  # most jobs name no platform

        mistakes = list(wrong_comparisons(text, editor.job, editor.policy.platforms.values()))
        mended = text
        for begin, end, correct, _ in reversed(mistakes):
            mended = mended[:begin] + correct + mended[end:]
        for begin, end, correct, effect in mistakes:
            yield Mistake(key, f"`{text[begin:end]}` {effect}; write `{correct}`", mended)


PART = Check(find, can_fix=True)
