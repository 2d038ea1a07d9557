"""What one reading of a policy has found so far, in all of its files."""

from __future__ import annotations

import difflib
from collections.abc import Iterable
from dataclasses import dataclass, field


@dataclass(frozen=True, order=True)
class Problem:
    file: str
    line: int
    message: str


@dataclass
class Findings:
    version: int = 1
    mistakes: dict[object, Problem] = field(default_factory=dict)  # the first for each node
    warnings: list[Problem] = field(default_factory=list)
    platforms: list[str] = field(default_factory=list)
    tables: list[str] = field(default_factory=list)
    digests: dict[str, str] = field(default_factory=dict)  # of each file that was read

    def fail(self, file: str, line: int, message: str) -> None:
        problem = Problem(file, line, message)
        self.mistakes[problem] = problem


def suggestion(word: str, known: Iterable[str]) -> str:
    names = {name.lower(): name for name in known}
    near = difflib.get_close_matches(word.lower(), names, n=1)
    return f"did you mean {names[near[0]]}?" if near else f"use one of: {', '.join(names.values())}"
