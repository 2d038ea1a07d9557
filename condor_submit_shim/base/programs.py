"""The one way to start another program. It may hang, flood its output or leave children behind."""

from __future__ import annotations

import errno
import os
import select
import signal
import subprocess
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from typing import Any

from .descriptors import in_memory

Process = subprocess.Popen[bytes]
CAPTURED, DISCARDED = subprocess.PIPE, subprocess.DEVNULL  # for a stream; None leaves it ours
_POLL_SECONDS = 0.02


class Failed(Exception):
    """The program was stopped. The message completes "it ..."."""


class Finished:
    def __init__(self, status: int, output: bytes, errors: bytes) -> None:
        self.status = status
        self.output = output
        self.errors = errors


@contextmanager
def started(command: Sequence[str], **options: Any) -> Iterator[Process]:
    """The program, with its output captured. The options are Popen's. Raises OSError."""
    # With SIGCHLD ignored, as a caller may leave it, the exit status would be lost.
    before = signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    try:
        try:
            process = subprocess.Popen(command, stdout=CAPTURED, **options)
        except OSError as error:
            if error.errno != errno.ENOEXEC or "executable" in options:
                raise
            # As with execvp, a script needs no #! line.
            process = subprocess.Popen(
                ["/bin/sh", "-c", 'exec "$@"', "sh", *command], stdout=CAPTURED, **options
            )
        yield process
    finally:
        signal.signal(signal.SIGCHLD, before)


def run(
    command: Sequence[str],
    seconds: float,
    environment: Mapping[str, str],
    stdin: bytes = b"",
    errors: int | None = CAPTURED,
    most_bytes: int = 1 << 40,
    **options: Any,
) -> Finished:
    """Raises OSError if it cannot be started, and Failed."""
    # A program that shares our stderr may have to ask for a passphrase, so it keeps the terminal.
    has_own_session = errors is not None
    with ExitStack() as stack:
        source = in_memory(stdin)  # a pipe would block if the program did not read
        stack.callback(os.close, source)
        options |= {
            "stdin": source,
            "stderr": errors,
            "env": environment,
            "start_new_session": has_own_session,
        }
        process = stack.enter_context(stack.enter_context(started(command, **options)))
        try:
            with _watched(-process.pid if has_own_session else process.pid):
                return _collect(process, seconds, most_bytes)
        except BaseException:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL) if has_own_session else process.kill()
            raise


@contextmanager
def _watched(target: int) -> Iterator[None]:
    """Kills that process, or that group, if we are killed first. No handler of ours would see a SIGKILL."""
    script = f"read -r _; kill -s KILL -- {target}"  # the read ends when our end of the pipe is closed
    streams: dict[str, Any] = {"stdin": subprocess.PIPE, "stdout": DISCARDED, "stderr": DISCARDED}
    with subprocess.Popen(["/bin/sh", "-c", script], env={}, start_new_session=True, **streams) as watcher:
        try:
            yield
        finally:
            watcher.kill()


def _collect(process: Process, seconds: float, most_bytes: int) -> Finished:
    """Until the program ends, and not until its pipes do: a child of its own may hold them open."""
    output, errors, deadline = bytearray(), bytearray(), time.monotonic() + seconds
    pipes = {
        pipe.fileno(): text for pipe, text in ((process.stdout, output), (process.stderr, errors)) if pipe
    }
    while pipes:
        has_ended = process.poll() is not None
        ready = select.select(list(pipes), [], [], 0 if has_ended else _POLL_SECONDS)[0]
        for pipe in ready:
            if chunk := os.read(pipe, 1 << 16):
                pipes[pipe] += chunk
            else:
                del pipes[pipe]
        if len(output) > most_bytes:
            raise Failed(f"printed more than {most_bytes >> 20} MiB")
        if (has_ended and not ready) or time.monotonic() > deadline:
            break
    try:
        return Finished(process.wait(max(deadline - time.monotonic(), 0)), bytes(output), bytes(errors))
    except subprocess.TimeoutExpired:
        raise Failed(f"did not finish in {seconds:g} s") from None
