"""The exec, and undoing what Python has done to the process."""

from __future__ import annotations

import _signal  # type: ignore[import-not-found]  # `signal` would import enum
import posix

from .. import unix

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import NoReturn

NAME = "condor_submit"
LAUNCHER_MARK = b"# condor-submit-shim launcher"


def die_quietly_on_interrupt() -> None:
    if _signal.getsignal(_signal.SIGINT) is _signal.default_int_handler:
        _signal.signal(_signal.SIGINT, _signal.SIG_DFL)


def callers_environment() -> dict[str, str]:
    """In the C locale Python adds LC_CTYPE to its own, and `getenv = true` would copy that."""
    try:
        with open("/proc/self/environ", "rb", buffering=0) as file:
            entries = unix.decode(file.read()).split("\0")
    except OSError:
        return {unix.decode(name): unix.decode(value) for name, value in posix.environ.items()}
    environment: dict[str, str] = {}
    for entry in entries:
        name, equals, value = entry.partition("=")
        if name and equals:
            environment.setdefault(name, value)
    return environment


def is_launcher(path: str) -> bool:
    try:
        with open(path, "rb", buffering=0) as file:
            return b"\n" + LAUNCHER_MARK in file.read(512)
    except OSError:
        return False


def unusable(real: str) -> str | None:
    """Why the real binary cannot be run, if it cannot."""
    if not unix.is_file(real):
        return "is missing"
    if not posix.access(real, posix.X_OK):
        return "is not executable"
    return "is the shim's own launcher" if is_launcher(real) else None


def execute(real: str, words: list[str], environment: dict[str, str]) -> NoReturn:
    """The one way out to the real binary. Raises OSError."""
    for number in (_signal.SIGPIPE, _signal.SIGXFSZ):  # Python ignores them, and exec would keep that
        _signal.signal(number, _signal.SIG_DFL)
    posix.execve(real, [NAME, *words], environment)


def printable(text: str) -> str:
    """Control characters from a user's text must not reach a terminal."""
    return "".join(char if char.isprintable() or char in "\n\t" else ascii(char)[1:-1] for char in text)


def tell(message: str) -> None:
    try:
        posix.write(2, f"{NAME}: {printable(message)}\n".encode())
    except OSError:  # the caller has closed stderr
        pass
