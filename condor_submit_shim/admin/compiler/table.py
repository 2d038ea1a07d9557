"""A table while it is read: its entries, and whether they fit each other and the rules that use them."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING, Any

from ...base.globs import is_pattern, matches
from ...policy.fields import regex_problem
from ...policy.findings import Findings
from ...policy.tables import regex_in
from ...policy.templates import ITEMS, KEYS, USERS, VALUES
from .document import Unreadable
from .table_cells import is_amount

if TYPE_CHECKING:
    from ...policy.tables import Entries

MAX_ENTRIES = 1_000_000
MAX_PATTERNS = 10_000
_GLOBS = 100  # that each later key is held against
_MISTAKES = 20  # for one file
_SEVERAL_NAMES = re.compile(r"[,;:|]| .* ")
WORDS_AND_COMMAS = re.compile(r"[A-Za-z][\w.-]*(, ?[A-Za-z][\w.-]*)+")


class Table:
    def __init__(self, name: str, file: str, findings: Findings, has_patterns: bool) -> None:
        self.has_patterns = has_patterns
        self.name = name
        self.file = file
        self.findings = findings
        self.entries: Entries = {}
        self.has_column_names = False
        self._lines: dict[str, int] = {}
        self._bare: list[str] = []  # the keys that were given no value
        self._open_globs: list[str] = []  # those that may hide later keys
        self._in_order = 0  # entries from the first pattern on
        self._mistakes = 0
        self._doubts: set[str] = set()
        self._objections: dict[str, tuple[int, str]] = {}  # by the use for which the table is unfit

    def add(self, line: int, key: str, value: Any) -> None:
        """For an item of a plain list, the value is None."""
        entry = key, key if value is None else value
        regex = regex_in(key) if self.has_patterns else ""
        earlier = self.entries.setdefault(folded := key if regex else key.lower(), entry)
        if self.has_patterns:
            self._mind_a_pattern(line, key, regex)
        if earlier is entry:
            self._lines[folded] = line
            if value is None:
                self._bare.append(folded)
        elif earlier[1] != entry[1] and not (value is None and earlier[0] == earlier[1]):
            self.fail(line, f"{key} has another value on line {self._lines[folded]}; keep one of the two")
        if _SEVERAL_NAMES.search(key) and not regex:
            self.object_to(USERS, line, f"{key} is no user or group; give each name a line of its own")
        if isinstance(value, str) and "," in value and WORDS_AND_COMMAS.fullmatch(value):
            self.object_to(ITEMS, line, f"{value} is one value, and a rule takes it for a list; split it up")
        limit(len(self.entries), line)

    def _mind_a_pattern(self, line: int, key: str, regex: str) -> None:
        if problem := regex and regex_problem(regex):
            self.fail(line, f"{key} is not a regular expression: {problem}")
        hiders = [
            glob for glob in self._open_globs if glob == "*" or (not regex and matches(key.lower(), glob))
        ]
        if hiders:
            self.doubt(line, f"{key} is never reached, since {hiders[0]} comes first; move it up", "hidden")
        if "*" in key and not regex and "?" not in key and "[" not in key and len(self._open_globs) < _GLOBS:
            self._open_globs.append(key.lower())
        self._in_order += bool(self._in_order or regex or is_pattern(key))
        if self._in_order > MAX_PATTERNS:
            message = f"more than {MAX_PATTERNS:,} entries follow the first pattern; put the plain keys first"
            raise Unreadable(line, message)

    def fail(self, line: int, message: str) -> None:
        self._mistakes += 1
        if self._mistakes > _MISTAKES:
            raise Unreadable(line, "there are more mistakes from here on")
        self.findings.fail(self.file, line, message)

    def doubt(self, line: int, message: str, kind: str) -> None:
        """A warning, for the first line of its kind."""
        if kind not in self._doubts:
            self._doubts.add(kind)
            self.findings.warn(self.file, line, message)

    def object_to(self, use: str, line: int, message: str) -> None:
        """An error, if the rules turn out to use the table so."""
        self._objections.setdefault(use, (line, message))

    def mind_its_use(self) -> None:
        """Once the rules are read. Values can only be meant as more keys if no rule looks them up."""
        uses = self.findings.tables[self.name]
        for use, (line, message) in self._objections.items():
            if use in uses and not (use == KEYS and VALUES in uses):
                self.findings.fail(self.file, line, message)

    def mind_a_named_list(self) -> None:
        """Such as `users: [ann, bob]`, or `ann, bob, eve`, as the whole of a file."""
        for folded, (key, value) in self.entries.items() if len(self.entries) == 1 else []:
            if isinstance(value, list):
                message = f"only {key} is a key here, and no rule looks up the rest; give each key a line"
                self.object_to(KEYS, self._lines[folded], message)

    def mind_keys_without_values(self) -> None:
        is_a_mapping = len(self._bare) < len(self.entries)
        for folded in self._bare:
            key, line = self.entries[folded][0], self._lines[folded]
            if re.search(r"[\s=:]", key):
                message = f"all of {key} is one key, with no value; put the file's separator before the value"
                self.object_to(VALUES, line, message)
            if is_a_mapping:
                self.entries[folded] = key, []  # or it would be its own value, as in a plain list
                self.doubt(line, f"{key} has no value, and others have; give it one", "bare")

    def mind_text_among_amounts(self, separator: str) -> None:
        others = {folded: entry for folded, entry in self.entries.items() if not is_amount(entry[1])}
        amounts = len(self.entries) - len(others)
        for folded, (key, value) in others.items() if amounts >= len(others) else []:
            line, message = self._lines[folded], f"the value of {key} is no number, and others are"
            items = value if isinstance(value, list) else []
            if any(map(is_amount, items)) and not all(map(is_amount, items)):
                self.fail(line, f"{message}; give each key a line, and begin a remark with #")
            elif separator == "," and items and type(items[0]) is int and items[0] < 1000:
                self.fail(line, f"{message}; write a number without commas, and a list in YAML")
            elif amounts > 1 and not isinstance(value, bool):
                self.doubt(line, f"{message}; correct it", "text" if value else "bare")


def limit(entries: int, line: int = 1) -> None:
    """Also called with a rough count, which refuses a huge file long before it could be read."""
    if entries > MAX_ENTRIES:
        raise Unreadable(line, f"the table has more than {MAX_ENTRIES:,} entries; use `run` for so many")
