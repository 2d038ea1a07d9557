"""The words of a queue statement: `queue [count] [variables] [in|from|matching] [slice] items`."""

from __future__ import annotations

from ..base import reasons
from ..base.errors import Rejected, Unsure
from .lines import SPACE, first_word, list_items

# This release brought a new iterator, which reads short rows, blank rows and `queue 0` differently.
NEW_ITERATOR = (23, 10)
_MODES = ("in", "from", "matching")


class Queue:
    """A queue statement. Its items are not looked at until a rule needs one."""

    def __init__(self) -> None:
        self.count = "1"  # an expression
        self.variables: list[str] = []  # in lower case
        self.mode = ""  # in, from or matching
        self.only = ""  # files, dirs or any
        self.table: str | None = None  # the options of `from table(...)`
        self.slice = slice(None)
        self.inline: list[str] = []  # lines of items that stand in the description
        self.source = ""  # or the file that holds them; "(" while their lines are still to come
        self.captured = ""  # a path with the items of a command or a pipe that we have used up
        self.words = ""  # all of the statement, unexpanded
        self.head = ""  # the statement's words before its source
        self.spelled: list[str] = []  # the variables in their letter case, which an attribute keeps

    @property
    def names_a_file(self) -> bool:
        return self.source not in ("", "-") and "|" not in self.source


def queue_arguments(line: str) -> str | None:
    """What follows the keyword, or None if the line is no queue statement."""
    keyword, rest = first_word(line)
    keyword = keyword.lower()
    if keyword == "queue" or (len(keyword) >= 4 and "iterate".startswith(keyword)):
        return rest.lstrip(SPACE)
    return None


def parse_queue(text: str) -> Queue:
    queue = Queue()
    head, queue.mode, items = _split_at_mode(text)
    head = head.strip(SPACE)
    if queue.mode:
        head, names = _split_off_variables(head)
        queue.spelled = list_items(names) or ["Item"]
        queue.variables = [name.lower() for name in queue.spelled]
        items = _take_qualifiers(queue, items.lstrip(SPACE))
        queue.head = text[: len(text) - len(items)]
        _take_items(queue, items)
    queue.count = head.strip(SPACE) or "1"
    if not queue.count.isdigit():
        _check_count(queue.count)
    return queue


def job_count(queue: Queue) -> int:
    """The number of jobs per item."""
    if queue.count.isascii() and queue.count.isdigit() and len(queue.count) < 19:
        return int(queue.count)
    from .functions import integer  # it needs the ClassAd evaluator

    count = integer(queue.count)
    if count is None:
        raise Unsure(reasons.JOB_COUNT)
    return count


def _check_count(count: str) -> None:
    """Catch the common mistakes; an expression beyond our evaluator is the real binary's to judge."""
    from .functions import integer

    value = integer(count)
    if value is None:
        has_call = any(part[-1:].isalpha() for part in count.split("(")[:-1])
        is_arithmetic = not count.strip("0123456789.e+-*/%()<>&|^ ")
        value = 0 if is_arithmetic or (has_call and "#" not in count) else -1
    if value < 0:
        raise Rejected("an invalid queue count")


def _split_at_mode(text: str) -> tuple[str, str, str]:
    start = 0
    for at, char in enumerate(text):
        if char in SPACE or char == "(":
            if text[start:at].lower() in _MODES:
                return text[:start], text[start:at].lower(), text[at:]
            start = at + 1
    return text, "", ""


def _split_off_variables(head: str) -> tuple[str, str]:
    """Names are read from the right, up to whatever cannot be one: that is the count."""
    at = len(head)
    while at:
        end = len(head[:at].rstrip("0123456789"))
        char = head[end - 1 : end]
        if not (char.isascii() and char.isalpha()) and (end < at or char not in SPACE + ",_."):
            break
        at = end - 1
    return head[:at], head[at:]


def _take_qualifiers(queue: Queue, text: str) -> str:
    while True:
        word, rest = first_word(text, SPACE + "(")
        word = word.lower()
        if rest and word in ("files", "dirs", "any") and queue.mode == "matching" and not queue.only:
            queue.only = word
        elif rest and word == "table" and queue.mode == "from":
            queue.table = ""
            if rest.startswith("("):
                queue.table, _, rest = rest[1:].partition(")")
        elif rest and word in ("files", "dirs", "any", "table"):
            raise Rejected("conflicting queue keywords")
        elif rest and text.startswith("["):
            bounds, _, rest = text[1:].partition("]")
            queue.slice = _parse_slice(bounds)
        else:
            return text
        text = rest.lstrip(SPACE)


def _parse_slice(text: str) -> slice:
    try:
        start, stop, step = [*(int(part) if part else None for part in text.split(":")), None, None][:3]
    except ValueError:
        raise Rejected("an invalid slice") from None
    if text.count(":") > 2 or (step is not None and step <= 0):
        raise Rejected("an invalid slice")
    return slice(start, stop, step)


def _take_items(queue: Queue, text: str) -> None:
    if text.startswith("(") and text.endswith(")"):
        queue.inline = [text[1:-1].lstrip(SPACE)]
    elif text.startswith("("):
        queue.inline = [first] if (first := text[1:].lstrip(SPACE)) else []
        queue.source = "("
    elif queue.mode == "from":
        queue.source = text.strip(SPACE)
    else:
        queue.inline = [text]
