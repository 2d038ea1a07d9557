"""Reads a policy's tables: from its YAML, and from files as people and spreadsheets save them."""

from __future__ import annotations

import csv
import io
import json
import re
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ...classad.expression import number
from ...policy.fields import Field
from ...policy.findings import Findings, Problem
from . import document

if TYPE_CHECKING:
    from ...policy.tables import Entries

MAX_BYTES = 64 << 20
MAX_ENTRIES = 1_000_000
_MISTAKES = 20  # for one file
_SAMPLE = 200  # rows, by which a file's separator and heading are found
_WORD = re.compile(r'"([^"]*)"|([^\s,]+)')
_COLUMN_NAME = re.compile(
    r"(?i)((accounting|unix|job)[ _]?)?"
    r"(key|value|name|user[ _]?(name)?|login|owner|group|tag|project|account|class|limit|id)s?"
)

Row = tuple[int, list[str]]  # a line's number, and its cells


class _Table:
    def __init__(self, file: str, findings: Findings) -> None:
        self.file = file
        self.findings = findings
        self.entries: Entries = {}
        self._lines: dict[str, int] = {}
        self._mistakes = 0

    def add(self, line: int, key: str, value: Any) -> None:
        """For an item of a plain list, the value is None."""
        entry = key, key if value is None else value
        earlier = self.entries.setdefault(folded := key.lower(), entry)
        if earlier is entry:
            self._lines[folded] = line
        elif earlier[1] != entry[1] and not (value is None and earlier[0] == earlier[1]):
            self.fail(line, f"{key} has another value on line {self._lines[folded]}; keep one of the two")
        if len(self.entries) > MAX_ENTRIES:
            raise document.Unreadable(
                line, f"the table has more than {MAX_ENTRIES:,} entries; use `run` for so many"
            )

    def fail(self, line: int, message: str) -> None:
        self._mistakes += 1
        if self._mistakes > _MISTAKES:
            raise document.Unreadable(line, "there are more mistakes from here on")
        self.findings.fail(self.file, line, message)


def read_table(field: Field) -> Entries:
    """A mapping, a list, or the path of a file."""
    if not field.is_scalar:
        return _collect(_Table(field.file, field.findings), lambda table: _from_yaml(table, field))
    path = Path(field.file).parent / field.text()
    try:
        content = document.read(path, MAX_BYTES, field.findings)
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
    if suffix in (".yaml", ".yml"):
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
    if text.count("\n") > 2 * MAX_ENTRIES:
        raise document.Unreadable(
            1, f"the table has more than {MAX_ENTRIES:,} entries; use `run` for so many"
        )
    rows = _csv_rows(text) if suffix in (".csv", ".tsv") else _plain_rows(table, text)
    for line, (key, *values) in _without_headings(table, rows, name):
        if not key:
            table.fail(line, "this row has values and no key; give it one, or remove it")
        typed = [_typed(value) for value in values if value]
        table.add(line, key, typed if len(typed) > 1 else typed[0] if typed else None)


def _from_yaml(table: _Table, field: Field) -> None:
    if field.is_mapping:
        for key, value in field.raw_entries():
            table.add(key.line, key.text(), _yaml_value(value))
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
        data = json.loads(text, object_pairs_hook=Pairs, parse_constant=str)
    except (ValueError, RecursionError) as error:
        message = f"this is not valid JSON: {getattr(error, 'msg', 'it is nested too deeply')}"
        raise document.Unreadable(getattr(error, "lineno", 1), message) from None
    if not isinstance(data, list):
        raise document.Unreadable(1, "a table is an object or an array")
    at, line = 0, 1
    for key, value in data if isinstance(data, Pairs) else ((item, None) for item in data):
        if (found := text.find(json.dumps(key, ensure_ascii=False), at, at + 4096)) >= 0:
            at, line = found + 1, line + text.count("\n", at, found)
        values = (
            value if type(value) is list else [] if value is None and not isinstance(data, Pairs) else [value]
        )
        if not all(isinstance(it, (str, int, float)) and "\0" not in str(it) for it in [key, *values]):
            table.fail(line, "a table holds only text, numbers, booleans and lists of those")
        else:
            table.add(line, str(key), value)


