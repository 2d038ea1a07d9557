"""How our lines reach the real binary: as one `-append`, and in a description held in memory."""

from __future__ import annotations

from ..base import reasons, unix
from ..base.errors import Unsure
from .escaping import literal, reading
from .lines import Inexpressible, Lines

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ..decide.plan import Plan
    from ..language.description import Source
    from ..submission.submission import Submission

    Spans = dict[tuple[int, int], list[str]]

IN_MEMORY = "/dev/fd/N"  # in `words`, until the description has a descriptor
_STDIN = "/dev/fd/0"


class Handover:
    """The real binary's arguments, and the description to give it in place of the user's."""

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
    arguments, source = submission.arguments, submission.as_read.source
    replaced = _captured_queues(submission) | _captured_includes(source) | _ignored(submission)
    replaced |= lines.replaced
    # A statement from the command line that we have to change moves to the end of the description.
    moves_queue = arguments.queue is not None and (len(source.lines),) * 2 in replaced
    # Any -append keeps `-queue` from reading stdin, so then stdin has to be named.
    must_name = bool(lines.appended) and arguments.reads_stdin and arguments.file is None
    must_name &= arguments.queue is not None and not moves_queue
    if must_name and plan.rejected and not plan.must_fail and not replaced:
        return Handover(list(arguments.words))

    handover, file = Handover([]), None
    if lines.inserted or replaced or (must_name and not plan.unread):
        handover.description = _edited(source.lines, lines.inserted, replaced)
    if must_name or (handover.description is not None and not arguments.reads_stdin):
        if arguments.file is None and arguments.interactive:
            keys = [key for edits in plan.edits for key in edits.changes]
            raise Inexpressible(Unsure(reasons.DEFAULT_INTERACTIVE), *keys)
        file = IN_MEMORY if handover.description is not None else _STDIN

    words, appended = handover.words, list(lines.appended)
    if file or (arguments.file and arguments.words[arguments.file_at] != arguments.file):
        words.append("SUBMIT_FILE=" + ("" if arguments.reads_stdin else arguments.file or "null"))
        appended += ["if defined SUBMIT_FILE", "endif"]  # or old versions call it unused
    for at in range(len(arguments.words) + 1):
        if at == arguments.after_appends:
            words += ["-append", "\n".join(appended)] if appended else []
        if file and at == (arguments.after_appends if arguments.file is None else arguments.file_at):
            handover.file_at = len(words)
            words.append(file)
            if arguments.file is not None:
                continue
        if not (moves_queue and at in arguments.queue_at):
            words += arguments.words[at : at + 1]
    return handover


def _captured_queues(submission: Submission) -> Spans:
    """The statements whose command has run, with its output in its place."""
    queues = submission.as_read.queues.items()
    return {
        span: [f"queue {reading(queue.words)}{literal(queue.head)} {queue.captured}"]
        for span, queue in queues
        if queue.captured
    }


def _ignored(submission: Submission) -> Spans:
    """DAGMan reads a node's file only as far as its first queue statement."""
    description = submission.as_read
    if submission.arguments.first_statement_only and description.goes_on_after_first_statement:
        return {(description.statements[0].end, len(description.source.lines)): []}
    return {}


def _captured_includes(source: Source) -> Spans:
    return {
        span: [_include(included) + reading(included.words)]
        for span, included in source.included.items()
        if included.is_used_up
    }


def _include(source: Source) -> str:
    if source.failure:
        return f"error : {literal(source.failure)}"
    if not source.includes_what_is_used_up:
        return f"include : {source.captured}"
    from ..base.descriptors import in_memory, path_of

    text = _edited(source.lines, {}, _captured_includes(source))
    return f"include : {path_of(in_memory(unix.encode(text)))}"


def _edited(physical: list[str], inserted: dict[int, list[str]], replaced: Spans) -> str:
    ends = dict(replaced.keys())
    pieces: list[str] = []
    done = 0
    for at in sorted({*inserted, *ends}):
        ours = [*inserted.get(at, ()), *(replaced[at, ends[at]] if at in ends else ())]
        pieces += physical[done:at]
        # At the very end, a blank line first: the last one may end in a backslash.
        pieces += ["", *ours] if at == len(physical) else ours
        done = ends.get(at, at)
    return "\n".join([*pieces, *(physical[done:] or [""])])
