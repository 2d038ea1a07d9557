"""`check --against DIR`: what a policy would do to a folder of submit files."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from ...decide.plan import Plan
from ...policy.model import Policy
from ...rules.checks import CHECKS
from ...rules.notes import REFUSAL, UNDECIDED, WARNING
from ..answer import Json
from .submit_files import PassOver, SubmitFile, SubmitFiles, examples

_NOTES = {"warns": WARNING, "refuses": REFUSAL, "unsure": UNDECIDED}
_COLUMNS = ("matches", "changes", *_NOTES)


class Survey:
    def __init__(self, policy: Policy, directory: Path) -> None:
        self._policy = policy
        self._files = SubmitFiles(directory)
        self._found: dict[tuple[str, str], dict[Path, str]] = defaultdict(dict)  # by name and column
        self._read = len(self._files.each(self._examine))

    def as_json(self) -> Json:
        return {"files": self._read, "rules": self._counts(), **self._files.as_json()}

    def lines(self) -> Iterator[str]:
        counts = self._counts()
        width = max(map(len, counts))
        yield f"\nOf {self._files.total} submit files:\n"
        yield " " * width + "".join(f"{column:>9}" for column in _COLUMNS)
        for name, row in counts.items():
            yield f"{name:{width}}" + "".join(f"{count:9}" for count in row.values())
        for (name, column), messages in self._found.items():
            if column in _NOTES:
                yield f"\n{name} {column} ({len(messages)}):"
                yield from examples(messages)
        yield from self._files.lines()

    def _examine(self, file: SubmitFile) -> None:
        _, plan = file.decide(self._policy)
        if plan.unread and not plan.is_unknowable:
            raise PassOver(plan.unread)
        for name, column, message in _effects(plan):
            self._found[name, column].setdefault(file.path, message)

    def _counts(self) -> dict[str, dict[str, int]]:
        names = [*(rule.name for rule in self._policy.rules), *CHECKS, *(name for name, _ in self._found)]
        return {
            name: {column: len(self._found.get((name, column), ())) for column in _COLUMNS} for name in names
        }


def _effects(plan: Plan) -> Iterator[tuple[str, str, str]]:
    """A rule's or a check's name, a column, and a message."""
    for edits in plan.edits:
        yield from ((name, "matches", "") for name in edits.rules)
        for change in edits.intended_changes().values():
            yield from ((at.name, "changes", "") for at in change.locations)
        for column, kind in _NOTES.items():
            yield from ((note.location.name, column, note.message) for note in edits.intended_notes(kind))
