"""Reading what the real binary will read after us, without taking it away.

A pipe can be read only once. So what we take from one goes straight back, as a file in memory
under the same descriptor: no later fault can lose it, and no path needs to change.
"""

from __future__ import annotations

import _stat
import posix

from . import limits, unix
from .errors import OverLimit, Rejected, Unsure

_CHUNK = 1 << 16
_SEEK_SET, _SEEK_CUR = 0, 1

has_users_descriptors = True  # not while an admin's command reads other people's submit files


def read_part(path: str | None) -> str:
    """The text of a file, or of stdin for None. A named pipe is left unread."""
    descriptor = 0 if path is None else _descriptor_named(path)
    if descriptor is not None and not has_users_descriptors:
        raise Unsure(f"what {path or 'stdin'} will hold")
    if path is not None and descriptor is None and is_named_stream(path):
        raise Unsure(f"the content of {path}, which can be read only once")
    # Opened by name, a file starts again from its top; a pipe might wait for a writer.
    if descriptor is not None and (path is None or not unix.is_file(path)):
        data = _peek(descriptor, put_back=True)
    else:
        with open(path or "", "rb", buffering=0) as file:
            data = _peek(file.fileno(), put_back=False)
    if len(data) > limits.FILE_BYTES:
        raise _too_large()
    if b"\0" in data:
        raise Unsure("a file with NUL bytes")
    return unix.decode(data)


def is_named_stream(path: str) -> bool:
    """Whether `path` is a named pipe or a device, where we could not put back what we read."""
    if path == "/dev/null" or _descriptor_named(path) is not None:
        return False
    mode = posix.stat(path).st_mode
    if _stat.S_ISDIR(mode):
        raise Rejected(f"{path} is a directory")
    return not _stat.S_ISREG(mode)


def adopt(path: str) -> str:
    """Open a named stream for good, and return a path under which it can be read again."""
    return path_of(_inheritable(posix.open(path, posix.O_RDONLY)))


def path_of(descriptor: int) -> str:
    return f"/dev/fd/{descriptor}"


def in_memory(data: bytes | bytearray) -> int:
    """A descriptor that survives exec, from which `data` can be read."""
    try:
        descriptor = posix.memfd_create("condor_submit")
    except (AttributeError, OSError):  # an old kernel or C library
        return _fed(data, None)
    try:
        _write_all(descriptor, data)
    except OSError:  # the user's limit on file sizes holds for memory too
        posix.close(descriptor)
        return _fed(data, None)
    posix.lseek(descriptor, 0, _SEEK_SET)
    return _inheritable(descriptor)


def replace(target: int, replacement: int) -> None:
    posix.dup2(replacement, target)
    posix.close(replacement)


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
    data = bytearray()
    try:
        while len(data) <= limits.FILE_BYTES:
            chunk = posix.read(source, _CHUNK)
            if not chunk:
                if put_back:
                    replace(source, in_memory(data))
                    put_back = False
                break
            data += chunk
    finally:
        if put_back and data:  # there is more to come, or something has failed
            replace(source, _fed(data, source))
    return bytes(data)


def _fed(data: bytes | bytearray, rest: int | None) -> int:
    """A pipe, which a detached process fills with `data` and then with what `rest` still holds."""
    reader, writer = posix.pipe()
    if child := posix.fork():
        posix.close(writer)
        try:
            posix.waitpid(child, 0)
        except ChildProcessError:  # the caller ignores SIGCHLD
            pass
        return _inheritable(reader)
    try:
        if not posix.fork():
            for unused in {reader, 1, 2} - {writer, rest}:
                posix.closerange(unused, unused + 1)
            _write_all(writer, data)
            while rest is not None and (chunk := posix.read(rest, _CHUNK)):
                _write_all(writer, chunk)
    finally:
        posix._exit(0)


def _write_all(descriptor: int, data: bytes | bytearray) -> None:
    view = memoryview(data)
    while view:
        view = view[posix.write(descriptor, view) :]


def _inheritable(descriptor: int) -> int:
    """The same file, above the standard descriptors: a caller may have closed one of those."""
    low = []
    while descriptor <= 2:
        low.append(descriptor)
        descriptor = posix.dup(descriptor)
    for spare in low:
        posix.close(spare)
    posix.set_inheritable(descriptor, True)
    return descriptor
