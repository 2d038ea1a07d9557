"""Output that depends on who is looking: progress, the width of a line, and text from users."""

from __future__ import annotations

import shutil
import sys
import textwrap
import time

from ..handover.process import printable

_REDRAW_SECONDS = 0.1


class Progress:
    """One line on stderr, if that is a terminal. It is wiped when the `with` ends."""

    def __init__(self) -> None:
        self._is_shown = sys.stderr.isatty()
        self._due = 0.0

    def __enter__(self) -> Progress:
        return self

    def __exit__(self, *_: object) -> None:
        self.wipe()

    def show(self, text: str) -> None:
        if self._is_shown and time.monotonic() >= self._due:
            self._draw(one_line(text)[: width() - 1])
            self._due = time.monotonic() + _REDRAW_SECONDS

    def wipe(self) -> None:
        if self._due:
            self._draw("")
            self._due = 0.0

    def _draw(self, text: str) -> None:
        print(f"\r\033[K{text}", end="", file=sys.stderr, flush=True)


def width() -> int:
    return max(shutil.get_terminal_size().columns, 40)


def one_line(text: str) -> str:
    """A user's text can neither steer the terminal nor pass for a line of ours."""
    return printable(text).replace("\n", "\\n").replace("\t", " ")


def wrapped(text: str, first: str = "", rest: str | None = None) -> str:
    """`first` goes before its first line, and `rest`, by default as many spaces, before the others."""
    rest = " " * len(first) if rest is None else rest
    return textwrap.fill(
        one_line(text), width(), initial_indent=first, subsequent_indent=rest, break_on_hyphens=False
    )


def warn(message: str) -> None:
    print(f"condor-submit-shim: warning: {one_line(message)}", file=sys.stderr)


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
