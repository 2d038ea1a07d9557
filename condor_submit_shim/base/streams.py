"""Reading what the real binary will read after us, without taking it away."""

from __future__ import annotations

import _stat
import posix

from . import limits, reasons, unix
from .errors import OverLimit, Rejected, Unsure

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping

_SEEK_CUR = 1

has_users_descriptors = True  # not while an admin's command reads other people's submit files


class Caller:
    """What a command that the description names gets from whoever started us. A preview has no Caller."""

    def __init__(self, environment: Mapping[str, str], has_stdin: bool) -> None:
        self.environment = environment
        self.has_stdin = has_stdin  # or else the description has come from there


def read_part(path: str | None) -> str:
    """The text of a file, or of stdin for None. A named pipe is left unread."""
    descriptor = 0 if path is None else _descriptor_named(path)
    if descriptor is not None and not has_users_descriptors:
        raise Unsure(reasons.STREAM, name=path or "stdin")
    if path is not None and descriptor is None and is_named_stream(path):
        raise Unsure(reasons.NAMED_PIPE, path=path)
    # Opened by name, a file starts again from its top; a pipe might wait for a writer.
    if descriptor is not None and (path is None or not unix.is_file(path)):
        data = _peek(descriptor, put_back=True)
    else:
        with open(path or "", "rb", buffering=0) as file:
            data = _peek(file.fileno(), put_back=False)
    if len(data) > limits.FILE_BYTES:
        raise _too_large()
    if b"\0" in data:
        raise Unsure(reasons.NUL_BYTES)
    return unix.decode(data)


def is_named_stream(path: str) -> bool:
    """Whether `path` is a named pipe or a device, where we could not put back what we read."""
    if path == "/dev/null" or _descriptor_named(path) is not None:
        return False
    mode = posix.stat(path).st_mode
    if _stat.S_ISDIR(mode):
        raise Rejected(f"{path} is a directory")
    return not _stat.S_ISREG(mode)


def _descriptor_named(path: str) -> int | None:
    directory, _, name = path.rpartition("/")
    if directory in ("/dev/fd", "/proc/self/fd") and name.isascii() and name.isdigit():
        return int(name)
    return 0 if path == "/dev/stdin" else None


def _too_large() -> OverLimit:
    return OverLimit(f"a file of the submission is larger than {limits.FILE_BYTES >> 20} MiB")


def _peek(source: int, put_back: bool) -> bytes:
    status = posix.fstat(source)
    if _stat.S_ISREG(status.st_mode) and status.st_size:
        if status.st_size > limits.FILE_BYTES:
            raise _too_large()
        return posix.pread(source, status.st_size, posix.lseek(source, 0, _SEEK_CUR))
    from .descriptors import drain  # most descriptions are files

    return drain(source, put_back)
