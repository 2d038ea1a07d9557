"""An admin's regular expressions, run on users' text without ever hanging a submission."""

from __future__ import annotations

import _signal as signal  # type: ignore[import-not-found]  # `signal` takes ten times as long for each call
import re
from collections.abc import Callable
from typing import TypeVar

from . import limits, reasons
from .errors import Unsure

T = TypeVar("T")
_ALARM = signal.SIGVTALRM  # its timer leaves the caller's own alarm alone


class Patterns:
    """Each pattern has an allowance of processor time for one submission, which grows with every use."""

    def __init__(self) -> None:
        self._left: dict[str, float] = {}

    def search(self, pattern: str, text: str) -> bool:
        return self.find(pattern, text) is not None

    def find(self, pattern: str, text: str) -> re.Match[str] | None:
        return self._run(pattern, lambda: re.search(pattern, text))

    def replace(self, pattern: str, replacement: Callable[[re.Match[str]], str], text: str) -> str:
        return self._run(pattern, lambda: re.sub(pattern, replacement, text))

    def _run(self, pattern: str, work: Callable[[], T]) -> T:
        try:
            result, left = _within(self._left.get(pattern, limits.REGEX_SECONDS), work)
        except TimeoutError:
            self._left[pattern] = 0
            raise Unsure(reasons.SLOW_REGEX, pattern=pattern) from None
        self._left[pattern] = left + limits.REGEX_SECONDS / 1000
        return result


def _give_up(*_: object) -> None:
    raise TimeoutError


def _within(seconds: float, work: Callable[[], T]) -> tuple[T, float]:
    """Its result, and the seconds left. `re` looks for signals as it works."""
    if seconds <= 0:
        raise TimeoutError
    handler, mask = signal.getsignal(_ALARM), ()
    if handler is not _give_up:
        signal.signal(_ALARM, _give_up)
        mask = signal.pthread_sigmask(signal.SIG_UNBLOCK, [_ALARM])
    try:
        signal.setitimer(signal.ITIMER_VIRTUAL, seconds)
        result = work()
    finally:
        left = signal.setitimer(signal.ITIMER_VIRTUAL, 0)[0]
        # An exec resets our handler to the default, so it can stay unless the caller had chosen otherwise.
        if _ALARM in mask or handler not in (_give_up, signal.SIG_DFL):
            signal.pthread_sigmask(signal.SIG_SETMASK, mask)
            signal.signal(_ALARM, handler)
    return result, min(left, seconds)


def with_groups(value: object, found: re.Match[str]) -> object:
    """As in HTCondor's map files, a `\\1` in a string is what the first group has matched."""

    def group(reference: re.Match[str]) -> str:
        number = int(reference[1])
        return found[number] or "" if number <= found.re.groups else reference[0]

    return re.sub(r"\\(\d)", group, value) if isinstance(value, str) else value
