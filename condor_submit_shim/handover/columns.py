"""Where the jobs of one statement differ, each row brings its own texts, in further columns.

That costs the real binary linear time, where a macro for each row would cost quadratic time. No
statement is split, so clusters and stdout stay the user's.
"""

from __future__ import annotations

from ..language.macros import find_reference
from .escaping import NOTHING, PENDING, assignment

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence

_SHARED_TEXTS = 16  # of each column, so many texts get a macro, to which their rows refer
# What would end a cell, and the macro that stands for it.
_SEPARATORS = {" ": "shim.s", ",": "shim.c", "\t": "shim.t", "\x1f": "shim.u"}
_ESCAPES = {ord(char): f"$({name})" for char, name in _SEPARATORS.items()}


def column_name(number: int) -> str:
    """A queue variable's name holds no digit."""
    return "shim.row." + "".join(chr(ord("a") + int(digit)) for digit in str(number))


def without_common_ends(texts: list[str]) -> tuple[str, list[str], str]:
    """What all begin with, their middles, and what all end with. No reference is cut in two.

    What is left seldom has a space or a comma, whose escapes take the real binary long to expand.
    """
    start = _common_start(min(texts), max(texts)).partition("$")[0]
    backwards = [text[len(start) :][::-1] for text in texts]
    end = _common_start(min(backwards), max(backwards)).partition(")")[0].partition("$")[0][::-1]
    return start, [text[len(start) : len(text) - len(end)] for text in texts], end


def _common_start(first: str, last: str) -> str:
    same = next((at for at, pair in enumerate(zip(first, last)) if pair[0] != pair[1]), len(first))
    return first[:same].partition("\n")[0]


class Cells:
    """Turns texts of submit language into cells, and collects the macros that those refer to."""

    def __init__(self) -> None:
        self._macros: dict[str, str] = {}  # by their text
        self._lines: list[str] = []
        self._has_escapes = False

    def column(self, texts: Sequence[str]) -> list[str]:
        """A column of ours, which may come first in its row."""
        counts: dict[str, int] = {}
        for text in texts:
            counts[text] = counts.get(text, 0) + 1
        commonest = sorted(counts, key=counts.__getitem__, reverse=True)[:_SHARED_TEXTS]
        cells = {text: self.macro(text) for text in commonest if counts[text] > 1 and not text.isalnum()}
        return [
            cells.get(text) or self.escaped(NOTHING + text if text[:1] in "#)" else text) for text in texts
        ]

    def escaped(self, text: str) -> str:
        if " " not in text and "," not in text and text.isprintable() and not text.endswith("\\"):
            return text
        if "\n" in text or text.endswith("\\") or any(f"${char}" in text for char in _SEPARATORS):
            return self.macro(text)
        cell, at = "", 0
        while "$" in text and (reference := find_reference(text, at)):
            begin, end = reference[:2]
            whole = text[begin:end]  # a separator inside it must stay as it is
            cell += text[at:begin].translate(_ESCAPES) + (
                self.macro(whole) if " " in whole or "," in whole else whole
            )
            at = end
        cell += text[at:].translate(_ESCAPES)
        if cell != text and not self._has_escapes:
            self._has_escapes = True
            self._lines += [f"{name} = {PENDING}{char}{PENDING}" for char, name in _SEPARATORS.items()]
        return cell

    def new_lines(self) -> list[str]:
        """They define the macros of the cells since the last call."""
        lines, self._lines = self._lines, []
        return lines

    def macro(self, text: str) -> str:
        if text not in self._macros:
            self._macros[text] = f"$(shim.text.{len(self._macros)})"
            self._lines.append(assignment(self._macros[text][2:-1], text))
        return self._macros[text]


def queue_statement(
    count: str, variables: Sequence[str], selection: slice, rows: Iterable[Sequence[str]]
) -> list[str]:
    bounds = ":".join(
        "" if bound is None else str(bound) for bound in (selection.start, selection.stop, selection.step)
    )
    chosen = "" if selection == slice(None) else f"[{bounds.removesuffix(':')}] "
    return [f"queue {count} {','.join(variables)} from {chosen}(", *map(",".join, rows), ")"]
