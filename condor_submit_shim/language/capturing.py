"""Runs the commands that a description names, and opens its named pipes, as the real binary would.

Either can be used only once. So what it gives stays under a descriptor, for the real binary to read.
"""

from __future__ import annotations

import errno
import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from ..base import descriptors, programs, reasons
from ..base.errors import Rejected, Unsure
from .words import words_in

if TYPE_CHECKING:
    from ..base.streams import Caller


@contextmanager
def capture(name: str, is_command: bool, caller: Caller | None) -> Iterator[str]:
    """A path for `read_part`, which puts back what it reads. Raises OSError, and in a preview Unsure."""
    if is_command:
        with _started(name, caller) as process:
            assert process.stdout
            yield descriptors.keep(process.stdout.fileno())
            process.communicate()  # as for the real binary, its exit status does not count
    elif caller is None:
        raise Unsure(reasons.NAMED_PIPE, path=name)
    else:
        yield descriptors.adopt(name)


def save_output(command: str, path: str, caller: Caller | None) -> str:
    """For `include command into`. The real binary will find the file. Returns any failure."""
    with _started(command, caller) as process:
        output = process.communicate()[0]
    if process.returncode:
        return f"{command} ended with status {process.returncode}"
    try:
        with open(path, "wb", opener=lambda name, flags: os.open(name, flags, 0o644)) as file:
            file.write(output)
    except OSError as error:
        return f"cannot write {path}: {error.strerror}"
    return ""


@contextmanager
def _started(command: str, caller: Caller | None) -> Iterator[programs.Process]:
    if "|" in command and not command.rstrip().endswith("|"):
        raise OSError(errno.EINVAL, "a | must be at the end")
    command = command.rstrip("| \t")
    if caller is None:
        raise Unsure(reasons.COMMAND_OUTPUT, command=command)
    stdin = None if caller.has_stdin else programs.DISCARDED
    with programs.started(_words(command), env=caller.environment, stdin=stdin) as process:
        yield process


def _words(command: str) -> list[str]:
    """There is no shell. Quotes count only in the double-quoted syntax of `arguments`."""
    words = words_in(command) if command.startswith('"') else command.replace('\\"', '"').split()
    if not words:
        raise Rejected("an empty command")
    return words
