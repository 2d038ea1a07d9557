"""Where audit records go. Nothing here waits: a record that cannot be written now is dropped."""

from __future__ import annotations

from ..base import unix

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from .record import Record

SYSLOG = "/dev/log"
_ATOMIC_BYTES = 4096  # a pipe takes this much whole, and every syslog daemon too
_PRIORITIES = {"refused": 12, "fault": 11}  # user.warning and user.err; the rest is user.info
_ESCAPES = {'"': '\\"', "\\": "\\\\"}


def path_for(sink: str, user: str) -> str:
    return sink.replace("{user}", user.replace("/", "_"))


def write(sink: str, record: Record) -> None:
    """Never raises: a submission must not fail for want of its record."""
    if sink == "none":
        return
    try:
        render: Callable[[object], str] = to_json
        if record["event"] in ("refused", "fault"):
            from ..base.log import record_renderer  # off the routine path: structlog is slow to import

            render = record_renderer() or to_json
        _send(sink, record, render)
    except Exception:
        pass


def _send(sink: str, record: Record, render: Callable[[object], str]) -> None:
    if sink == "syslog":
        header = f"<{_PRIORITIES.get(str(record['event']), 14)}>condor-submit-shim[{unix.getpid()}]: "
        _to_syslog((header + _shortened(record, render, _ATOMIC_BYTES - len(header))).encode())
        return

    def line(is_file: bool) -> bytes:
        return f"{render(record) if is_file else _shortened(record, render, _ATOMIC_BYTES - 1)}\n".encode()

    unix.append(path_for(sink, str(record["user"])), line)


def to_json(value: object) -> str:
    """As json.dumps writes it, which would cost every submission the import of re."""
    if isinstance(value, str):
        if not (value.isascii() and value.isprintable()):
            return '"' + "".join(map(_escape, value)) + '"'
        return '"' + value.replace("\\", "\\\\").replace('"', '\\"') + '"'
    if isinstance(value, dict):
        return "{" + ", ".join([f"{to_json(key)}: {to_json(item)}" for key, item in value.items()]) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(to_json, value)) + "]"
    return "null" if value is None else str(value).lower()


def _escape(char: str) -> str:
    if " " <= char <= "~":
        return _ESCAPES.get(char, char)
    units = char.encode("utf-16-be", "surrogatepass").hex()
    return "".join("\\u" + units[at : at + 4] for at in range(0, len(units), 4))


def _shortened(record: Record, render: Callable[[object], str], limit: int) -> str:
    line = render(record)
    while len(line) > limit:
        longest = max(record, key=lambda key: len(repr(record[key])))
        value = record[longest]
        value = list(value) if isinstance(value, dict) else value
        assert isinstance(value, (list, str))
        record = {**record, longest: value[: len(value) // 2], "truncated": True}
        line = render(record)
    return line


def _to_syslog(message: bytes) -> None:
    """syslog(3) would block while the daemon hangs, and `socket` would import enum."""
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
