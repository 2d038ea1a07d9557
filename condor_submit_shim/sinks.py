"""Where audit records go. Nothing here waits: a record that cannot be written now is dropped."""

from __future__ import annotations

import _stat
import posix

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from .audit import Record

SYSLOG = "/dev/log"
_ATOMIC_BYTES = 4096  # a pipe takes this much whole, and every syslog daemon too
_PRIORITIES = {"refused": 12, "fault": 11}  # user.warning and user.err; the rest is user.info


def path_for(sink: str, user: str) -> str:
    return sink.replace("{user}", user.replace("/", "_"))


def send(sink: str, record: Record, render: Callable[[object], str]) -> None:
    """Raises OSError."""
    if sink == "syslog":
        header = f"<{_PRIORITIES.get(str(record['event']), 14)}>condor-submit-shim[{posix.getpid()}]: "
        _to_syslog((header + _shortened(record, render, _ATOMIC_BYTES - len(header))).encode())
        return
    flags = posix.O_WRONLY | posix.O_APPEND | posix.O_CREAT | posix.O_NONBLOCK | posix.O_NOCTTY
    descriptor = _open(path_for(sink, str(record["user"])), flags)
    try:
        is_file = _stat.S_ISREG(posix.fstat(descriptor).st_mode)
        line = render(record) if is_file else _shortened(record, render, _ATOMIC_BYTES - 1)
        posix.write(descriptor, f"{line}\n".encode())  # in one piece, so that lines never mix
    finally:
        posix.close(descriptor)


def _open(path: str, flags: int) -> int:
    # In a sticky directory, fs.protected_regular forbids O_CREAT on another user's file.
    try:
        return posix.open(path, flags & ~posix.O_CREAT)
    except FileNotFoundError:
        return posix.open(path, flags, 0o644)


def _shortened(record: Record, render: Callable[[object], str], limit: int) -> str:
    line = render(record)
    while len(line) > limit:
        longest = max(record, key=lambda key: len(repr(record[key])))
        value = record[longest]
        assert isinstance(value, (list, str))
        record = {**record, longest: value[: len(value) // 2], "truncated": True}
        line = render(record)
    return line


def _to_syslog(message: bytes) -> None:
    """syslog(3) would block while the daemon is stuck, and `socket` would import enum."""
    import _socket

    for kind in (_socket.SOCK_DGRAM, _socket.SOCK_STREAM):
        connection = _socket.socket(_socket.AF_UNIX, kind | _socket.SOCK_NONBLOCK)
        try:
            connection.connect(SYSLOG)
            connection.send(message if kind == _socket.SOCK_DGRAM else message + b"\0")
        except OSError:
            if kind == _socket.SOCK_STREAM:
                raise
        else:
            return
        finally:
            connection.close()
