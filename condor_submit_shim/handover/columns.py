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


_AFTER_A_DOLLAR = [f"${char}" for char in _SEPARATORS]  # where its macro would read as $$(...)


def column_name(number: int) -> str:
    """A queue variable's name holds no digit."""
    return "shim.row." + "".join(chr(ord("a") + int(digit)) for digit in str(number))


def without_common_ends(texts: list[str]) -> tuple[str, list[str], str]:
    """What all begin with, their middles, and what all end with. No reference is cut in two.

    What is left seldom has a space or a comma, whose escapes take the real binary long to expand.
    """
    start = _whole_references(_common_start(min(texts), max(texts)))
    backwards = [text[len(start) :][::-1] for text in texts]
    end = _common_start(min(backwards), max(backwards))
    if any("$" in text[len(end) :] for text in backwards):  # a reference may reach into the end
        end = end.partition(")")[0].partition("$")[0]
    return start, [text[len(start) : len(text) - len(end)] for text in texts], end[::-1]


def _whole_references(start: str) -> str:
    """Up to its first dollar sign that does not begin one."""
    at = 0
    while (dollar := start.find("$", at)) >= 0:
        reference = find_reference(start, dollar)
        if not reference or reference[0] > dollar or "$" in reference[3]:
            return start[:dollar]
        at = reference[1]
    return start


def _common_start(first: str, last: str) -> str:
    same = next((at for at, pair in enumerate(zip(first, last)) if pair[0] != pair[1]), len(first))
    return first[:same].partition("\n")[0]


class Cells:
    """Turns texts of submit language into cells, and collects the macros that those refer to."""

    def __init__(self, is_for_a_factory: bool = False) -> None:
        self._nothing = PENDING if is_for_a_factory else NOTHING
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
        if "\n" in text or text.endswith("\\") or any(map(text.__contains__, _AFTER_A_DOLLAR)):
            return self.macro(text)
        cell, at = "", 0
        while text.find("$", at) >= 0 and (reference := find_reference(text, at)):
            begin, end = reference[:2]
            whole = text[begin:end]  # a separator inside it must stay as it is
            cell += _without_separators(text[at:begin])
            cell += self.macro(whole) if " " in whole or "," in whole else whole
            at = end
        cell += _without_separators(text[at:])
        if cell != text and not self._has_escapes:
            self._has_escapes = True
            self._lines += [
                f"{name} = {self._nothing}{char}{self._nothing}" for char, name in _SEPARATORS.items()
            ]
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


def _without_separators(text: str) -> str:
    for char, name in _SEPARATORS.items():
        if char in text:
            text = text.replace(char, f"$({name})")
    return text


def queue_statement(
    count: str, variables: Sequence[str], selection: slice, rows: Iterable[Sequence[str]]
) -> list[str]:
    bounds = ":".join(
        "" if bound is None else str(bound) for bound in (selection.start, selection.stop, selection.step)
    )
    chosen = "" if selection == slice(None) else f"[{bounds.removesuffix(':')}] "
    return [f"queue {count} {','.join(variables)} from {chosen}(", *map(",".join, rows), ")"]
