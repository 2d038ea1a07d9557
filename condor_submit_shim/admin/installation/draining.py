"""Takes a launcher away without failing the submissions that are starting through it.

The kernel reads a script's first line and starts Python, which then opens the same path again. If
that is HTCondor's binary by then, or gone, the submission fails. So the launcher first gives way to
a script whose first line says it all, and each step waits for those who are still on their way.
"""

from __future__ import annotations

import os
import time
from contextlib import suppress
from pathlib import Path

from ...handover.process import NAME
from . import files
from .launcher import Launcher

_SHEBANG_BYTES = 255
_PATIENCE_SECONDS = 5  # a shim that is still there after that is waiting for its stdin
_POLL_SECONDS = 0.05


def step_aside(launcher: Launcher, path: Path) -> None:
    """From now on, `path` leads straight to the real binary, and nobody opens it a second time."""
    real = ascii(str(launcher.real))
    # The kernel hands the rest of the line to Python as one argument: here, the program for -c.
    line = f"#!{launcher.python} -IScimport posix,sys;posix.execv({real},sys.argv[1:])".encode()
    if len(line) <= _SHEBANG_BYTES and os.access(launcher.python, os.X_OK):
        files.write(path, line + b"\n" + path.read_bytes().partition(b"\n")[2], mode=0o755)
        wait_for_submissions(launcher, b"-IS")


def wait_for_submissions(launcher: Launcher, option: bytes = b"-ISc") -> None:
    """Until the processes that are now running the launcher, with this option of Python's, have exec'd."""
    time.sleep(_POLL_SECONDS)  # one that is inside its own exec does not show yet
    waiting = {pid for pid in os.listdir("/proc") if pid.isdigit()}
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while time.monotonic() < deadline:
        if not (waiting := {pid for pid in waiting if _is_starting(pid, launcher, option)}):
            return
        time.sleep(_POLL_SECONDS)


def _is_starting(pid: str, launcher: Launcher, option: bytes) -> bool:
    with suppress(OSError, ValueError):
        python, options, script, *_ = Path("/proc", pid, "cmdline").read_bytes().split(b"\0")
        is_ours = python == bytes(launcher.python) and os.path.basename(script) == NAME.encode()
        return is_ours and options[:4] == option
    return False
