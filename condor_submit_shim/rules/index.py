"""Finds the few rules of a long policy that may match a job, without trying each.

Every entry of a `match` is one bit of a number. Each stage of the index looks at one of the job's
values, and clears the entries whose globs rule that value out. What is left is matched as usual.
"""

from __future__ import annotations

from ..base.errors import Unreadable, Unsure
from ..base.globs import is_pattern
from ..base.many_globs import any_line_matches, as_lines, fixed_part
from . import parts
from .conditions import CONDITIONS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ..job.job import Job
    from ..policy.model import Data

_FEWEST_RULES = 20  # fewer are tried sooner than this module is loaded


def build(rules: list[Data]) -> Data | None:
    """At reload: the index, as plain data."""
    if len(rules) < _FEWEST_RULES:
        return None
    matches: list[list[Data]] = [rule["match"] if rule["sees"] != "edited" else [] for rule in rules]
    entries = [(number, entry) for number, match in enumerate(matches) for entry in match or [{}]]
    stages: dict[tuple[str, str], Data] = {}
    for bit, (_, entry) in enumerate(entries):
        for condition, setting in entry.items():
            if not (found := parts.condition(condition).globs(setting)):
                break  # or the index would read values that the rule never gets to
            key, globs = found
            stage = stages.setdefault((condition, key), {"entries": 0, "plain": {}, "patterns": []})
            stage["entries"] |= 1 << bit
            for glob in globs:
                if is_pattern(glob):
                    stage["patterns"].append((fixed_part(glob), glob, bit))
                else:
                    stage["plain"].setdefault(glob, []).append(bit)
    in_order = sorted(stages.items(), key=lambda item: CONDITIONS.index(item[0][0]))
    return {"rules": [number for number, _ in entries], "stages": in_order}


class Index:
    def __init__(self, data: Data) -> None:
        self._rules: list[int] = data["rules"]  # by entry
        self._stages = [_Stage(condition, key, stage) for (condition, key), stage in data["stages"]]

    def candidates(self, job: Job) -> list[int]:
        """The numbers of the rules, in order."""
        left = (1 << len(self._rules)) - 1
        for stage in self._stages:
            if left & stage.entries:
                left &= ~stage.ruled_out(job)
        numbers = set()
        while left:
            last = left.bit_length() - 1
            numbers.add(self._rules[last])
            left ^= 1 << last
        return sorted(numbers)


class _Stage:
    def __init__(self, condition: str, key: str, data: Data) -> None:
        self.entries: int = data["entries"]
        self._condition, self._key = condition, key
        self._plain: dict[str, list[int]] = data["plain"]
        self._patterns: list[tuple[str, str, int]] = data["patterns"]
        self._last: tuple[list[str] | None, int] = None, 0  # a user's groups are the same for every job

    def ruled_out(self, job: Job) -> int:
        try:
            texts = parts.condition(self._condition).texts(self._key, job)
        except (Unreadable, Unsure):
            return 0  # the rules will find that out for themselves
        if texts != self._last[0]:
            bits = {bit for text in texts for bit in self._plain.get(text, ())}
            lines = as_lines(texts)
            if lines.count("\n") != len(texts) + 1:
                return 0
            for text, glob, bit in self._patterns:
                if text in lines and any_line_matches(lines, glob):
                    bits.add(bit)
            self._last = texts, self.entries & ~sum([1 << bit for bit in bits])
        return self._last[1]
