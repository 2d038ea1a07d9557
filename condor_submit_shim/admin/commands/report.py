"""Sum the audit record up: what each rule did or would have done, and to whom."""

from __future__ import annotations

import argparse
import json
import re
import sys
from collections.abc import Iterator
from datetime import datetime, timedelta, timezone
from itertools import chain, islice

from .. import Failure
from ..answer import add_json
from ..auditing import text
from ..auditing.lines import records
from ..auditing.sources import Sources
from ..auditing.summary import Summary
from ..compiler.source import policy_in_force
from ..terminal import Progress, counted, one_line

_UNITS = ("seconds", "minutes", "hours", "days", "weeks")
_BATCH = 10_000  # records


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "files",
        metavar="FILE",
        nargs="*",
        help="a file, a folder, or - for stdin (default: the policy's sink)",
    )
    parser.add_argument(
        "--since", metavar="WHEN", type=_moment, help="such as 30m, 12h, 7d, 4w, or 2026-01-31 (UTC)"
    )
    parser.add_argument(
        "--rule", metavar="NAME", help="only this rule or check, and the submissions that it met"
    )
    parser.add_argument("--user", metavar="NAME", help="only this user's submissions")
    add_json(parser)


def run(options: argparse.Namespace) -> int:
    sources, since = Sources(), options.since
    streams = sources.named(options.files) if options.files else sources.of_sink(_sink(), since)
    summary = Summary(since.isoformat()[:19] if since else "", options.rule, options.user)
    _read(streams, summary)
    if sources.problems and not sources.names:
        raise Failure(f"{one_line(sources.problems[0])}; run this as a user who may read the records")
    for problem in sources.problems:
        print(f"condor-submit-shim: warning: {one_line(problem)}", file=sys.stderr)
    if options.json:
        print(
            json.dumps(summary.as_json() | {"sources": sources.names, "problems": sources.problems}, indent=2)
        )
        return 0
    names = sources.names
    print(*text.lines(summary, names[0] if len(names) == 1 else counted(len(names), "file")), sep="\n")
    if names == ["the journal"] and not (summary.submissions or summary.dry_runs):
        print("If a syslog daemon keeps the records, name its files, such as /var/log/syslog*.")
    return 0


def _sink() -> str:
    try:
        return policy_in_force().audit
    except Failure as failure:
        cause = str(failure).rpartition("; ")[0]
        raise Failure(f"{cause}; name the files that hold the records, or - for stdin") from None


def _read(streams: Iterator[Iterator[str]], summary: Summary) -> None:
    remaining = chain.from_iterable(map(records, streams))
    with Progress() as progress:
        for batches, first in enumerate(remaining):
            if batches:
                progress.show(f"{batches * _BATCH:,} lines read")
            summary.add(chain([first], islice(remaining, _BATCH - 1)))


def _moment(text: str) -> datetime:
    """A time in UTC, as the records have it."""
    span = re.fullmatch(r"(\d+(?:\.\d+)?) *([a-z]+)(?: ago)?", text.strip().lower())
    if span and span[2] == "m" and "M" in text:
        raise argparse.ArgumentTypeError(
            f"{text} could be minutes or months; write m for minutes, or use d or w"
        )
    try:
        if span:
            (unit,) = (unit for unit in _UNITS if unit.startswith(span[2]))
            return datetime.now(timezone.utc) - timedelta(**{unit: float(span[1])})
        moment = datetime.fromisoformat(text.strip().upper().replace("Z", "+00:00"))
        if "-" in text:  # or a bare number might pass for a date
            return moment.astimezone(timezone.utc) if moment.tzinfo else moment.replace(tzinfo=timezone.utc)
    except (OverflowError, ValueError):
        pass
    raise argparse.ArgumentTypeError(
        f"{text} is no time; give one such as 30m, 12h, 7d or 4w, or a date such as 2026-01-31"
    )
