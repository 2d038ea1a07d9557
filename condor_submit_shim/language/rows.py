"""The items of a queue statement, split into one value per variable."""

from __future__ import annotations

from ..base.errors import Rejected, Unsure
from ..base.streams import read_part
from .lines import list_items, logical_lines

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .queue import Queue

    Row = tuple["str | None", ...]  # None stands for a value that cannot be known

# This release brought a new iterator, which reads short rows, blank rows and `queue 0` differently.
NEW_ITERATOR = (23, 10)
_BLANK = " \t"


def load_rows(queue: Queue, version: tuple[int, ...]) -> list[Row]:
    """Every row, also those outside the statement's slice."""
    items = _items(queue)
    if queue.table is not None and _has_header(queue):
        items = items[1:]
    if (queue.slice.start or 0) < -len(items):
        raise Unsure("a slice that starts before the first item")
    width = len(queue.variables)
    separators = "," if queue.table not in (None, "standard") else ", \t"
    missing = "" if version >= NEW_ITERATOR else None
    rows: list[Row] = []
    for item in items:
        if not item.strip(_BLANK):
            if missing is None:
                rows.append(("", *[None] * (width - 1)))
            else:  # the previous job's values stay
                rows.append(rows[-1] if rows and queue.slice == slice(None) else (None,) * width)
        elif width == 1:
            rows.append((item.strip(_BLANK) if missing == "" else item,))
        elif "\x1f" in item and missing is None:
            rows.append((None,) * width)
        else:
            fields = _split(item, "\x1f" if "\x1f" in item else separators, width)
            rows.append((*fields, *[missing] * (width - len(fields))))
    return rows


def table_variables(queue: Queue) -> list[str]:
    """The variables of `queue from table`, which its first row may name."""
    if not _has_header(queue):
        return queue.variables
    return [name.strip(_BLANK).lower() for row in _items(queue)[:1] for name in row.split(",")]


def _has_header(queue: Queue) -> bool:
    if queue.table not in ("", "csv", "standard"):
        raise Unsure("a queue table with options")
    return not queue.table


def _split(item: str, separators: str, width: int) -> list[str]:
    fields: list[str] = []
    rest = item.strip(_BLANK)
    while len(fields) < width - 1:
        ends = [end for separator in separators if (end := rest.find(separator)) >= 0]
        if not ends:
            break
        fields.append(rest[: min(ends)].rstrip(_BLANK))
        rest = rest[min(ends) + 1 :].lstrip(_BLANK)
    return [*fields, rest]


def _items(queue: Queue) -> list[str]:
    if queue.unknown:
        raise Unsure(queue.unknown)
    if "|" in queue.source:
        raise Unsure("the output of the command in a queue statement")
    if queue.source:
        try:
            text = read_part(None if queue.source == "-" else queue.source)
        except OSError as error:
            raise Rejected(f"cannot read the queue items: {error.strerror}") from None
        return [line for _, _, line in logical_lines(text.split("\n"), comments=True)]
    if queue.mode == "from":
        return queue.inline
    items = list_items(" ".join(queue.inline))
    return _matching(items, queue.only) if queue.mode == "matching" else items


def _matching(patterns: list[str], only: str) -> list[str]:
    import os  # with `glob`, it takes a tenth as long to load as the real binary runs
    from glob import glob

    found: dict[str, None] = {}
    for pattern in patterns:
        if "\\" in pattern or "[^" in pattern or "[:" in pattern or "/.*" in "/" + pattern:
            raise Unsure("a pattern that C and Python read differently")
        marked = [os.path.join(path, "") if os.path.isdir(path) else path for path in glob(pattern)]
        for path in sorted(marked, key=os.fsencode):
            if only not in ("files", "dirs") or path.endswith("/") == (only == "dirs"):
                found[path] = None
    return list(found)
