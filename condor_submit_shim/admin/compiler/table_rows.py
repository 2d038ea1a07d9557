"""The rows of a table that was typed, or saved by a spreadsheet: its separators, headings and numbers."""

from __future__ import annotations

import csv
import io
import re
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Protocol

from ...classad.expression import number
from ...language.commands import size_in_bytes
from . import document

_SAMPLE = 200  # rows, by which a file's separator and heading are found
_COMMENTS = ("#", "```")
_WORD = re.compile(r'"([^"]*)"|([^\s,]+)')
_AFTER_KEY = re.compile(r'(\s*(?:"[^"]*"|[^\s",;#*]+?))(?:\s*;|\s*:(?=\s)|\s+=)')
_COLUMN_NAME = re.compile(
    r"(?i)((accounting|unix|job)[ _]?)?"
    r"(key|value|name|user[ _]?(name)?|login|owner|group|tag|project|account|class|limit|id)s?"
)
_FAILED_FORMULA = re.compile(r"#(N/A|DIV/0!|NAME\?|NULL!|NUM!|REF!|VALUE!)")
_WORDS_IN_A_CELL = re.compile(r"[A-Za-z][\w.-]*(, ?[A-Za-z][\w.-]*)+")
_EXPONENT = re.compile(r"-?\d(\.\d+)?E[+-]\d\d", re.ASCII)
_GROUPED = re.compile(
    r"(-?[1-9]\d{0,2}([,.' \xa0\u202f\u2019])\d{3}(?:\2\d{3})*)(?:(?!\2)[.,](\d+))?", re.ASCII
)
_DECIMAL_COMMA = re.compile(r"-?\d+,\d+", re.ASCII)

Row = tuple[int, list[str]]  # a line's number, and its cells


class Remarks(Protocol):
    def fail(self, line: int, message: str) -> None: ...
    def doubt(self, line: int, message: str, kind: str) -> None: ...


def plain_rows(text: str, remarks: Remarks) -> Iterator[Row]:
    for line, content in enumerate(io.StringIO(text, newline=None), 1):
        if (";" in content or ":" in content or "=" in content) and (found := _AFTER_KEY.match(content)):
            rest = content[found.end() :]  # as in `key: value`, `key = value` and `key;value;value`
            content = f"{found[1]} {rest.replace(';', ' ') if found[0].endswith(';') else rest}"
        is_simple = '"' not in content and "#" not in content and "`" not in content
        words = content.replace(",", " ").split() if is_simple else list(_words(content))
        if words[:1] == ["*"] and len(words) > 1:  # as in HTCondor's map files
            del words[0]
            words[1:] = [item for word in words[1:] for item in word.replace(",", " ").split()]
            if re.fullmatch(r"/.+/[a-zA-Z]?", words[0]):
                remarks.fail(
                    line, f"{words[0]} is a pattern, and a table has only plain keys; use a rule with `regex`"
                )
        elif len(words) == 1 and is_simple and "=" in words[0]:
            message = f"all of {words[0]} is one key; put a space before a value, or quotes around a key"
            remarks.doubt(line, message, "=")
        if words:
            yield line, words


def _words(content: str) -> Iterator[str]:
    for found in _WORD.finditer(content):
        if found[2] and found[2].startswith(_COMMENTS):
            return
        yield found[2] or found[1]


def separator_of(text: str) -> str:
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
    reader = csv.reader(
        io.StringIO(text, newline=None), delimiter=separator, skipinitialspace=True, strict=True
    )
    blank_columns = None
    try:
        for row in islice(reader, bool(_declared(text)), None):
            cells = [cell.strip() for cell in row]
            if any(cells) and not cells[0].startswith(_COMMENTS):
                if blank_columns is None:  # the table may begin in a later column of the sheet
                    blank_columns = next(at for at, cell in enumerate(cells) if cell)
                if not any(cells[:blank_columns]):
                    del cells[:blank_columns]
                yield reader.line_num, [cells[0], *filter(None, cells[1:])]
    except csv.Error as error:
        raise document.Unreadable(
            reader.line_num, f"this is not valid CSV: {error}; check its quotes"
        ) from None


