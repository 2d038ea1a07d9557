"""Asks HTCondor's own tools for ads. They stream, and they read a local history to its end."""

from __future__ import annotations

import io
import os
import shutil
import tempfile
from collections.abc import Collection, Iterator
from dataclasses import dataclass

from ...base import programs
from .. import Failure, steps
from .ads import Ad, ads_in

_SECONDS = 20
_HISTORY_LIMIT = "HISTORY_HELPER_MAX_HISTORY"


class NoAnswer(Failure):
    pass


@dataclass(frozen=True)
class Schedd:
    """The local one, if it has no name."""

    name: str | None = None
    pool: str | None = None

    def __str__(self) -> str:
        return f"the schedd {self.name}" if self.name else "the local schedd"

    def queue(self, names: Collection[str] | None, constraint: str = "true") -> Iterator[Ad]:
        return _ads(["condor_q", *self._words, "-allusers", "-stream-results"], names, constraint, str(self))

    def history(self, names: Collection[str] | None, constraint: str = "true", most: int = 0) -> Iterator[Ad]:
        """The newest first."""
        limit = ["-limit", str(most)] if most else []
        return _ads(["condor_history", *self._words, *limit], names, constraint, f"the history of {self}")

    def history_limit(self) -> str:
        """A schedd stops there without saying so. The local history has none: it is read from its files."""
        if not self.name:
            return ""
        limit = setting(_HISTORY_LIMIT, "-schedd", *self._words)
        newest = f"{int(limit):,} newest records" if limit.isdecimal() else "newest records"
        return f"{self} searches only its {newest} ({_HISTORY_LIMIT}); to read them all, run this on its host"

    @property
    def _words(self) -> list[str]:
        return [*(["-name", self.name] if self.name else []), *_pool_words(self.pool)]


def machines(pool: str | None, names: Collection[str] | None = None) -> Iterator[Ad]:
    """A dynamic slot is a part of another, which stands for it."""
    command = ["condor_status", *_pool_words(pool)]
    return _ads(command, names, 'SlotType =!= "Dynamic"', "the pool's collector")


def setting(name: str, *daemon: str) -> str:
    """Empty if it is not set, or if the daemon does not answer."""
    try:
        done = programs.run([_path_of("condor_config_val"), *daemon, name], _SECONDS, os.environ)
    except (NoAnswer, programs.Failed):
        return ""
    text = done.output.decode(errors="replace").strip()
    return "" if done.status or text.startswith("Not defined") else text


def _pool_words(pool: str | None) -> list[str]:
    return ["-pool", pool] if pool else []


def _path_of(tool: str) -> str:
    if not (path := shutil.which(tool)):
        raise NoAnswer(f"{tool} is not on PATH; run this on a host with HTCondor")
    return path


def _ads(command: list[str], names: Collection[str] | None, constraint: str, who: str) -> Iterator[Ad]:
    words = [_path_of(command[0]), *command[1:], "-long"]
    words += ["-constraint", constraint] * (constraint != "true")
    words += ["-attributes", ",".join(sorted(names))] if names else []
    steps.log("ask", command=words)
    with tempfile.TemporaryFile() as errors:
        with programs.started(words, stdin=programs.DISCARDED, stderr=errors) as process, process:
            assert process.stdout
            try:
                yield from ads_in(io.TextIOWrapper(process.stdout, "utf-8", "replace"), names, who)
            except BaseException:
                process.kill()
                raise
        if process.returncode:
            errors.seek(0)
            lines = errors.read(4096).decode(errors="replace").strip().splitlines()
            said = lines[0].strip("- ") if lines else f"{command[0]} ended with status {process.returncode}"
            raise NoAnswer(f"{who} did not answer ({said}); check that it runs, with `{command[0]}`")
