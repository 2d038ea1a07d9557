"""Lines of submit language for the real binary, and the usual case: all jobs get the same new values."""

from __future__ import annotations

from ..language.commands import command_for, command_named, is_attribute
from .escaping import assignment, spelled

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Container

    from ..base.errors import Unsure
    from ..decide.plan import Plan
    from ..submission.submission import Submission

APPEND_CHARS = 30_000  # one argument holds 128 KiB, and a character takes up to four bytes


class Inexpressible(Exception):
    """The real binary cannot be told to change these keys as planned."""

    def __init__(self, reason: Unsure, *keys: str) -> None:
        self.reason = reason
        self.keys = [key.lower() for key in keys]


class Lines:
    def __init__(self, appended: list[str] | None = None) -> None:
        self.appended = appended or []  # the real binary reads them before every queue statement
        self.inserted: dict[int, list[str]] = {}  # by the index of the line that they go before
        self.replaced: dict[tuple[int, int], list[str]] = {}  # by the span of a queue statement


def marking_as_used(plan: Plan, submission: Submission, doubtful: Container[str] = ()) -> list[str]:
    """The real binary reads some commands only for some jobs, and would ask the user about our line."""
    lines = []
    for name in sorted(name for name in plan.changes if not is_attribute(name)):
        command = command_for(name, submission.extended)
        is_simple = name == "requirements" or (command and command.has_a_say_in is not None)
        is_always_read = is_simple and name not in doubtful
        if not is_always_read or any(change and not change.value for change in plan.changes_to(name)):
            lines += [f"if defined {name}", "endif"]
    return lines


def simple_lines(plan: Plan, submission: Submission) -> Lines | None:
    """One line for each change, if all jobs get the same, and nothing of the user's is in the way."""
    description = submission.description
    if not (changes := plan.changes):
        return Lines()
    if len(plan.common) < len(changes):
        return None
    texts = {change.key: spelled(change.value) for change in changes.values()}
    ours = "\n".join(texts.values())
    references = "\n".join([ours * ("$" in ours), *(text for _, text in description.references())]).lower()
    users = description.names | description.read_while_parsing
    for name, change in changes.items():
        command = command_named(name, submission.extended)
        rivals = command.names if command else [name]
        if change.is_clause or name in references or not users.isdisjoint(rivals):
            return None
    if "executable" in changes or len(ours) + sum(map(len, changes)) > APPEND_CHARS // 2:
        return None
    if not description.is_unread and submission.may_be_a_factory:
        return None
    return Lines(
        [*(assignment(key, text) for key, text in texts.items()), *marking_as_used(plan, submission)]
    )