def without_headings(rows: Iterable[Row], name: str, remarks: Remarks) -> Iterator[Row]:
    """Titles may stand above one row of column names. What follows that row is entries."""
    rows = iter(rows)
    first = list(islice(rows, _SAMPLE))
    while first:
        line, cells = first[0]
        others = [cells for _, cells in first[1:]]
        has_names = _names_columns(cells, others, name)
        if not (has_names or _is_title(cells, others)):
            break
        del first[0]
        columns = f", with the keys under {cells[0]} and their values under {', '.join(cells[1:])}"
        remarks.doubt(
            line,
            f"this line is taken for a heading{columns if has_names and cells[1:] else ''}, and left out; "
            "begin it with # to say so, or move it down if it is an entry",
            f"line {line}",
        )
        if has_names and (cells[1:] or not others or len(others[0]) == 1):
            break
    yield from first
    yield from rows


def _names_columns(cells: list[str], others: list[list[str]], name: str) -> bool:
    if all(
        _COLUMN_NAME.fullmatch(cell) or cell.lower() in (name.lower(), name.lower()[:-1]) for cell in cells
    ):
        return bool(others or cells[1:])
    are_amounts = sum(len(row) > 1 and row[1].lstrip("-")[:1].isdigit() for row in others) > len(others) * 0.7
    is_word = len(cells) > 1 and not any(map(str.isdigit, cells[1]))
    is_last = bool(others) and len(others[0]) > 1 and any(map(str.isdigit, others[0][1]))
    return len(others) > 1 and are_amounts and is_word and is_last


def _is_title(cells: list[str], others: list[list[str]]) -> bool:
    """Whether the row is unlike all that follow it."""
    body = others[len(others) > 2 :]  # it may stand above a row of names
    if len(others) < 2:
        return False
    if all(len(row) == 1 for row in body):
        return (len(cells) > 1 or " " in cells[0]) and not any(" " in row[0] for row in body)
    if len(cells) == 1:
        return all(len(row) > 1 for row in body)
    is_prose = len(cells) > 2 and not cells[1][0].isdigit()
    return is_prose and all(len(row) == 2 and is_amount(row[1]) for row in body)


def is_amount(text: str) -> bool:
    return number(text) is not None or size_in_bytes(text) is not None


def value_of(cell: str, separator: str, line: int, remarks: Remarks) -> str | bool | float:
    """As YAML would read it, and a number also as a spreadsheet shows it. A typed file has no `separator`."""
    if cell[0] in "-0123456789":
        return _number(cell, separator, line, remarks)
    if _FAILED_FORMULA.fullmatch(cell):
        remarks.fail(line, f"{cell} is a spreadsheet's error; mend that cell")
    elif "," in cell and separator and _WORDS_IN_A_CELL.fullmatch(cell):
        remarks.doubt(line, f"{cell} is one value; for a list, give each item a cell of its own", "cell")
    return {"true": True, "false": False}.get(cell.lower(), cell)


def _number(cell: str, separator: str, line: int, remarks: Remarks) -> str | float:
    if cell.isdigit():  # by far the most common
        return cell if (whole := number(cell)) is None else whole
    text, may_have_decimal_commas = cell, separator not in ("", ",")
    if _EXPONENT.fullmatch(cell):
        return int(value) if (value := float(cell)).is_integer() and abs(value) < 1 << 53 else value
    if grouped := _GROUPED.fullmatch(cell):
        digits, mark, fraction = grouped.groups()
        if may_have_decimal_commas and mark in ",." and digits.count(mark) == 1 and not fraction:
            whole_number, small = cell.replace(mark, ""), cell.replace(",", ".") + "0"
            remarks.fail(line, f"{cell} depends on the country; write {whole_number} or {small}")
        elif mark != "." or fraction:  # with points alone it may be a version or an address
            text = digits.replace(mark, "") + (f".{fraction}" if fraction else "")
    elif may_have_decimal_commas and _DECIMAL_COMMA.fullmatch(cell):
        text = cell.replace(",", ".")
    if (amount := number(text)) is None:
        return cell
    doubt_a_version(cell, line, remarks)
    return amount


def doubt_a_version(text: str, line: int, remarks: Remarks) -> None:
    if re.fullmatch(r"[1-9]\d?\.[1-9]0", text):
        message = f"{text} is read as the number {text[:-1]}; write that, or for text use YAML and quotes"
        remarks.doubt(line, message, "version")
