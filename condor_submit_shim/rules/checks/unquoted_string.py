"""`+Class = short`, where the word names no attribute and the policy treats `+Class` as a string. With `fix`,
rules see the mended value.
"""

from __future__ import annotations

from ...base.errors import Unsure
from ...job import marks
from ...job.changes import Change
from ...language.command_table import UPDATED
from ...language.commands import shown
from ..parts import Check, Mistake

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from ...job.job import Job
    from ...policy.model import Policy
    from ..job_editor import JobEditor

_CONSTANTS = ("true", "false", "undefined", "error")


def find(editor: JobEditor) -> Iterator[Mistake]:
    for key, word in _bare_words(editor.edited, editor.policy):
        problem = f"`{shown(key)} = {word}` names an attribute that the job lacks, and is no string"
        yield Mistake(key, f'{problem}; write `{shown(key)} = "{word}"`', f'"{word}"')


def mended(job: Job, policy: Policy) -> dict[str, Change]:
    try:
        return {key.lower(): Change(key, f'"{word}"') for key, word in _bare_words(job, policy)}
    except Unsure:
        return {}


def _bare_words(job: Job, policy: Policy) -> Iterator[tuple[str, str]]:
    for key in policy.strings:
        if job.text(key, rows=False).startswith('"'):
            continue  # so its rows need not be read
        word = marks.with_zeros(text := job.text(key))
        is_a_name = word.isascii() and word.isidentifier() and word.lower() not in _CONSTANTS
        if is_a_name and not _names_an_attribute(job, word.lower()):
            yield key, text


def _names_an_attribute(job: Job, name: str) -> bool:
    from ...job.ad import attribute_of  # few values are bare words

    return name.startswith(tuple(UPDATED.lower().split())) or attribute_of(job, name) is not None


PART = Check(find, can_fix=True)
