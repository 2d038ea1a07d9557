"""Starts a program of the admin's, which may hang, flood its output or leave children behind."""

from __future__ import annotations

import os
import select
import signal
import subprocess
import time
from collections.abc import Mapping
from contextlib import suppress

from . import limits
from .descriptors import in_memory

_POLL_SECONDS = 0.02


class Failed(Exception):
    """The message completes "it ..."."""


def output_of(command: list[str], stdin: bytes, environment: Mapping[str, str], seconds: float) -> bytes:
    on_terminal = os.isatty(2)
    source = in_memory(stdin)  # a pipe would block if the program did not read
    # With SIGCHLD ignored, as a caller may leave it, the exit status would be lost.
    before = signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    try:
        with subprocess.Popen(
            command,
            stdin=source,
            stdout=subprocess.PIPE,
            stderr=None if on_terminal else subprocess.DEVNULL,
            env=environment,
            start_new_session=not on_terminal,  # there it may have to ask for a passphrase
        ) as process:
            try:
                return _collect(process, seconds)
            except Failed:
                with suppress(ProcessLookupError):
                    process.kill() if on_terminal else os.killpg(process.pid, signal.SIGKILL)
                raise
    except OSError as error:
        raise Failed(f"cannot be started ({error.strerror})") from None
    finally:
        os.close(source)
        signal.signal(signal.SIGCHLD, before)


def _collect(process: subprocess.Popen[bytes], seconds: float) -> bytes:
    """Until the program ends, and not until the pipe does: a child of its own may hold that open."""
    assert process.stdout
    output, deadline = bytearray(), time.monotonic() + seconds
    while True:
        has_ended = process.poll() is not None
        ready = select.select([process.stdout], [], [], 0 if has_ended else _POLL_SECONDS)[0]
        chunk = os.read(process.stdout.fileno(), 1 << 16) if ready else b""
        output += chunk
        if len(output) > limits.PROGRAM_OUTPUT_BYTES:
            raise Failed(f"printed more than {limits.PROGRAM_OUTPUT_BYTES >> 20} MiB")
        if has_ended and not chunk:
            break
        if time.monotonic() > deadline:
            raise Failed(f"did not finish in {seconds:g} s")
        if ready and not chunk:  # it has closed its output, and is about to end
            with suppress(subprocess.TimeoutExpired):
                process.wait(_POLL_SECONDS)
    if process.returncode:
        raise Failed(f"ended with status {process.returncode}")
    return bytes(output)
