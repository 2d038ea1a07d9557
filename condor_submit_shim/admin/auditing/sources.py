"""Where the audit record's lines come from: files, stdin, the files of a sink, or the journal."""

from __future__ import annotations

import glob
import gzip
import io
import os
import re
import shutil
import sys
import zlib
from collections.abc import Iterator
from datetime import datetime
from functools import partial
from pathlib import Path

from ...base import programs
from .. import Failure
from .lines import TAG

_GZIP = b"\x1f\x8b"
_LINE_CHARS = 4 << 20  # a longer one is taken in pieces, which count as damaged
_ROTATED = r"([.-]\d[\d_.-]*)?(\.gz)?"  # as logrotate names them, by number or by date
_NAME_FILES = "name the files that hold the records, or - for stdin"


class Sources:
    """Each method yields the lines of one stream after another."""

    def __init__(self) -> None:
        self.names: list[str] = []  # of those that were opened
        self.problems: list[str] = []  # files that were passed over, or ended too soon

    def named(self, names: list[str]) -> Iterator[Iterator[str]]:
        for name in names:
            if name != "-" and not os.path.exists(name):
                raise Failure(f"there is no file {name}; check the path")
        for name in dict.fromkeys(names):
            if name == "-":
                yield self._lines("stdin", io.BufferedReader(io.FileIO(sys.stdin.fileno(), closefd=False)))
            elif os.path.isdir(name):
                yield from self._files(sorted(Path(name).iterdir()))
            else:
                yield self._lines(name, open(name, "rb"))  # noqa: SIM115

    def of_sink(self, sink: str, since: datetime | None) -> Iterator[Iterator[str]]:
        if sink == "none":
            raise Failure(f"the policy has `audit: none`, so nothing is recorded; set it, or {_NAME_FILES}")
        if sink == "syslog":
            return self._journal(since)
        if os.path.exists(sink) and not os.path.isfile(sink):
            raise Failure(f"the audit sink, {sink}, is not a regular file; {_NAME_FILES}")
        parts = sink.split("{user}")
        folder = os.path.dirname(parts[0])
        if not os.access(folder, os.R_OK):  # a glob would take it for empty
            raise Failure(
                f"the audit sink's folder, {folder}, is missing or closed to you; `doctor` checks it"
            )
        pattern = re.compile("[^/]+".join(map(re.escape, parts)) + _ROTATED)
        found = glob.glob("*".join(map(glob.escape, parts)) + "*")
        return self._files(sorted(Path(item) for item in found if pattern.fullmatch(item)))

    def _files(self, paths: list[Path]) -> Iterator[Iterator[str]]:
        """Users may write in this folder, so it may hold anything, and one file under two names."""
        seen = set()
        for path in paths:
            try:
                stream = open(path, "rb", opener=_without_waiting)  # noqa: SIM115
            except OSError as error:
                self.problems.append(f"{path}: {error.strerror}")
                continue
            with stream:
                status = os.fstat(stream.fileno())
                if not os.path.isfile(stream.fileno()):
                    self.problems.append(f"{path}: not a regular file")
                elif (status.st_dev, status.st_ino) not in seen:
                    seen.add((status.st_dev, status.st_ino))
                    yield self._lines(str(path), stream)

    def _journal(self, since: datetime | None) -> Iterator[Iterator[str]]:
        if not shutil.which("journalctl"):
            raise Failure(
                "the records go to syslog, and there is no journalctl; "
                "name the syslog daemon's files, as in `condor-submit-shim report /var/log/syslog*`"
            )
        command = ["journalctl", f"--identifier={TAG}", "--output=cat", "--all", "--no-pager"]
        command += [f"--since=@{max(int(since.timestamp()), 0)}"] if since else []
        with programs.started(command, stdin=programs.DISCARDED) as process, process:
            assert isinstance(process.stdout, io.BufferedReader)
            yield self._lines("the journal", process.stdout)
        if process.returncode:
            raise Failure(f"journalctl failed; run this as root, or {_NAME_FILES}")

    def _lines(self, name: str, stream: io.BufferedReader) -> Iterator[str]:
        self.names.append(name)
        with stream:
            content = gzip.GzipFile(fileobj=stream) if stream.peek(2).startswith(_GZIP) else stream
            text = io.TextIOWrapper(content, "utf-8-sig", "replace", "\n")
            try:
                yield from iter(partial(text.readline, _LINE_CHARS), "")
            except (EOFError, OSError, zlib.error) as error:
                self.problems.append(f"{name}: read only in part ({error})")
                yield "?"  # the line that was lost counts as damaged


def _without_waiting(path: str, flags: int) -> int:
    return os.open(path, flags | os.O_NONBLOCK | os.O_NOCTTY)
