"""What one reading of a policy has found so far, in all of its files."""

from __future__ import annotations

from dataclasses import dataclass, field

from .snapshot import Snapshot
from .templates import TemplateReader


@dataclass(frozen=True, order=True)
class Problem:
    file: str
    line: int
    message: str


@dataclass(frozen=True)
class GivenValue:
    """One that `set` or `default` gives a command."""

    file: str
    line: int
    key: str
    template: list[str]


@dataclass
class Findings:
    placeholders: type[TemplateReader] = TemplateReader
    mistakes: dict[object, Problem] = field(default_factory=dict)  # the first for each node
    warnings: list[Problem] = field(default_factory=list)
    values: list[GivenValue] = field(default_factory=list)
    platforms: list[str] = field(default_factory=list)
    tables: dict[str, set[str]] = field(default_factory=dict)  # with what rules read of each
    snapshot: Snapshot = field(default_factory=Snapshot)  # every file is read through it

    def fail(self, file: str, line: int, message: str) -> None:
        problem = Problem(file, line, message)
        self.mistakes[problem] = problem

    def warn(self, file: str, line: int, message: str) -> None:
        self.warnings.append(Problem(file, line, message))