def _plain_rows(table: _Table, text: str) -> Iterator[Row]:
    for line, content in enumerate(io.StringIO(text, newline=None), 1):
        if '"' in content or "#" in content:
            words = list(_words(content))
        else:
            words = content.replace(",", " ").split()
        if words[:1] == ["*"] and len(words) > 1:  # as in HTCondor's map files
            del words[0]
            words[1:] = [item for word in words[1:] for item in word.replace(",", " ").split()]
            if re.fullmatch(r"/.+/[a-zA-Z]?", words[0]):
                table.fail(
                    line, f"{words[0]} is a pattern, and a table has only plain keys; use a rule with `regex`"
                )
        if words:
            yield line, words


def _words(content: str) -> Iterator[str]:
    for found in _WORD.finditer(content):
        if found[2] and found[2].startswith("#"):
            return
        yield found[2] or found[1]


def _csv_rows(text: str) -> Iterator[Row]:
    lines = io.StringIO(text, newline=None)
    declared = re.match(r'(?i)"?sep=(.)"?\s*\n', text)
    sample = [line for line in islice(io.StringIO(text, newline=None), _SAMPLE) if not line.startswith("#")]

    def rows_that_it_splits(separator: str) -> tuple[int, bool]:
        count = sum(len(row) > 1 for line in sample for row in csv.reader([line[:9999]], delimiter=separator))
        return count, separator != ","  # a comma may also stand inside a cell

    separator = declared[1] if declared else max(",;\t|", key=rows_that_it_splits)
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    blank_columns = None
    try:
        for row in islice(reader, bool(declared), None):
            cells = [cell.strip() for cell in row]
            if any(cells) and not cells[0].startswith("#"):
                if blank_columns is None:  # the table may begin in a later column of the sheet
                    blank_columns = next(at for at, cell in enumerate(cells) if cell)
                if not any(cells[:blank_columns]):
                    del cells[:blank_columns]
                yield reader.line_num, [cells[0], *filter(None, cells[1:])]
    except csv.Error as error:
        raise document.Unreadable(
            reader.line_num, f"this is not valid CSV: {error}; check its quotes"
        ) from None


def _without_headings(table: _Table, rows: Iterable[Row], name: str) -> Iterator[Row]:
    rows = iter(rows)
    first = list(islice(rows, _SAMPLE))
    while len(first) > 1 and _is_heading(first[0][1], [cells for _, cells in first[1:]], name):
        line, _ = first.pop(0)
        message = "this line is taken for a heading, and left out; begin it with # to say so"
        table.findings.warnings.append(Problem(table.file, line, message))
    yield from first
    yield from rows


def _is_heading(cells: list[str], others: list[list[str]], name: str) -> bool:
    """Whether the row is unlike all that follow it, as a title or the columns' names are."""
    if all(
        _COLUMN_NAME.fullmatch(cell) or cell.lower() in (name.lower(), name.lower()[:-1]) for cell in cells
    ):
        return True
    body = others[len(others) > 2 :]  # a title may stand above a row of names
    if all(len(row) == 1 for row in body):
        is_prose = len(cells) > 1 or " " in cells[0]
        return len(others) > 1 and is_prose and not any(" " in row[0] for row in body)
    if len(cells) == 1:
        return len(others) > 1 and all(len(row) > 1 for row in body)
    are_numbers = all(len(row) > 1 and number(row[1]) is not None for row in body)
    return len(others) > 1 and are_numbers and number(cells[1]) is None and cells[1].isalpha()


def _typed(cell: str) -> Any:
    """As YAML would read it, where that loses nothing."""
    value = number(cell) if cell[0] in "-0123456789" else None
    return value if value is not None else {"true": True, "false": False}.get(cell.lower(), cell)
