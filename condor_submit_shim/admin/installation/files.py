"""Changes to files that are whole or not there, wherever the process is killed."""

from __future__ import annotations

import fcntl
import os
import shutil
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from ..steps import log


@contextmanager
def locked(directory: Path) -> Iterator[None]:
    """One command at a time. That also lets temporary names be fixed, so none pile up."""
    descriptor = os.open(directory, os.O_RDONLY | os.O_DIRECTORY)
    try:
        with suppress(OSError):  # NFS cannot lock a directory
            fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield
    finally:
        os.close(descriptor)


def make_directory(path: Path) -> None:
    """Open to all users, whatever the admin's umask."""
    if not path.is_dir():
        make_directory(path.parent)
        path.mkdir()
        path.chmod(0o755)


def write(path: Path, content: bytes, mode: int = 0o644, owner: int | None = None) -> None:
    with _replacing(path) as temporary, open(temporary, "xb", opener=_private) as file:
        file.write(content)
        file.flush()
        if owner is not None and os.geteuid() == 0:
            os.fchown(file.fileno(), owner, -1)
        os.fchmod(file.fileno(), mode)
        os.fsync(file.fileno())
    log("wrote", path=str(path))


def ensure(path: Path, content: bytes, mode: int = 0o644, owner: int | None = None) -> bool:
    """As `write`, unless the file is just so already. Returns whether it was written."""
    if is_as_written(path, mode, owner) and path.read_bytes() == content:
        return False
    write(path, content, mode, owner)
    return True


def is_as_written(path: Path, mode: int = 0o644, owner: int | None = None) -> bool:
    """Whether it has the kind, the mode and the owner that `write` would give it."""
    try:
        status = path.lstat()
    except FileNotFoundError:
        return False
    return status.st_mode == stat.S_IFREG | mode and (owner in (None, status.st_uid) or os.geteuid() != 0)


def link(source: Path, path: Path) -> None:
    """Give `source` a second name. Unlike a rename, this never leaves the first one missing."""
    with _replacing(path) as temporary:
        try:
            os.link(source, temporary, follow_symlinks=False)
        except OSError:  # another user's file, or a file system without links
            shutil.copy2(source, temporary, follow_symlinks=False)
    log("linked", source=str(source), path=str(path))


def remove(path: Path) -> None:
    for name in (path, _temporary(path)):
        with suppress(FileNotFoundError):
            name.unlink()
            log("removed", path=str(name))


def _temporary(path: Path) -> Path:
    return path.with_name(f".{path.name.lstrip('.')}.new")


def _private(path: str, flags: int) -> int:
    return os.open(path, flags, 0o600)


@contextmanager
def _replacing(path: Path) -> Iterator[Path]:
    temporary = _temporary(path)
    temporary.unlink(missing_ok=True)
    try:
        yield temporary
        os.replace(temporary, path)
    except PermissionError as error:
        raise PermissionError(error.errno, error.strerror, str(path.parent)) from None
    finally:
        temporary.unlink(missing_ok=True)
