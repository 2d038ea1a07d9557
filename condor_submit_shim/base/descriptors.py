"""Descriptors that the real binary inherits from us.

A pipe can be read only once. So what we take from one goes straight back, as a file in memory
under the same descriptor: no later fault can lose it, and no path needs to change.
"""

from __future__ import annotations

import posix

from . import limits

_CHUNK = 1 << 16
_SEEK_SET = 0


def drain(source: int, put_back: bool) -> bytes:
    """What a stream holds, or a little more than the limit."""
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


def adopt(path: str) -> str:
    """Open a named stream for good, and return a path under which it can be read again."""
    return path_of(_inheritable(posix.open(path, posix.O_RDONLY)))


def keep(descriptor: int) -> str:
    """The same for a stream that is open already, and that its owner is about to close."""
    return path_of(_inheritable(posix.dup(descriptor)))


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
