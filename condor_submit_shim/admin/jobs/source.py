"""The options --queue, --history and --ads, and the jobs that they stand for."""

from __future__ import annotations

import argparse
from collections.abc import Iterator
from datetime import datetime

from .. import Failure
from ..terminal import Progress, counted, one_line, warn
from .ads import Ad, ads_in
from .tools import Schedd

_ALWAYS = {"clusterid", "procid", "owner", "enteredcurrentstatus"}
_SHOWN_EVERY = 1000


def add_options(parser: argparse.ArgumentParser, choice: argparse._MutuallyExclusiveGroup) -> None:
    choice.add_argument("--queue", action="store_true", help="the jobs in the queue")
    choice.add_argument("--history", action="store_true", help="the jobs in the history")
    choice.add_argument("--ads", metavar="FILE", help="the jobs in a file of ads, or - for stdin")
    add_schedd(parser)


def add_schedd(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--name", metavar="SCHEDD", help="ask this schedd instead of the local one")
    parser.add_argument("--pool", metavar="HOST", help="the collector that knows that schedd")


def schedd_of(options: argparse.Namespace, is_asked: bool, needs: str) -> Schedd:
    if (options.name or options.pool) and not is_asked:
        raise Failure(f"--name and --pool choose a schedd, and go with {needs}")
    if options.pool and not options.name:
        raise Failure("--pool says where to find the schedd of --name; give that too")
    return Schedd(options.name, options.pool)


class Jobs:
    def __init__(self, options: argparse.Namespace) -> None:
        self._options = options
        self._schedd = schedd_of(options, options.queue or options.history, "--queue or --history")
        self._since: datetime | None = options.since
        self.are_wanted = bool(options.queue or options.history or options.ads)
        self.damaged = 0
        self.problems: list[str] = []

    def __str__(self) -> str:
        if self._options.ads:
            return "stdin" if self._options.ads == "-" else one_line(self._options.ads)
        where = "the queue" if self._options.queue else "the history"
        return one_line(f"{where} of {self._schedd.name}") if self._schedd.name else where

    def read(self, names: set[str]) -> Iterator[Ad]:
        """With these attributes. Whoever finds one of them damaged counts it in `damaged`."""
        since, count = int(self._since.timestamp()) if self._since else 0, 0
        with Progress() as progress:
            for count, ad in enumerate(self._ads(names | _ALWAYS, since), 1):
                if not count % _SHOWN_EVERY:
                    progress.show(f"{count:,} jobs read")
                if not ad.is_a_job:
                    self.damaged += 1
                elif not since or (ad.number("enteredcurrentstatus") or since) >= since:
                    yield ad
        if self._options.ads and self.damaged == count > 0:
            raise Failure(
                f"{self} holds no job's ad; give what condor_q or condor_history print with -long or -json"
            )
        if self.damaged:
            self.problems.append(f"{counted(self.damaged, 'damaged ad')} in {self} could not be counted")
        for problem in self.problems:
            warn(problem)

    def _ads(self, names: set[str], since: int) -> Iterator[Ad]:
        constraint, file = f"EnteredCurrentStatus >= {since}" if since else "true", self._options.ads
        if self._options.queue:
            yield from self._schedd.queue(names, constraint)
        elif self._options.history:
            yield from self._schedd.history(names, constraint)
            self.problems += filter(None, [self._schedd.history_limit()])
        else:
            with open(0 if file == "-" else file, encoding="utf-8-sig", errors="replace") as stream:
                yield from ads_in(stream, names, str(self))
