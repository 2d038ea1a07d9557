"""Sum up what each rule did, from the audit record; or how real jobs came in, and whether they comply."""

from __future__ import annotations

import argparse
from collections.abc import Iterator
from itertools import chain, islice

from ...policy.suggestions import suggestion
from .. import Failure
from ..answer import add_json, print_answer
from ..auditing import text
from ..auditing.lines import records
from ..auditing.sources import Sources
from ..auditing.summary import Summary
from ..compiler.source import add_policy, chosen_policy, policy_in_force, this_host
from ..jobs import source
from ..jobs.census import Census
from ..moments import add_since
from ..reports import metrics
from ..terminal import Progress, counted, one_line, warn

_BATCH = 10_000  # records


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "files",
        metavar="FILE",
        nargs="*",
        help="a file, a folder, or - for stdin (default: the policy's sink)",
    )
    source.add_options(parser, parser.add_mutually_exclusive_group())
    add_policy(parser)
    add_since(parser)
    parser.add_argument(
        "--rule", metavar="NAME", help="only this rule or check, and the submissions that it met"
    )
    parser.add_argument("--user", metavar="NAME", help="only this user's submissions")
    parser.add_argument("--prometheus", action="store_true", help="print metrics, for a textfile collector")
    add_json(parser)


def run(options: argparse.Namespace) -> int:
    jobs = source.Jobs(options)
    if options.json and options.prometheus:
        raise Failure("--json and --prometheus are two formats; give one")
    if jobs.are_wanted and options.files:
        raise Failure(
            f"{options.files[0]} would be read as audit records; for a file of ads, write --ads FILE alone"
        )
    return _of_jobs(options, jobs) if jobs.are_wanted else _of_records(options)


def _of_jobs(options: argparse.Namespace, jobs: source.Jobs) -> int:
    policy = chosen_policy(options.policy)
    names = [rule.name for rule in policy.rules]
    if options.rule not in (None, *names):
        raise Failure(f"there is no rule {options.rule}; {suggestion(options.rule, names)}")
    census = Census(policy, this_host()[0], jobs, options.rule, options.user)
    where = "queue" if options.queue else "history" if options.history else "ads"
    lines = metrics.of_jobs(census, jobs.damaged, where) if options.prometheus else census.lines()
    print_answer(options, census.as_json(), lines)
    return 0


def _of_records(options: argparse.Namespace) -> int:
    if options.policy:
        raise Failure("--policy is for real jobs; give it with --queue, --history or --ads")
    sources, since = Sources(), options.since
    streams = sources.named(options.files) if options.files else sources.of_sink(_sink(), since)
    summary = Summary(since.isoformat()[:19] if since else "", options.rule, options.user)
    _read(streams, summary)
    if sources.problems and not sources.names:
        raise Failure(f"{one_line(sources.problems[0])}; run this as a user who may read the records")
    for problem in sources.problems:
        warn(problem)
    lines = metrics.of_records(summary) if options.prometheus else _text(summary, sources.names)
    print_answer(options, summary.as_json() | {"sources": sources.names, "problems": sources.problems}, lines)
    return 0


def _text(summary: Summary, names: list[str]) -> Iterator[str]:
    yield from text.lines(summary, names[0] if len(names) == 1 else counted(len(names), "file"))
    if names == ["the journal"] and not (summary.submissions or summary.dry_runs):
        yield "If a syslog daemon keeps the records, name its files, such as /var/log/syslog*."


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
