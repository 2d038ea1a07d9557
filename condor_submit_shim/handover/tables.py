"""Rows that differ look their values up in a table, so that no queue statement has to be split."""

from __future__ import annotations

from ..errors import Unsure
from ..submission.macros import is_name

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ..kinds import Batch
    from .values import Block, Values

_FEW = 16
_PAGE_DIGITS = 4


def by_row(batch: Batch, jobs: list[Block], values: Values) -> Block:
    """One block for a statement, from one for each of its drafts."""
    block: Block = {}
    keys = dict.fromkeys(key for job in jobs for key in job)
    varying = []
    for key in keys:
        column = [job.get(key, ("", (), False)) for job in jobs]
        if all(value[:2] == column[0][:2] for value in column):
            block[key] = (*column[0][:2], any(value[2] for value in column))
        elif key.lower() in values.unknown or any(text is None or unless for text, unless, _ in column):
            raise Unsure(f"what {key} is in the rows that no rule changes")
        else:
            varying.append((key, [text for text, _, _ in column]))
    if not varying:
        return block

    numbers: dict[tuple[str | None, ...], int] = {}
    kinds = [numbers.setdefault(texts, len(numbers)) for texts in zip(*(texts for _, texts in varying))]
    names = [str(number).zfill(len(str(len(numbers) - 1))) for number in numbers.values()]
    of_slot = [names[kinds[kind]] for kind in batch.kinds]
    table = _kind_by_variable(batch, of_slot, values) or _kind_by_number(batch, of_slot)
    for column_at, (key, _) in enumerate(varying):
        table[key] = f"$(shim.{key}.$(shim.kind))"
        table.update((f"shim.{key}.{name}", texts[column_at] or "") for name, texts in zip(names, numbers))
    return block | {key: (text, (), True) for key, text in table.items()}


def _kind_by_variable(batch: Batch, kinds: list[str], values: Values) -> dict[str, str] | None:
    """As `_kind_by_number`, and cheaper, if a few plain values of one variable tell the kinds apart."""
    statement = batch.statement
    rows, variables = statement.rows(), statement.queue.variables
    for variable, column in {name: at for at, name in enumerate(variables) if batch.steps == 1}.items():
        if variable in values.keys:
            continue  # $(variable) would be our own macro, and the real binary would never return
        pairs = {(rows[row][column] or "", kinds[row]) for row in statement.selected()}
        macros = {f"shim.kind.{value.lower()}": kind for value, kind in sorted(pairs)}
        if len(pairs) == len(macros) <= _FEW and all(is_name(value) for value, _ in pairs):
            return macros | {"shim.kind": f"$(shim.kind.$({variable}))"}
    return None


def _kind_by_number(batch: Batch, kinds: list[str]) -> dict[str, str]:
    """Macros by which `$(shim.kind)` gives each job its entry in `kinds`, numbers of equal width.

    For every job the real binary walks all macros and copies those that it reads. So each digit is
    cut from a long string, and a string is one page of the table.
    """
    # Late materialization expands plain references in advance, but not what a function names.
    slot = "ItemIndex" if "itemindex" not in batch.statement.description.names else "Row"
    macros = {}
    if batch.steps > 1:
        macros["shim.sum"] = f"$INT({slot}) * {batch.steps} + $INT(Step)"
        macros["shim.slot"], slot = "$INT(shim.sum)", "shim.slot"
    size = 10**_PAGE_DIGITS
    digits = [f"shim.digit{place}" for place in range(len(kinds[0]))]
    for place, name in enumerate(digits):
        column = "".join([kind[place] for kind in kinds])
        if len(column) <= size:
            macros[name] = column
        else:  # the slot's last digits are its place on the page, and the others the page
            macros[name] = f"$({name}.page$SUBSTR({slot},0,-{_PAGE_DIGITS}))"
            macros |= {
                f"{name}.page{at // size or ''}": column[at : at + size] for at in range(0, len(column), size)
            }
    if len(kinds) > size:
        macros["shim.offset"], slot = f"$SUBSTR({slot},-{_PAGE_DIGITS})", "shim.offset"
    return macros | {"shim.kind": "".join(f"$SUBSTR({name},{slot},1)" for name in digits)}
