"""A user's queue statement, with columns of ours before its own."""

from __future__ import annotations

from ..base import reasons
from ..base.errors import Unsure
from .columns import queue_statement
from .escaping import NOTHING, reading

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from ..language.description import Statement
    from ..language.rows import Row
    from .columns import Cells

STEP_COUNTERS = ("Step", "Row", "ItemIndex")


def with_columns(
    statement: Statement,
    columns: dict[str, list[str]],
    steps: int,
    counters: list[str],
    cells: Cells,
    redirected: Callable[[str], str],
) -> list[str]:
    """Each column has a text for each row, or for each of its `steps` jobs. Raises Unsure.

    Where the jobs of a row differ, each gets a row of its own, which gives it the `counters` that it had.
    `redirected` points a reference to a macro that we change at the user's own text.
    """
    queue = statement.queue
    names = [redirected(f"$({name})")[2:-1] for name in queue.spelled]
    theirs = [_fields(row, cells, redirected) for row in statement.rows()]
    reads = redirected(reading(queue.words))
    ours = list(zip(*map(cells.column, columns.values())))
    if steps == 1:
        rows = ((*our_cells, *fields) for our_cells, fields in zip(ours, theirs))
        return queue_statement(reads + queue.count, [*columns, *names], queue.slice, rows)
    used = cells.macro(reading("".join(f"$({name})" for name in counters)))
    ours = [(first + used, *others) for first, *others in ours]
    jobs = (
        (
            *ours[row * steps + step],
            *[str(step if name == "Step" else row) for name in counters],
            *theirs[row],
        )
        for row in statement.selected()
        for step in range(steps)
    )
    return queue_statement(reads + "1", [*columns, *counters, *names], slice(None), jobs)


def _fields(row: Row, cells: Cells, redirected: Callable[[str], str]) -> list[str]:
    """A short row stays short. The last field takes the rest of its line, so it may hold separators."""
    given = [redirected(field) if "$" in field else field for field in row if field is not None]
    if row and not given:
        raise Unsure(reasons.SHORT_ROW)
    fields = [field if field.isalnum() else cells.escaped(field) for field in given[:-1]] + given[-1:]
    if fields and ("\x1f" in fields[-1] or fields[-1] != fields[-1].strip()):
        fields[-1] = cells.escaped(fields[-1])
    if fields and fields[-1].endswith("\\"):
        fields[-1] += NOTHING
    return fields
