"""Leaves out a table's title and its column names. They are known by their words, not by shape alone."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import chain, islice

from ...policy.templates import USERS, VALUES
from .table import Table
from .table_cells import is_amount
from .table_rows import Row

_SAMPLE = 200  # rows, with which the first is compared
_REMARKS = "note|comment|remark|reason|status"
_COLUMN_NAME = re.compile(
    r"(?i)((accounting|unix|job|max|run)[ _]?)?"
    r"(key|value|name|user[ _]?(name)?|login|owner|group|tag|project|account|class|limit|id"
    rf"|memory|disk|cpu|gpu|time|second|hour|cap|quota|priority|{_REMARKS})s?( ?\(.*\))?"
)
_WORD_OF_A_TITLE = re.compile(r"(?i)of|for|from|by|per|and|the|list|table|20\d\d\S*|.*:")


def entries_among(rows: Iterator[Row], table: Table) -> Iterator[Row]:
    top, headings = list(islice(rows, _SAMPLE)), []
    while top and not table.has_column_names:
        row, below = top[0], [row.cells for row in top[1:]]
        if _names_the_columns(row.cells, below, table.name):
            table.has_column_names = len(row.cells) > 1
            _mind_the_columns(row, table)
        elif row.is_labelled or not _stands_out(row.cells, below, table.name):
            break
        elif not _is_title(row.cells, below, table.name):
            message = "this line may be a heading or an entry; begin a heading with #, and move an entry down"
            table.fail(row.line, f"{message}, with one key to a line")
        key, *values = row.cells
        columns = f", with the keys under {key} and their values under {', '.join(values)}"
        table.doubt(
            row.line,
            f"this line is taken for a heading{columns if table.has_column_names else ''}, and left out; "
            "begin it with # to say so, or move it down if it is an entry",
            f"line {row.line}",
        )
        headings.append(top.pop(0).cells)
        if len(row.cells) == 1 and _is_name(key, table.name) and len(below[0]) == 1:
            break  # what follows a column's name is entries
    # Files that were joined repeat their heading.
    return (row for row in chain(top, rows) if row.cells not in headings)


def _mind_the_columns(names: Row, table: Table) -> None:
    first, *others = map(str.lower, names.cells)
    for name in others:
        if re.fullmatch(f"({_REMARKS})s?", name) and len(others) > 1:
            table.object_to(VALUES, names.line, f"the column {name} would be part of each value; remove it")
        if re.match("user|login|owner", name) and not re.search("user|login|owner|group|name|key|id", first):
            table.object_to(USERS, names.line, f"the keys are in the first column; move {name} there")


def _is_name(cell: str, table_name: str) -> bool:
    return bool(_COLUMN_NAME.fullmatch(cell)) or cell.lower() == table_name.lower()


def _names_the_columns(cells: list[str], below: list[list[str]], table_name: str) -> bool:
    names = [_is_name(cell, table_name) or f"{cell}s".lower() == table_name.lower() for cell in cells]
    if len(cells) == 1:
        return bool(below) and _is_name(cells[0], table_name) and cells[0] != "users"  # a Unix group
    return all(names) or (_is_text_above_amounts(cells, below) and (names[0] or names == [False, True]))


def _stands_out(cells: list[str], below: list[list[str]], table_name: str) -> bool:
    """Whether the row is unlike those below it, so that it may be no entry."""
    if len(cells) == 1 and below and (cells[0] == "users" or f"{cells[0]}s".lower() == table_name.lower()):
        return True
    if len(below) < 2:
        return False
    body = below[len(below) > 2 :]  # it may stand above a row of names
    if all(len(row) == 1 and " " not in row[0] for row in body):
        return len(cells) > 1 or " " in cells[0]
    return all(len(row) > 1 for row in body) if len(cells) == 1 else _is_text_above_amounts(cells, body)


def _is_text_above_amounts(cells: list[str], below: list[list[str]]) -> bool:
    amounts = sum(len(row) > 1 and (is_amount(row[1]) or row[1][:1].isdigit()) for row in below)
    return len(below) > 1 and amounts > len(below) * 0.7 and not any(map(str.isdigit, cells[1]))


def _is_title(cells: list[str], below: list[list[str]], table_name: str) -> bool:
    words = " ".join(cells).split()
    if len(cells) == 1 and (len(words) > 1 or _names_the_columns(below[0], below[1:], table_name)):
        return True
    has_known_word = any(_WORD_OF_A_TITLE.fullmatch(word) or _is_name(word, table_name) for word in words)
    return has_known_word and (words[0][:1].isupper() or words[-1].endswith(":"))
