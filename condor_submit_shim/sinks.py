"""Where audit records go. Nothing here waits: a record that cannot be written now is dropped."""

from __future__ import annotations

import os
import stat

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
        header = f"<{_PRIORITIES.get(str(record['event']), 14)}>condor-submit-shim[{os.getpid()}]: "
        _to_syslog((header + _shortened(record, render, _ATOMIC_BYTES - len(header))).encode())
        return
    flags = os.O_WRONLY | os.O_APPEND | os.O_CREAT | os.O_NONBLOCK | os.O_NOCTTY
    descriptor = _open(path_for(sink, str(record["user"])), flags)
    try:
        is_file = stat.S_ISREG(os.fstat(descriptor).st_mode)
        line = render(record) if is_file else _shortened(record, render, _ATOMIC_BYTES - 1)
        os.write(descriptor, f"{line}\n".encode())  # in one piece, so that lines never mix
    finally:
        os.close(descriptor)


def _open(path: str, flags: int) -> int:
    # In a sticky directory, fs.protected_regular forbids O_CREAT on another user's file.
    try:
        return os.open(path, flags & ~os.O_CREAT)
    except FileNotFoundError:
        return os.open(path, flags, 0o644)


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
