"""The part of `os` that a routine submission needs.

Importing `os` would take a quarter of the shim's own time, so this takes the same functions from
the built-in modules behind it.
"""

from __future__ import annotations

import posix
import sys
from _stat import S_ISREG
from posix import (
    X_OK,
    access,
    environ,
    execve,
    getcwd,
    getegid,
    geteuid,
    getgrouplist,
    getgroups,
    getpid,
    isatty,
    stat,
    uname,
    write,
)

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

__all__ = [
    "X_OK",
    "access",
    "environ",
    "execve",
    "getcwd",
    "getegid",
    "geteuid",
    "getgrouplist",
    "getgroups",
    "getpid",
    "isatty",
    "stat",
    "uname",
    "write",
]


def exists(path: str) -> bool:
    return _mode(path) is not None


def is_file(path: str) -> bool:
    return S_ISREG(_mode(path) or 0)


def _mode(path: str) -> int | None:
    try:
        return stat(path).st_mode
    except (OSError, ValueError):
        return None


def head(path: str) -> bytes:
    """The first bytes of a regular file; nothing if it cannot be read."""
    try:
        if is_file(path):
            with open(path, "rb", buffering=0) as file:
                return file.read(4096)
    except OSError:
        pass
    return b""


def append(path: str, line_for: Callable[[bool], bytes]) -> None:
    """Add a line in one write, without ever waiting. `line_for` is told whether it is a regular file."""
    flags = posix.O_WRONLY | posix.O_APPEND | posix.O_NONBLOCK | posix.O_NOCTTY
    try:  # in a sticky directory, fs.protected_regular forbids O_CREAT on another user's file
        descriptor = posix.open(path, flags)
    except FileNotFoundError:
        descriptor = posix.open(path, flags | posix.O_CREAT, 0o644)
    try:
        write(descriptor, line_for(S_ISREG(posix.fstat(descriptor).st_mode)))
    finally:
        posix.close(descriptor)


def decode(data: bytes) -> str:
    """As Python decodes arguments and file names, so that any bytes come back unchanged."""
    return data.decode(sys.getfilesystemencoding(), "surrogateescape")


def encode(text: str) -> bytes:
    return text.encode(sys.getfilesystemencoding(), "surrogateescape")
