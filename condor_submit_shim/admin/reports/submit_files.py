"""The submit files under a folder, for `check --against` and `diff`.

They are other people's, and root may be reading them. Nothing that they name is started, and no
file can stop the walk.
"""

from __future__ import annotations

import os
import pwd
import re
import signal
import stat
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TypeVar

from ...base import streams
from ...base.host import Host
from ...decide import decide
from ...decide.plan import Plan
from ...policy.model import Policy
from ...submission.arguments import OPT_OUT_VARIABLE, parse_arguments
from ...submission.submission import Submission
from ...submission.submitter import Submitter
from .. import Failure
from ..answer import Json
from ..compiler.policy_tests import working_in
from ..compiler.source import this_host
from ..terminal import Progress, counted, one_line

T = TypeVar("T")

SECONDS_PER_FILE = 60.0
EXAMPLES = 5
_SUFFIXES = (".sub", ".submit", ".condor", ".jdl", ".job")
_POSSIBLE_SUFFIXES = ("", ".txt", ".cmd")
_COMMAND = re.compile(rb"(?im)^[ \t]*(executable|universe)[ \t]*=")
_HEAD_BYTES = 4096


class PassOver(BaseException):
    """Leaves a file out, for the reason given. No Exception, or `on_error` would deal with it."""


class SubmitFile:
    """Taken as submitted by its owner, from its own folder."""

    def __init__(self, path: Path, submitter: Submitter, host: Host, environment: dict[str, str]) -> None:
        self.path = path
        self.submitter = submitter
        self._host = host
        self._environment = environment

    def decide(self, policy: Policy) -> tuple[Submission, Plan]:
        """Without the real binary's path, a submission starts no process."""
        arguments = parse_arguments(["-file", f"./{self.path.name}"])
        submission = Submission(arguments, self.submitter, self._host, self._environment)
        return submission, decide(policy, submission)


class SubmitFiles:
    def __init__(self, directory: Path) -> None:
        if not directory.is_dir():
            raise Failure(f"{directory} is not a directory; --against takes a folder of submit files")
        self.passed_over: dict[Path, str] = {}  # with the reason
        self._submitters: dict[int, Submitter] = {}
        with Progress() as progress:
            self._owners = dict(sorted(self._find(directory, progress)))
        if not self._owners and not self.passed_over:
            raise Failure(f"there are no submit files in {directory}; name a folder that has some")

    @property
    def total(self) -> int:
        return len(self._owners.keys() | self.passed_over.keys())

    def each(self, examine: Callable[[SubmitFile], T]) -> dict[Path, T]:
        """`examine` runs in the file's folder, and may raise PassOver."""
        host, _ = this_host()
        environment = {
            name: item for name, item in os.environ.items() if name not in ("HOME", OPT_OUT_VARIABLE)
        }
        results = {}
        with Progress() as progress:
            for number, (path, owner) in enumerate(self._owners.items(), 1):
                progress.show(f"{number} of {len(self._owners)} files")
                try:
                    with working_in(path.parent), _guarded():
                        results[path] = examine(SubmitFile(path, self._submitter(owner), host, environment))
                except PassOver as reason:
                    self.passed_over[path] = str(reason)
                except OSError as error:
                    self.passed_over[path] = str(error.strerror)
        return results

    def as_json(self) -> Json:
        reasons = [{"file": str(path), "reason": why} for path, why in sorted(self.passed_over.items())]
        return {"unreadable": len(reasons), "passed_over": reasons}

    def lines(self) -> Iterator[str]:
        if self.passed_over:
            yield f"\nPassed over, as unreadable or as HTCondor would reject them ({len(self.passed_over)}):"
            yield from examples(self.passed_over)

    def _find(self, directory: Path, progress: Progress) -> Iterator[tuple[Path, int]]:
        """Each file with its owner. Links to folders are not followed, so they cannot loop."""

        def pass_over(error: OSError) -> None:
            self.passed_over[Path(error.filename)] = str(error.strerror)

        for number, (folder, folders, names) in enumerate(os.walk(directory, onerror=pass_over), 1):
            if number % 100 == 0:
                progress.show(f"looked in {counted(number, 'folder')}")
            folders[:] = [name for name in folders if not name.startswith(".")]
            for name in names:
                suffix = os.path.splitext(name)[1].lower()
                if suffix not in _SUFFIXES + _POSSIBLE_SUFFIXES:
                    continue
                path = Path(folder, name)
                try:
                    head, owner = _head(path)
                except PassOver as reason:
                    if suffix in _SUFFIXES:
                        self.passed_over[path] = str(reason)
                else:
                    if suffix in _SUFFIXES or _COMMAND.search(head):
                        yield path, owner

    def _submitter(self, uid: int) -> Submitter:
        if uid not in self._submitters:
            try:
                submitter = Submitter.named(pwd.getpwuid(uid).pw_name)
            except KeyError:
                submitter = Submitter(str(uid))
            submitter.home = ""  # an opt-out would hide what the policy does
            self._submitters[uid] = submitter
        return self._submitters[uid]


def examples(messages: dict[Path, str]) -> Iterator[str]:
    """A line for each of the first few files. A message may begin with its file's name already."""
    for path, message in sorted(messages.items())[:EXAMPLES]:
        rest = message.removeprefix(f"./{path.name}")
        yield one_line(f"  {path}{rest}" if rest != message else f"  {path}: {message}")
    if len(messages) > EXAMPLES:
        yield f"  and {len(messages) - EXAMPLES} more"


def _head(path: Path) -> tuple[bytes, int]:
    """Its first bytes, and its owner."""
    try:
        status = path.stat()
        if not stat.S_ISREG(status.st_mode):
            raise PassOver("not a regular file")
        if not status.st_size:  # as are those in /proc, where a read may wait for ever
            raise PassOver("empty")
        with path.open("rb", buffering=0) as file:
            head = file.read(_HEAD_BYTES)
    except OSError as error:
        raise PassOver(error.strerror) from None
    if b"\0" in head:
        raise PassOver("not a text file")
    return head, status.st_uid


@contextmanager
def _guarded() -> Iterator[None]:
    """A file may name our own terminal as /dev/stdin, or a pattern that matches the whole disk."""

    def give_up(*_: object) -> None:
        raise PassOver(f"reading it takes more than {SECONDS_PER_FILE:g} s")

    before = signal.signal(signal.SIGALRM, give_up)
    streams.has_users_descriptors = False
    try:
        signal.setitimer(signal.ITIMER_REAL, SECONDS_PER_FILE)
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, before)
        streams.has_users_descriptors = True
