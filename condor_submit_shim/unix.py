"""The little that a routine submission needs of `os`, beyond what `posix` has.

Importing `os` would take a quarter of the shim's own time.
"""

from __future__ import annotations

import posix
import sys
from _stat import S_ISREG


def exists(path: str) -> bool:
    return _mode(path) is not None


def is_file(path: str) -> bool:
    return S_ISREG(_mode(path) or 0)


def _mode(path: str) -> int | None:
    try:
        return posix.stat(path).st_mode
    except (OSError, ValueError):
        return None


def decode(data: bytes) -> str:
    """As Python decodes arguments and file names, so that any bytes come back unchanged."""
    return data.decode(sys.getfilesystemencoding(), "surrogateescape")


def encode(text: str) -> bytes:
    return text.encode(sys.getfilesystemencoding(), "surrogateescape")
