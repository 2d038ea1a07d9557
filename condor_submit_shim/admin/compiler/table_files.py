"""Reads a policy's tables, from its YAML and from files."""

from __future__ import annotations

import json
import math
import re
from pathlib import Path
from typing import Any

from ...policy.fields import Field
from ...policy.templates import KEYS
from . import document, table_cells, table_rows
from .table import MAX_ENTRIES, WORDS_AND_COMMAS, Table, limit
from .table_cells import Unclear
from .table_headings import entries_among
from .table_rows import Row

MAX_BYTES = 64 << 20
_MAX_NODES = 4 * MAX_ENTRIES
_HEADINGS = 10  # lines that may be no entries
_VERSION = re.compile(r"[1-9]\d?\.[1-9]0")


def read_table(field: Field, has_patterns: bool) -> Table:
    """A mapping, a list, or the path of a file."""
    path = Path(field.file).parent / field.text() if field.is_scalar else None
    table = Table(field.name, str(path or field.file), field.findings, has_patterns)
    try:
        if path:
            _from_file(table, field.findings.snapshot.read(path, MAX_BYTES), path.suffix.lower())
        else:
            _from_yaml(table, field)
    except OSError as error:
        field.fail(f"cannot read the table {path}: {error.strerror}; give a path relative to this file")
    except document.Unreadable as error:
        field.findings.fail(table.file, error.line, error.message)
    return table


def _from_file(table: Table, content: bytes, suffix: str) -> None:
    if len(content) > MAX_BYTES:
        raise document.Unreadable(
            1, f"the table is larger than {MAX_BYTES >> 20} MiB; check that this is the right file"
        )
    if not content.strip():
        table.doubt(
            1, "this file is empty, as after a failed export; if it is meant, give it a comment", "empty"
        )
    if suffix in (".yaml", ".yml"):
        limit(len(re.findall(rb"(?m)^[^\s#.-]", content)) or content.count(b"\n- "))
        if node := document.compose(content, MAX_BYTES, _MAX_NODES):
            _from_yaml(table, Field(node, "a table", table.findings, table.file))
            table.mind_a_named_list()
        return
    try:
        text = content.decode().replace("\ufeff", "")  # files that were joined have several marks
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise document.Unreadable(
            line, "this is not UTF-8; save the file as UTF-8 (in a spreadsheet, CSV UTF-8)"
        ) from None
    if "\0" in text:
        raise document.Unreadable(1, "this is not text; save the file as UTF-8")
    if suffix == ".json":
        _from_json(table, text)
        table.mind_a_named_list()
    else:
        _from_rows(table, text, table_rows.separator_of(text) if suffix in (".csv", ".tsv") else "")


def _from_rows(table: Table, text: str, separator: str) -> None:
    limit(text.count("\n") // 2)  # so many empty lines would be slow too
    limit(len(re.findall(r"(?m)^[^\s#,;]", text)) - _HEADINGS)
    rows = (
        table_rows.csv_rows(text, separator) if separator else table_rows.typed_rows(text, table.has_patterns)
    )
    has_one_decimal = bool(re.search(r"\d\.\d(?![\d.])", text))  # so 3.10 is no number padded with a zero
    widths, like_a_list, is_labelled = set(), None, False
    for row in entries_among(rows, table):
        key, *cells = row.cells
        try:
            values = table_cells.values_of(row, separator)
        except Unclear as error:
            table.fail(row.line, str(error))
            continue
        for cell in cells:
            _mind_a_version(table, row.line, cell, is_an_error=has_one_decimal)
            if separator and WORDS_AND_COMMAS.fullmatch(cell):
                table.doubt(row.line, f"{cell} is one value; for a list, give each item its own cell", "cell")
        if values:
            table.add(row.line, key, values if len(values) > 1 else values[0])
        else:
            _add_item(table, row.line, key, is_quoted=row.quotes(key) and not separator)
        widths.add(len(values))
        is_labelled |= row.is_labelled
        like_a_list = like_a_list or (row if values and _may_be_all_keys(row) else None)
    if like_a_list and not (is_labelled or table.has_column_names):
        has_columns = len(widths) == 1 if separator else widths == {1} and "," not in like_a_list.text
        _object_to_several_keys(table, like_a_list, has_columns)
    if not re.search(r"(?m)^\*\s+[^\s,]+\s", text):  # a map file's keys are never in doubt
        table.mind_a_named_list()
    table.mind_keys_without_values()
    table.mind_text_among_amounts(separator)


def _may_be_all_keys(row: Row) -> bool:
    key, value, *_ = row.cells
    is_like_the_key = key[:1].isdigit() == value[:1].isdigit() and " " not in value
    return is_like_the_key and value.lower() not in ("true", "false")


def _object_to_several_keys(table: Table, row: Row, has_columns: bool) -> None:
    if not has_columns or len(table.entries) == 1:  # whole columns are keys and their values
        message = (
            f"only {row.cells[0]} is a key on this line, and no rule looks up the rest; give each key a line "
            "of its own. If the rest is values, add a first line that names the columns, `key` and `value`"
        )
        table.object_to(KEYS, row.line, message)


def _add_item(table: Table, line: int, key: str, is_quoted: bool) -> None:
    if "," in key and not is_quoted and WORDS_AND_COMMAS.fullmatch(key):
        table.fail(line, f"all of {key} would be one key; give each key a line, or use YAML and quotes")
    else:
        table.add(line, key, None)


def _mind_a_version(table: Table, line: int, text: str, is_an_error: bool = False) -> None:
    if _VERSION.fullmatch(text):
        message = f"{text} is read as the number {text[:-1]}; write that, or for text use YAML and quotes"
        table.fail(line, message) if is_an_error else table.doubt(line, message, "version")


def _from_yaml(table: Table, field: Field) -> None:
    if field.is_mapping:
        for key, value in field.raw_entries():
            table.add(key.line, key.text(), read := _yaml_value(value))
            if isinstance(read, float):
                _mind_a_version(table, value.line, value.text())
    elif field.is_scalar and not field.is_null:
        field.fail("a table is a mapping or a list")
    else:
        for item in field.items():
            _add_item(table, item.line, item.text(), is_quoted=bool(getattr(item.node, "style", None)))


def _yaml_value(field: Field) -> Any:
    if field.is_mapping:
        field.fail("a table's value is text, a number, a boolean or a list of those, not a mapping")
    return field.scalar() if field.is_scalar else [item.scalar() for item in field.items()]


def _from_json(table: Table, text: str) -> None:
    class Pairs(list[tuple[str, Any]]):
        pass

    try:
        data = json.loads(text, object_pairs_hook=Pairs)
    except (ValueError, RecursionError) as error:
        message = f"this is not valid JSON: {getattr(error, 'msg', 'it is nested too deeply')}"
        raise document.Unreadable(getattr(error, "lineno", 1), message) from None
    if not isinstance(data, list):
        raise document.Unreadable(1, "a table is an object or an array")
    limit(len(data))
    at, line = 0, 1
    for key, value in data if isinstance(data, Pairs) else ((item, None) for item in data):
        if (found := text.find(json.dumps(key, ensure_ascii=False), at, at + 4096)) >= 0:
            at, line = found + 1, line + text.count("\n", at, found)
        values = [] if not isinstance(data, Pairs) else value if type(value) is list else [value]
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
