"""The items of a queue statement, split into one value per variable."""

from __future__ import annotations

from ..base import reasons
from ..base.errors import Rejected, Unsure
from ..base.streams import is_named_stream, read_part
from .lines import list_items, logical_lines
from .queue import NEW_ITERATOR

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ..base.streams import Caller
    from .queue import Queue

    Row = tuple["str | None", ...]  # None stands for a value that cannot be known

_BLANK = " \t"


def load_rows(queue: Queue, caller: Caller | None, version: tuple[int, ...]) -> list[Row]:
    """Every row, also those outside the statement's slice."""
    items = _items(queue, caller)
    if queue.table is not None and _has_header(queue):
        items = items[1:]
    if (queue.slice.start or 0) < -len(items):
        raise Unsure(reasons.EARLY_SLICE)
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


def read_header(queue: Queue, caller: Caller | None) -> None:
    """The first row of a `queue from table` may name its variables."""
    if _has_header(queue):
        queue.spelled = [name.strip(_BLANK) for row in _items(queue, caller)[:1] for name in row.split(",")]
        queue.variables = [name.lower() for name in queue.spelled]


def _has_header(queue: Queue) -> bool:
    if queue.table not in ("", "csv", "standard"):
        raise Unsure(reasons.TABLE_OPTIONS)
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


def _items(queue: Queue, caller: Caller | None) -> list[str]:
    if queue.source:
        try:
            text = read_part(None) if queue.source == "-" else _read(queue, caller)
        except OSError as error:
            raise Rejected(f"cannot read the queue items: {error.strerror}") from None
        return [line for _, _, line in logical_lines(text.split("\n"), comments=True)]
    if queue.mode == "from":
        return queue.inline
    items = list_items(" ".join(queue.inline))
    return _matching(items, queue.only) if queue.mode == "matching" else items


def _read(queue: Queue, caller: Caller | None) -> str:
    if not queue.captured and ("|" in queue.source or is_named_stream(queue.source)):
        from .capturing import capture  # few statements have a command

        with capture(queue.source, "|" in queue.source, caller) as path:
            queue.captured = path
            return read_part(path)
    return read_part(queue.captured or queue.source)


def _matching(patterns: list[str], only: str) -> list[str]:
    import os  # with `glob`, it takes a tenth as long to load as the real binary runs
    from glob import glob

    found: dict[str, None] = {}
    for pattern in patterns:
        if "\\" in pattern or "[^" in pattern or "[:" in pattern or "/.*" in "/" + pattern:
            raise Unsure(reasons.FILE_PATTERN)
        marked = [os.path.join(path, "") if os.path.isdir(path) else path for path in glob(pattern)]
        for path in sorted(marked, key=os.fsencode):
            if only not in ("files", "dirs") or path.endswith("/") == (only == "dirs"):
                found[path] = None
    return list(found)
