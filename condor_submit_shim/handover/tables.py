"""Rows that differ look their values up in a table, so that no queue statement has to be split.

`$(shim.entry)` gives each job a number, and `shim.KEY.NUMBER` is that job's text for KEY.
"""

from __future__ import annotations

from ..language.macros import is_name
from .lines import Inexpressible
from .values import Assignment

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ..decide.plan import QueuePlan
    from ..language.description import Statement
    from .values import Block, Values

_FEW = 16
_PAGE_DIGITS = 4
_PENDING = "$(Process)"


def by_row(statement: Statement, queue: QueuePlan, values: Values) -> tuple[Block, list[str]]:
    """One block for a statement whose jobs differ, and the keys that it looks up."""
    jobs = [values.of_job(edits) for edits in queue.edits]
    block: Block = {}
    columns: dict[str, list[str]] = {}
    for key in dict.fromkeys(key for job in jobs for key in job):
        first, *others = column = [job.get(key) or Assignment("", is_change=False) for job in jobs]
        if all((it.text, it.unless) == (first.text, first.unless) for it in others):
            block[key] = next((it for it in column if it.is_change), first)
        elif key.lower() in values.unknown or any(it.text is None or it.unless for it in column):
            raise Inexpressible(f"what {key} is in the rows that no rule changes", key)
        else:
            columns[key] = [it.text or "" for it in column]
    if not columns:
        return block, []

    numbers: dict[tuple[str, ...], int] = {}
    of_edits = [numbers.setdefault(texts, len(numbers)) for texts in zip(*columns.values())]
    entries = [str(number).zfill(len(str(len(numbers) - 1))) for number in numbers.values()]
    of_job = [entries[of_edits[choice]] for choice in queue.choices]
    # A variable that we outrank would give our own look-up, and the real binary would never return.
    usable = [name for name in statement.queue.variables if name not in values.keys and queue.steps == 1]
    table = _entry_by_variable(statement, of_job, usable)
    if not table:
        submission = values.jobs[queue.edits[0]].submission
        needs_row = "row" in statement.description.names and (
            queue.steps > 1 or len(of_job) > 10**_PAGE_DIGITS
        )
        if needs_row and submission.may_materialize_late and not submission.host.is_before(25, 14):
            raise Inexpressible("the number of a job's row, as the name Row is taken", *columns)
        table = _entry_by_number(statement, of_job, queue.steps)
    for at, key in enumerate(columns):
        table[key] = f"$(shim.{key}.$(shim.entry))"
        table.update((f"shim.{key}.{entry}", texts[at]) for entry, texts in zip(entries, numbers))
    return block | {key: Assignment(text) for key, text in table.items()}, list(columns)


def _entry_by_variable(statement: Statement, entries: list[str], usable: list[str]) -> dict[str, str] | None:
    """As `_entry_by_number`, and cheaper, if a few plain values of one variable tell the jobs apart."""
    rows = statement.rows()
    columns = {name: at for at, name in enumerate(statement.queue.variables) if name in usable}
    for variable, column in columns.items():
        pairs = {(rows[row][column] or "", entries[row]) for row in statement.selected()}
        macros = {f"shim.entry.{value.lower()}": entry for value, entry in sorted(pairs)}
        if len(pairs) == len(macros) <= _FEW and all(is_name(value) for value, _ in pairs):
            return macros | {"shim.entry": f"$(shim.entry.$({variable}))"}
    return None


def _entry_by_number(statement: Statement, entries: list[str], steps: int) -> dict[str, str]:
    """Macros by which `$(shim.entry)` gives each job its own of `entries`, numbers of equal width.

    For every job the real binary walks all macros and copies those that it reads. So each digit is
    cut from a long string, and a string is one page of the table.
    """
    # For a job factory, a function is worked out in advance unless its first operand is a counter
    # other than ItemIndex, or holds one. Hence Row where the user has left it free, and the _PENDING.
    slot = "Row" if "row" not in statement.description.names else "ItemIndex"
    macros = {}
    if steps > 1:
        macros["shim.sum"] = f"$INT({slot}) * {steps} + $INT(Step)"
        macros["shim.slot"], slot = "$INT(shim.sum)", "shim.slot"
    size = 10**_PAGE_DIGITS
    digits = [f"shim.digit{place}" for place in range(len(entries[0]))]
    for place, name in enumerate(digits):
        column = "".join([entry[place] for entry in entries])
        if len(column) <= size:
            macros[name] = column + _PENDING
        else:  # the slot's last digits are its place on the page, and the others the page
            macros[name] = f"$({name}.page$SUBSTR({slot},0,-{_PAGE_DIGITS}))"
            macros |= {
                f"{name}.page{at // size or ''}": column[at : at + size] + _PENDING
                for at in range(0, len(column), size)
            }
    if len(entries) > size:
        macros["shim.offset"], slot = f"$SUBSTR({slot},-{_PAGE_DIGITS})", "shim.offset"
    return macros | {"shim.entry": "".join(f"$SUBSTR({name},{slot},1)" for name in digits)}
