"""The Plan as lines of submit language.

What is the same for every queue statement is appended, and so follows the user's own `-append`.
The rest goes into the description, around its statement.
"""

from __future__ import annotations

from ..errors import Unsure
from ..submission.commands import is_attribute, spellings
from ..submission.reader import COMMAND_LINE
from .values import Values, unchanged, users_text

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from ..kinds import Batch
    from ..plan import Plan
    from ..submission.statement import Description
    from ..submission.whole import Submission
    from .values import Block, Value

_APPEND_CHARS = 30_000  # one argument holds 128 KiB, and a character takes up to four bytes
_NOTHING = "$(shim.nothing)"


class Lines:
    __slots__ = ("appended", "inserted")

    def __init__(self) -> None:
        self.appended: list[str] = []
        self.inserted: dict[int, list[str]] = {}  # by the index of the line that they go before


def spell(plan: Plan, submission: Submission) -> Lines:
    """Raises Unsure if the real binary cannot be told to treat the jobs as the Plan does."""
    lines, description = Lines(), submission.description
    batches = [batch for batch in plan.batches if batch.drafts]
    if not any(draft.changes for draft in plan.drafts):
        return lines
    values = Values(plan)
    blocks = _blocks(batches, values)
    distinct = list({id(block): block for block in blocks}.values())
    shared = {key: it for key, it in blocks[0].items() if all(b.get(key) == it for b in distinct)}
    if sum(len(key) + len(it[0] or "") + 4 for key, it in shared.items()) > _APPEND_CHARS:
        shared = {}
    targets = _targets(values, distinct, submission)

    # A line of the user's own -append would undo ours in the description, so ours is relayed.
    theirs = {name for name, source, _ in description.assignments if source is COMMAND_LINE}
    relayed = {
        key: f"shim.now.{key}"
        for block in distinct
        for key in block
        if key not in shared and key not in targets and key.lower() in theirs
    }
    for key in relayed:
        if key.lower() in values.unknown or any(key not in b or b[key][1] for b in distinct):
            raise Unsure(f"what {key} is after the command line has set it")
        shared[key] = (f"$({relayed[key]})", (), True)

    lines.appended = _assignments(shared.items(), targets)
    if any(len(block) + len(relayed) > len(shared) for block in distinct):
        _insert(lines, batches, blocks, shared.keys() - relayed, {**targets, **relayed})
    _restore(lines, batches, values, targets, description)
    if marks := _mark_used(values, targets, description):
        first = (
            lines.inserted.setdefault(batches[0].statement.first, []) if lines.inserted else lines.appended
        )
        first[:0] = marks
    return lines


def _blocks(batches: list[Batch], values: Values) -> list[Block]:
    """What each statement needs set. Statements that are alike share one object."""
    known: dict[int, Block] = {}
    blocks = []
    for batch in batches:
        if len(batch.drafts) > 1:
            from .tables import by_row  # few submissions need one

            block = by_row(batch, [values.of_job(draft) for draft in batch.drafts], values)
        elif (block := known.get(id(batch.drafts[0]), {})) == {}:
            block = known[id(batch.drafts[0])] = values.of_job(batch.drafts[0])
        blocks.append({**block, **values.of_pinned(batch.statement)} if values.pinned else block)
    return blocks


def _targets(values: Values, blocks: list[Block], submission: Submission) -> dict[str, str]:
    """The keys that are set as SUBMIT.key, which outranks the plain macro and a queue variable.

    It slows every look-up of the real binary's, so it is used only where it is needed.
    """
    statements = submission.description.statements
    wanted = submission.description.outranked.union(*(it.queue.variables for it in statements))
    if len(statements) > 1:
        wanted.add("executable")  # the plain macro's spelling decides where clusters begin
    if submission.may_materialize_late:
        wanted.add("executable")  # old versions put the working directory before the plain one
        if any("$(shim.kind)" in (block.get("requirements", ("",))[0] or "") for block in blocks):
            wanted.add("requirements")  # the plain one is evaluated once, for all jobs
    return {
        key: f"SUBMIT.{key}"
        for name, key in values.keys.items()
        if name in wanted and not is_attribute(key)
        if all(block[key][0] is not None and not block[key][1] for block in blocks)
    }


def _insert(
    lines: Lines, batches: list[Batch], blocks: list[Block], shared: set[str], targets: dict[str, str]
) -> None:
    touched = {key for key, target in targets.items() if target.startswith("shim.")}
    spelled: dict[tuple[int, int], list[str]] = {}
    for batch, block in zip(batches, blocks):
        if (id(block), len(touched)) not in spelled:
            touched.update(key for key, value in block.items() if value[2])
            own = [item for item in block.items() if item[0] in touched and item[0] not in shared]
            spelled[id(block), len(touched)] = _assignments(own, targets)
        lines.inserted[batch.statement.first] = list(spelled[id(block), len(touched)])


def _restore(
    lines: Lines, batches: list[Batch], values: Values, targets: dict[str, str], description: Description
) -> None:
    """Give the user's text back after a statement, where what follows could tell the difference."""
    read = description.read_while_parsing
    watched = [name for name in values.keys if name in values.unknown or read.intersection(spellings(name))]
    for batch in batches[:-1] if watched else []:
        draft = batch.drafts[0]
        restored: Block = {}
        for name in watched:
            key = values.keys[name]
            if any(name in it.changes and not it.changes[name].unless for it in batch.drafts) or name in read:
                text = unchanged(draft, key) if is_attribute(key) else users_text(draft, key)
                restored[key] = (text, (), True)
        if after := _assignments(restored.items(), targets):
            lines.inserted.setdefault(batch.statement.end, [])[:0] = after


def _mark_used(values: Values, targets: dict[str, str], description: Description) -> list[str]:
    """The real binary warns of a macro that nothing has read, as of one that ours outranks."""
    names = [
        spelling
        for name, key in values.keys.items()
        for spelling in spellings(name)[0 if key in targets else 1 :]
        if spelling in description.names and spelling not in description.outranked
    ]
    marks = [line for name in names for line in (f"{name} = $({name})", f"if defined {name}", "endif")]
    return ["if ! defined shim.begun", "shim.begun = true", *marks, "endif"] if marks else []


def _assignments(block: Iterable[tuple[str, Value]], targets: dict[str, str]) -> list[str]:
    by_guard: dict[tuple[str, ...], list[str]] = {}
    for key, (text, unless, _) in block:
        if text is not None:
            by_guard.setdefault(unless, []).append(_assignment(targets.get(key, key), text))
    lines: list[str] = []
    for unless, guarded in by_guard.items():
        lines += [*(f"if ! defined {name}" for name in unless), *guarded, *["endif"] * len(unless)]
    return lines


def _assignment(name: str, text: str) -> str:
    if "\n" in text:
        return f"{name} @=shim\n{text}\n@shim"
    if text[:1] in ("@", " ", "\t"):
        text = _NOTHING + text
    if text[-1:] in ("\\", " ", "\t", "\r"):
        text += _NOTHING
    return f"{name} = {text}"
