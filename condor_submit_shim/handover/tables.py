"""Rows that differ look their values up in a table, so that no queue statement has to be split.

`$(shim.entry)` gives each job a number, and `shim.KEY.NUMBER` is that job's text for KEY.
Many short, plain texts share one macro instead, `shim.KEY.texts`, from which each job cuts its own.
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
_MANY = 64  # texts; below that, a macro for each costs the real binary less than the cutting does
_SHORT = 99  # characters; the string is copied for every job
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

    table: dict[str, str] = {}
    late = values.jobs[queue.edits[0]].submission.may_materialize_late  # its digest is left the plainer form
    cut = [key for key, texts in columns.items() if not late and _can_be_cut(texts)]
    for key in cut:
        table |= _cut_from_one_text(statement, queue, key, columns[key])
    if rest := {key: texts for key, texts in columns.items() if key not in cut}:
        table |= _macro_for_each_text(statement, queue, values, rest)
    return block | {key: Assignment(text) for key, text in table.items()}, list(columns)


def _can_be_cut(texts: list[str]) -> bool:
    """HTCondor expands the string before it cuts, and counts in bytes."""
    distinct = set(texts)
    return len(distinct) > _MANY and all(
        len(it) <= _SHORT and "$" not in it and it.isascii() and it.isprintable() and it == it.strip()
        for it in distinct
    )


def _cut_from_one_text(statement: Statement, queue: QueuePlan, key: str, texts: list[str]) -> dict[str, str]:
    starts, end = {}, 0
    for text in dict.fromkeys(texts):
        starts[text], end = end, end + len(text)
    name = f"shim.{key}"
    table = {f"{name}.texts": "".join(starts) + _PENDING}
    for part, numbers in (("start", [starts[it] for it in texts]), ("length", [len(it) for it in texts])):
        padded = _padded(numbers)
        of_job = [padded[choice] for choice in queue.choices]
        table |= _by_number(statement, f"{name}.{part}", of_job, queue.steps)
        # Between statements the row's number is an earlier one's, and no number at all would be an error.
        table[f"{name}.{part}"] = "0" + table[f"{name}.{part}"]
    return table | {key: f"$SUBSTR({name}.texts,{name}.start,{name}.length)"}


def _macro_for_each_text(
    statement: Statement, queue: QueuePlan, values: Values, columns: dict[str, list[str]]
) -> dict[str, str]:
    numbers: dict[tuple[str, ...], int] = {}
    of_edits = [numbers.setdefault(texts, len(numbers)) for texts in zip(*columns.values())]
    entries = _padded(list(numbers.values()))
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
        table = _by_number(statement, "shim.entry", of_job, queue.steps)
    for at, key in enumerate(columns):
        table[key] = f"$(shim.{key}.$(shim.entry))"
        table.update((f"shim.{key}.{entry}", texts[at]) for entry, texts in zip(entries, numbers))
    return table


def _padded(numbers: list[int]) -> list[str]:
    width = len(str(max(numbers)))
    return [str(number).zfill(width) for number in numbers]


def _entry_by_variable(statement: Statement, entries: list[str], usable: list[str]) -> dict[str, str] | None:
    """As `_by_number`, and cheaper, if a few plain values of one variable tell the jobs apart."""
    rows = statement.rows()
    columns = {name: at for at, name in enumerate(statement.queue.variables) if name in usable}
    for variable, column in columns.items():
        pairs = {(rows[row][column] or "", entries[row]) for row in statement.selected()}
        macros = {f"shim.entry.{value.lower()}": entry for value, entry in sorted(pairs)}
        if len(pairs) == len(macros) <= _FEW and all(is_name(value) for value, _ in pairs):
            return macros | {"shim.entry": f"$(shim.entry.$({variable}))"}
    return None


def _by_number(statement: Statement, macro: str, entries: list[str], steps: int) -> dict[str, str]:
    """Macros by which `macro` gives each job its own of `entries`, numbers of equal width.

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
    digits = [f"{macro}.digit{place}" for place in range(len(entries[0]))]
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
    return macros | {macro: "".join(f"$SUBSTR({name},{slot},1)" for name in digits)}
