"""Reads a policy's tables, from its YAML and from files."""

from __future__ import annotations

import json
import math
import re
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ...policy.fields import Field
from ...policy.findings import Findings
from . import document, table_rows

if TYPE_CHECKING:
    from ...policy.tables import Entries

MAX_BYTES = 64 << 20
MAX_ENTRIES = 1_000_000
_MISTAKES = 20  # for one file
_HEADINGS = 10  # lines that may be no entries


class _Table:
    def __init__(self, file: str, findings: Findings) -> None:
        self.file = file
        self.findings = findings
        self.entries: Entries = {}
        self._lines: dict[str, int] = {}
        self._bare: list[str] = []  # the keys that were given no value
        self._mistakes = 0
        self._doubts: set[str] = set()

    def add(self, line: int, key: str, value: Any) -> None:
        """For an item of a plain list, the value is None."""
        entry = key, key if value is None else value
        earlier = self.entries.setdefault(folded := key.lower(), entry)
        if earlier is entry:
            self._lines[folded] = line
            if value is None:
                self._bare.append(folded)
        elif earlier[1] != entry[1] and not (value is None and earlier[0] == earlier[1]):
            self.fail(line, f"{key} has another value on line {self._lines[folded]}; keep one of the two")
        _limit(len(self.entries), line)

    def fail(self, line: int, message: str) -> None:
        self._mistakes += 1
        if self._mistakes > _MISTAKES:
            raise document.Unreadable(line, "there are more mistakes from here on")
        self.findings.fail(self.file, line, message)

    def doubt(self, line: int, message: str, kind: str) -> None:
        """A warning, for the first line of its kind."""
        if kind not in self._doubts:
            self._doubts.add(kind)
            self.findings.warn(self.file, line, message)

    def mind_the_odd_ones(self) -> None:
        """Entries that are unlike the others are likely slips."""
        for folded in self._bare if len(self._bare) < len(self.entries) else []:
            key = self.entries[folded][0]
            self.entries[folded] = key, []  # or it would be its own value, as in a plain list
            self.doubt(self._lines[folded], f"{key} has no value, and others have; give it one", "bare")
        numbers = sum(type(value) in (int, float) for _, value in self.entries.values())
        if numbers >= max(len(self.entries) / 2, 2):
            for folded, (key, value) in self.entries.items():
                if isinstance(value, list) or (isinstance(value, str) and not table_rows.is_amount(value)):
                    message = f"the value of {key} is no number, and others are; correct it"
                    self.doubt(self._lines[folded], message, "text" if value else "bare")


def read_table(field: Field) -> Entries:
    """A mapping, a list, or the path of a file."""
    if not field.is_scalar:
        return _collect(_Table(field.file, field.findings), lambda table: _from_yaml(table, field))
    path = Path(field.file).parent / field.text()
    try:
        content = field.findings.snapshot.read(path, MAX_BYTES)
    except OSError as error:
        field.fail(f"cannot read the table {path}: {error.strerror}; give a path relative to this file")
        return {}
    return _collect(
        _Table(str(path), field.findings),
        lambda table: _from_file(table, content, path.suffix.lower(), field.name),
    )


def _collect(table: _Table, read: Any) -> Entries:
    try:
        read(table)
    except document.Unreadable as error:
        table.findings.fail(table.file, error.line, error.message)
    return table.entries


def _from_file(table: _Table, content: bytes, suffix: str, name: str) -> None:
    if len(content) > MAX_BYTES:
        raise document.Unreadable(
            1, f"the table is larger than {MAX_BYTES >> 20} MiB; check that this is the right file"
        )
    if not content.strip():
        table.doubt(
            1, "this file is empty, as after a failed export; if it is meant, give it a comment", "empty"
        )
    if suffix in (".yaml", ".yml"):
        _limit(len(re.findall(rb"(?m)^[^\s#.-]", content)) or content.count(b"\n- "))
        if node := document.compose(content, MAX_BYTES, 4 * MAX_ENTRIES):
            _from_yaml(table, Field(node, "a table", table.findings, table.file))
        return
    try:
        text = content.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise document.Unreadable(
            line, "this is not UTF-8; save the file as UTF-8 (in a spreadsheet, CSV UTF-8)"
        ) from None
    if "\0" in text:
        raise document.Unreadable(1, "this is not text; save the file as UTF-8")
    if suffix == ".json":
        _from_json(table, text)
        return
    if (lines := text.count("\n")) > MAX_ENTRIES:
        _limit(lines // 2)  # so many empty lines would be slow too
        _limit(len(re.findall(r"(?m)^[^\s#,;]", text)) - _HEADINGS)
    separator = table_rows.separator_of(text) if suffix in (".csv", ".tsv") else ""
    rows = table_rows.csv_rows(text, separator) if separator else table_rows.plain_rows(text, table)
    for line, (key, *cells) in table_rows.without_headings(rows, name, table):
        values = [table_rows.value_of(cell, separator, line, table) for cell in cells if cell]
        if key:
            table.add(line, key, values if len(values) > 1 else values[0] if values else None)
        else:
            table.fail(line, "this row has values and no key; give it one, or remove it")
    table.mind_the_odd_ones()


def _limit(entries: int, line: int = 1) -> None:
    """Also called with a rough count, which refuses a huge file long before it could be read."""
    if entries > MAX_ENTRIES:
        raise document.Unreadable(
            line, f"the table has more than {MAX_ENTRIES:,} entries; use `run` for so many"
        )


def _from_yaml(table: _Table, field: Field) -> None:
    if field.is_mapping:
        for key, value in field.raw_entries():
            table.add(key.line, key.text(), read := _yaml_value(value))
            if isinstance(read, float):
                table_rows.doubt_a_version(value.text(), value.line, table)
    elif field.is_scalar and not field.is_null:
        field.fail("a table is a mapping or a list")
    else:
        for item in field.items():
            table.add(item.line, item.text(), None)


def _yaml_value(field: Field) -> Any:
    if field.is_mapping:
        field.fail("a table's value is text, a number, a boolean or a list of those, not a mapping")
    return field.scalar() if field.is_scalar else [item.scalar() for item in field.items()]


def _from_json(table: _Table, text: str) -> None:
    class Pairs(list[tuple[str, Any]]):
        pass

    try:
        data = json.loads(text, object_pairs_hook=Pairs)
    except (ValueError, RecursionError) as error:
        message = f"this is not valid JSON: {getattr(error, 'msg', 'it is nested too deeply')}"
        raise document.Unreadable(getattr(error, "lineno", 1), message) from None
    if not isinstance(data, list):
        raise document.Unreadable(1, "a table is an object or an array")
    _limit(len(data))
    at, line = 0, 1
    for key, value in data if isinstance(data, Pairs) else ((item, None) for item in data):
        if (found := text.find(json.dumps(key, ensure_ascii=False), at, at + 4096)) >= 0:
            at, line = found + 1, line + text.count("\n", at, found)
        values = (
            value if type(value) is list else [] if value is None and not isinstance(data, Pairs) else [value]
        )
        if not all(isinstance(item, (str, int, float)) and "\0" not in str(item) for item in [key, *values]):
            table.fail(line, "a table holds only text, numbers, booleans and lists of those")
        elif not all(map(_fits_a_classad, values)):
            table.fail(
                line, f"the value of {key} is not a number that a ClassAd can hold; quote it if it is text"
            )
        else:
            table.add(line, str(key), value)


def _fits_a_classad(value: object) -> bool:
    if isinstance(value, float):
        return math.isfinite(value)
    return not isinstance(value, int) or abs(value) < 1 << 63
