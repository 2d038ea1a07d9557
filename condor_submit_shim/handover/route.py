"""How our lines reach the real binary: as one `-append`, and in a description held in memory."""

from __future__ import annotations

from ..base import unix
from .lines import Inexpressible

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ..decide.plan import Plan
    from ..submission.submission import Submission
    from .lines import Lines

IN_MEMORY = "/dev/fd/N"  # in `words`, until the description has a descriptor
_STDIN = "/dev/fd/0"


class Handover:
    """The real binary's arguments, and the description to give it in place of the user's."""

    __slots__ = ("description", "file_at", "words")

    def __init__(self, words: list[str]) -> None:
        self.words = words
        self.description: str | None = None
        self.file_at: int | None = None  # the word that names it; None if it is stdin

    def open(self) -> list[str]:
        """Put the description in its place, and return the final arguments."""
        words = list(self.words)
        if self.description is not None:
            from ..base.descriptors import in_memory, path_of, replace  # most jobs need only -append

            descriptor = in_memory(unix.encode(self.description))
            if self.file_at is None:
                replace(0, descriptor)
            else:
                words[self.file_at] = path_of(descriptor)
        return words


def hand_over(lines: Lines, plan: Plan, submission: Submission) -> Handover:
    arguments, description = submission.arguments, submission.description
    handover = Handover(list(arguments.words))
    words, file_at = handover.words, arguments.file_at
    # Any -append keeps `-queue` from reading stdin, so then stdin has to be named.
    must_name = bool(lines.appended) and arguments.reads_stdin and arguments.queue is not None
    must_name &= arguments.file is None
    if must_name and plan.rejected and not plan.must_fail:
        return handover

    if lines.inserted or (must_name and not plan.unread):
        handover.description = _with_insertions(description.lines, lines.inserted)
    if must_name or (lines.inserted and not arguments.reads_stdin):
        if arguments.file is None and arguments.interactive:
            keys = [key for edits in plan.edits for key in edits.changes]
            raise Inexpressible("how to change the default interactive job", *keys)
        if arguments.file is None:
            words.insert(file_at := arguments.after_appends, "")
        words[file_at] = IN_MEMORY if handover.description is not None else _STDIN
        handover.file_at = file_at

    before: list[str] = []
    if handover.file_at is not None or (arguments.file and words[file_at] != arguments.file):
        before = ["SUBMIT_FILE=" + ("" if arguments.reads_stdin else arguments.file or "null")]
        lines.appended += ["if defined SUBMIT_FILE", "endif"]  # or old versions call it unused
    append = ["-append", "\n".join(lines.appended)] if lines.appended else []
    at = arguments.after_appends
    handover.words = [*before, *words[:at], *append, *words[at:]]
    if handover.file_at is not None:
        handover.file_at += len(before) + (len(append) if file_at >= at else 0)
    return handover


def _with_insertions(physical: list[str], inserted: dict[int, list[str]]) -> str:
    pieces: list[str] = []
    done = 0
    for at in sorted(inserted):
        pieces += physical[done:at]
        # At the very end, a blank line first: the last one may end in a backslash.
        pieces += ["", *inserted[at], ""] if at == len(physical) else inserted[at]
        done = at
    return "\n".join(pieces + physical[done:])
