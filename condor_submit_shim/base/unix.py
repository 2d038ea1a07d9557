"""The part of `os` that a routine submission needs.

Importing `os` would take a quarter of the shim's own time, so this takes the same functions from
the built-in modules behind it.
"""

from __future__ import annotations

import posix
import sys
from _stat import S_ISDIR, S_ISREG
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


def is_folder(path: str) -> bool:
    return S_ISDIR(_mode(path) or 0)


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
        descriptor = posix.open(path, flags | posix.O_CREAT, 0o600)
    try:
        status = posix.fstat(descriptor)
        line = line_for(regular := S_ISREG(status.st_mode))
        if regular and _ends_within_a_line(path, status.st_size):
            line = b"\n" + line
        if write(descriptor, line) < len(line) and regular:  # a full disk, or the user's limit
            with open(posix.open(path, posix.O_WRONLY), "wb", buffering=0) as file:
                file.seek(posix.lseek(descriptor, 0, 1) - 1)
                file.write(b"\n")  # over our own last byte, so that the next line is whole
    finally:
        posix.close(descriptor)


def _ends_within_a_line(path: str, size: int) -> bool:
    try:
        with open(path, "rb", buffering=0) as file:
            file.seek(size - 1)
            # A file that has grown since has a writer at work, who is about to end the line.
            return file.read(1) != b"\n" and not file.read(1)
    except OSError:  # it is empty, or users may only write to it
        return False


def decode(data: bytes) -> str:
    """As Python decodes arguments and file names, so that any bytes come back unchanged."""
    return data.decode(sys.getfilesystemencoding(), "surrogateescape")


def encode(text: str) -> bytes:
    return text.encode(sys.getfilesystemencoding(), "surrogateescape")


def find_packages() -> None:
    """Before a third-party import: the launcher starts Python without its site-packages."""
    if sys.flags.no_site and "site" not in sys.modules:
        import site

        site.main()
