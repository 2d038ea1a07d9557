"""What the cells of a row mean. One that could mean two things is an error."""

from __future__ import annotations

import re

from ...classad.expression import number
from ...language.commands import size_in_bytes
from .table_rows import Row

_UNIT = r"(?i:[kmgt]i?b?|(mega|giga)?bytes?|[shd%]|(gig|sec|second|min|minute|hr|hour|day|core|[cg]pu)s?)"
# Signs that a cell which has no quotes is not what it seems, each with how to write it.
_ODD_CELLS = {
    r"['\u2018\u2019\u201c\u201e\xab].*": "only plain double quotes keep a word together; use those, or none",
    r"[\[{].*|\\": "write each entry on one line, without brackets or a backslash",
    r"[\w.@-]+;": "remove the semicolon",
    r"(.*\s)?#\s.*": "in a CSV file, a comment needs a line of its own",
}
_ODD_KEYS = {
    r"[<=>]{7}": "finish the merge",
    r"//|;.*": "begin a comment with #",
    r"[-+|>\u2022\u2013]|\d+[.)]": "begin each line with its key, without a bullet or a number",
    r"[\w.@-]+=[^=/]*": "put a space before a value, or double quotes around a key",
    r"[\w.@-]+([,;|\t][\w.@-]*)+": "use one separator in the whole file, and one key to a line",
}
_ODD_KEYS |= _ODD_CELLS
_IS_ODD = re.compile("|".join(_ODD_KEYS))
_ARROWS = ("-", "->", "=>", "|", "\u2013", "\u2192")
_FAILED_FORMULA = re.compile(r"#(N/A|DIV/0!|NAME\?|NULL!|NUM!|REF!|VALUE!)")
_NUMBER_AND_UNIT = re.compile(rf"(?:^| )([\d.]+) ({_UNIT})(?: |$)")
_NUMBER_IN_PARTS = re.compile(rf"\S+\s+-?[1-9]?\d?\d(([, ]\d\d\d)+|,\d\d?){_UNIT}?\s*(#.*)?", re.DOTALL)
_EXPONENT = re.compile(r"-?\d(\.\d+)?E[+-]\d\d", re.ASCII)
_GROUPED = re.compile(
    r"(-?[1-9]\d{0,2}([,.' \xa0\u202f\u2019])\d{3}(?:\2\d{3})*)(?:(?!\2)[.,](\d+))?", re.ASCII
)
_DECIMAL_COMMA = re.compile(r"-?\d+,\d+", re.ASCII)


class Unclear(Exception):
    """The message says how to write the row."""


def values_of(row: Row, separator: str) -> list[str | bool | float]:
    """A typed file has no `separator`. Raises Unclear."""
    key, *cells = row.cells
    if not key:
        raise Unclear("this row has values and no key; give it one, or remove it")
    if not key.isprintable():
        raise Unclear(f"the key {key!a} has a character that does not show; type it again")
    for cell, signs in [(key, _ODD_KEYS), *((cell, _ODD_CELLS) for cell in cells)]:
        if _IS_ODD.fullmatch(cell) and not row.quotes(cell):
            for remedy in (remedy for sign, remedy in signs.items() if re.fullmatch(sign, cell)):
                raise Unclear(f"{cell} is unclear; {remedy}")
    if len(cells) > 1:
        _mind_the_list(row, separator)
    return [_value_of(cell, separator) for cell in cells if cell]


def _mind_the_list(row: Row, separator: str) -> None:
    """Several cells may be one value that has fallen apart."""
    key, *cells = row.cells
    if cells[0] in _ARROWS:
        raise Unclear(f"{cells[0]} would be a value of {key}; remove it")
    if found := _NUMBER_AND_UNIT.search(" ".join(cell.replace(" ", "_") for cell in cells)):
        raise Unclear(
            f"{found[0].strip()} would be a list of two; write a size as 4GB, and a time in seconds"
        )
    if not separator and _NUMBER_IN_PARTS.fullmatch(row.text.strip()):
        raise Unclear(
            f"the value of {key} may be one number or a list; write a number as 1200 or 1.5, "
            "and a list with a comma and a space between its items"
        )


def is_amount(value: object) -> bool:
    if isinstance(value, str):
        return number(value) is not None or size_in_bytes(value) is not None
    return type(value) in (int, float)


def _value_of(cell: str, separator: str) -> str | bool | float:
    """As YAML would read it, and a number also as a spreadsheet shows it."""
    if cell[0] in "-0123456789":
        amount = number(cell if cell.isdigit() else _plain_number(cell, separator not in ("", ",")))
        return cell if amount is None else amount
    if _FAILED_FORMULA.fullmatch(cell):
        raise Unclear(f"{cell} is a spreadsheet's error; mend that cell")
    return {"true": True, "false": False}.get(cell.lower(), cell)


def _plain_number(cell: str, may_have_decimal_commas: bool) -> str:
    if _EXPONENT.fullmatch(cell):
        return str(int(value) if (value := float(cell)).is_integer() and abs(value) < 1 << 53 else value)
    if grouped := _GROUPED.fullmatch(cell):
        digits, mark, fraction = grouped.groups()
        if may_have_decimal_commas and mark in ",." and digits.count(mark) == 1 and not fraction:
            whole_number, small = cell.replace(mark, ""), cell.replace(",", ".") + "0"
            raise Unclear(f"{cell} depends on the country; write {whole_number} or {small}")
        if mark != "." or fraction:  # with points alone it may be a version or an address
            return digits.replace(mark, "") + (f".{fraction}" if fraction else "")
    elif may_have_decimal_commas and _DECIMAL_COMMA.fullmatch(cell):
        return cell.replace(",", ".")
    return cell
