"""The exec, and undoing what Python has done to the process."""

from __future__ import annotations

import _signal  # type: ignore[import-not-found]  # `signal` would import enum
import sys

from ..base import unix

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ..decide.plan import Plan

NAME = "condor_submit"
LAUNCHER_MARK = b"# condor-submit-shim launcher"
_SHOWN = 20  # messages of one kind; the audit record has the rest


def die_quietly_on_interrupt() -> None:
    if _signal.getsignal(_signal.SIGINT) is _signal.default_int_handler:
        _signal.signal(_signal.SIGINT, _signal.SIG_DFL)


def callers_environment() -> dict[str, str]:
    """In the C locale Python adds LC_CTYPE to its own, and `getenv = true` would copy that."""
    try:
        with open("/proc/self/environ", "rb", buffering=0) as file:
            entries = unix.decode(file.read()).split("\0")
    except OSError:
        return {unix.decode(name): unix.decode(value) for name, value in unix.environ.items()}
    environment: dict[str, str] = {}
    for entry in entries:
        name, equals, value = entry.partition("=")
        if name and equals:
            environment.setdefault(name, value)
    return environment


def is_launcher(path: str) -> bool:
    return b"\n" + LAUNCHER_MARK in unix.head(path)[:1024]


def unusable(real: str) -> str | None:
    """Why the real binary cannot be run, if it cannot."""
    if not unix.is_file(real):
        return "is missing"
    if not unix.access(real, unix.X_OK):
        return "is not executable"
    return "is the shim's own launcher" if is_launcher(real) else None


def execute(real: str, words: list[str], environment: dict[str, str]) -> int:
    """The one way out to the real binary. Returns only if that cannot be started."""
    for number in (_signal.SIGPIPE, _signal.SIGXFSZ):  # Python ignores them, and exec would keep that
        _signal.signal(number, _signal.SIG_DFL)
    if not unix.exists(real) and not unusable(sys.argv[0]):
        real = sys.argv[0]  # the shim has been uninstalled while we waited for stdin
    try:
        unix.execve(real, [NAME, *words], environment)
    except OSError as error:
        return cannot_start(real, f"cannot be started ({error.strerror})")


def cannot_start(real: str, problem: str) -> int:
    _tell(f"the real binary, {real}, {problem}; ask your admin to run `condor-submit-shim doctor`")
    return 1


def tell_user(plan: Plan, warnings: bool) -> None:
    for note in plan.warnings[:_SHOWN] if warnings else []:
        _tell(f"warning: {note}")
    for note in plan.refusals[:_SHOWN]:
        _tell(f"refused: {note}")


def printable(text: str) -> str:
    """Control characters from a user's text must not reach a terminal."""
    return "".join(char if char.isprintable() or char in "\n\t" else ascii(char)[1:-1] for char in text)


def _tell(message: str) -> None:
    try:
        unix.write(2, f"{NAME}: {printable(message)}\n".encode())
    except OSError:  # the caller has closed stderr
        pass
