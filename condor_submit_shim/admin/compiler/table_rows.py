"""The rows of a table that was typed, or saved by a spreadsheet."""

from __future__ import annotations

import csv
import io
import re
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from .document import Unreadable

_SAMPLE = 200  # lines, by which a file's separator is chosen
_COMMENTS = ("#", "```")
_LABEL = re.compile(
    r'\s*\*\s+(?=\S)|\s*("[^"]*"|[^\s",;#*]+?)(?:\s*:(?=\s)|\s+=(?!>))'
)  # `* `, `key:`, `key =`
_REGEX_KEY = re.compile(r"\s*(\*\s+)?(/(?:\\.|[^/\\])+/i?):?(?:\s+|$)")
_KEY_AND_SEMICOLON = re.compile(r'\s*("[^"]*"|[^\s",;#*]+)\s*;')
_KEY_AND_LIST = re.compile(r"\s*[^\s,]+\s+[^\s,]+,")
_BETWEEN_WORDS = re.compile(r'("[^"]*")|(?:^|[\s,]+)(?:#|```).*|[\s,]+')


class Row(NamedTuple):
    line: int
    cells: list[str]  # the key, and then its values
    text: str  # as it was written
    is_labelled: bool = False  # its form shows which cell is the key, as in `key: value`

    def quotes(self, cell: str) -> bool:
        return f'"{cell}"' in self.text


def typed_rows(text: str, has_patterns: bool) -> Iterator[Row]:
    """Words that stand apart by white space or commas."""
    is_unfinished = False
    for line, written in enumerate(io.StringIO(text, newline=None), 1):
        if has_patterns and (row := _of_a_pattern(written, line)):
            yield row
            continue
        label = _LABEL.match(written)
        cells = _words(f"{label[1] or ''} {written[label.end() :]}" if label else written, line)
        if cells and label and not label[1]:
            cells = _of_a_map_file(cells, line)
        if cells and is_unfinished and written[0].isspace():
            raise Unreadable(line, "this line seems to continue the one above; write each entry on one line")
        is_unfinished = len(cells) > 1 and written.rstrip().endswith(",")
        if cells:
            yield Row(line, cells, written, is_labelled=bool(label or _KEY_AND_LIST.match(written)))


def _of_a_pattern(written: str, line: int) -> Row | None:
    """A regular expression may hold any separator. And `* VALUE` is the glob, and no map file's line."""
    if found := _REGEX_KEY.match(written):
        key, values = found[2], _words(written[found.end() :], line)
        if found[1]:
            values = " ".join(values).replace(",", " ").split()
        return Row(line, [key, *values], f'"{key}" {written[found.end() :]}', is_labelled=True)
    cells = _words(written, line) if written.lstrip().startswith("*") else []
    if cells and cells[0] in ("*", "*:") and (len(cells) == 2 or cells[0] == "*:"):
        return Row(line, ["*", *cells[1:]], written, is_labelled=True)
    return None


def _words(text: str, line: int) -> list[str]:
    if _KEY_AND_SEMICOLON.match(text):
        text = text.replace(";", " ")
    text = _BETWEEN_WORDS.sub(lambda found: found[1] or " ", text).strip()
    try:
        return next(csv.reader([text], delimiter=" ", strict=True))
    except csv.Error as error:
        raise Unreadable(line, f"this line cannot be read: {error}; check its quotes") from None


def _of_a_map_file(cells: list[str], line: int) -> list[str]:
    """What follows the `*` with which HTCondor's map files begin a line. They may quote a whole list."""
    key, *values = cells
    if re.fullmatch(r"/.+/[a-zA-Z]?", key):
        raise Unreadable(
            line, f"{key} is a pattern, and a table has only plain keys; put it under `patterns`"
        )
    if not values and key[:1].isdigit():
        raise Unreadable(line, "* does not stand for all other keys; it does under `patterns`")
    return [key, *" ".join(values).replace(",", " ").split()]


def separator_of(text: str) -> str:
    """The one that the file declares, as Excel does, or else the one that splits the most lines."""
    if declared := _declared(text):
        return declared
    lines = islice(io.StringIO(text, newline=None), _SAMPLE)
    sample = [line[:9999] for line in lines if not line.startswith("#")]

    def rows_that_it_splits(separator: str) -> tuple[int, bool]:
        count = sum(len(row) > 1 for line in sample for row in csv.reader([line], delimiter=separator))
        return count, bool(count) and separator != ","  # a comma may also stand inside a cell

    return max(",;\t|", key=rows_that_it_splits)


def _declared(text: str) -> str:
    found = re.match(r'(?i)"?sep=(.)"?\s*\n', text)
    return found[1] if found else ""


def csv_rows(text: str, separator: str) -> Iterator[Row]:
    # A quote in a comment must not swallow the lines after it.
    lines = ["\n" if line.startswith("# ") else line for line in io.StringIO(text, newline=None)]
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    blank_columns = None
    try:
        for row in islice(reader, bool(_declared(text)), None):
            cells = [cell.strip() for cell in row]
            if any(cells) and not cells[0].startswith(_COMMENTS):
                if blank_columns is None:  # the table may begin in a later column of the sheet
                    blank_columns = next(at for at, cell in enumerate(cells) if cell)
                if not any(cells[:blank_columns]):
                    del cells[:blank_columns]
                yield Row(reader.line_num, [cells[0], *filter(None, cells[1:])], lines[reader.line_num - 1])
    except csv.Error as error:
        raise Unreadable(reader.line_num, f"this is not valid CSV: {error}; check its quotes") from None
