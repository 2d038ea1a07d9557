"""Map a local job to its remote job, and back."""

from __future__ import annotations

import argparse
import dataclasses
import re
from pathlib import Path
from typing import NoReturn

from ...handover.process import printable
from .. import Failure
from ..answer import add_json, print_answer
from ..jobs.tools import Schedd
from ..terminal import warn
from ..tracing import batch_jobs, report, searches
from ..tracing.inquiry import ANSWER_SECONDS, SEARCH_DAYS, Inquiry
from ..tracing.jobs import TracedJob, from_log
from ..tracing.systems import SYSTEMS, here


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("job", metavar="JOB", help="CLUSTER or CLUSTER.PROC, or a batch system's job id")
    where = parser.add_mutually_exclusive_group()
    where.add_argument("--log", metavar="FILE", type=Path, help="read only this event log")
    where.add_argument("--from", dest="origin", metavar="HOST", help="find the jobs that were JOB on HOST")
    which = parser.add_mutually_exclusive_group()
    for name, system in SYSTEMS.items():
        text = f"JOB is an id of {system.TITLE}; with --from, search only there"
        which.add_argument(f"--{name}", dest="system", action="store_const", const=name, help=text)
    which.add_argument("--name", metavar="SCHEDD", help="ask this schedd instead of the local one")
    parser.add_argument("--pool", metavar="HOST", help="the collector that knows that schedd")
    parser.add_argument(
        "--days",
        metavar="N",
        type=_count,
        default=SEARCH_DAYS,
        help="how far back --from searches Slurm's accounting (default: %(default)s)",
    )
    parser.add_argument(
        "--timeout",
        metavar="SECONDS",
        type=_count,
        default=ANSWER_SECONDS,
        help="how long to wait for each scheduler's first answer (default: %(default)s)",
    )
    add_json(parser)


def _count(text: str) -> int:
    if not re.fullmatch(r"[0-9]{1,4}", text) or not int(text):
        raise argparse.ArgumentTypeError(f"{text} is not a whole number from 1 to 9999")
    return int(text)


def run(options: argparse.Namespace) -> int:
    inquiry = Inquiry(options.timeout, options.days)
    try:
        jobs = _search(options, inquiry)
    finally:
        warnings = list(dict.fromkeys(inquiry.warnings))
        for warning in warnings:
            warn(warning)
    for job in jobs:
        job.next_step = report.next_step(job)
    text = printable("\n\n".join("\n".join(report.lines(job)) for job in jobs))
    print_answer(options, {"jobs": list(map(dataclasses.asdict, jobs)), "warnings": warnings}, [text])
    return 0


def _search(options: argparse.Namespace, inquiry: Inquiry) -> list[TracedJob]:
    name, origin = options.system, options.origin
    if name and options.log:
        raise Failure(f"an event log has HTCondor's job ids; give --log or --{name}, not both")
    if name and not origin:
        return _in_batch_system(name, options.job, inquiry)
    if not re.fullmatch(r"[0-9]{1,10}(\.[0-9]{1,10})?", options.job):
        raise Failure(f"{options.job} is not a job id; give CLUSTER or CLUSTER.PROC, as in 42.0{_hint()}")
    job_id = ".".join(str(int(number)) for number in options.job.split("."))  # an event log has 042.000
    if options.log:
        if jobs := from_log(options.log, job_id, inquiry.warnings):
            return jobs
        raise Failure(f"{options.log} has no event of job {job_id}; check the id, or try an older log")
    if not origin:
        return searches.by_id(job_id, options.name, options.pool, inquiry) or _not_found(
            f"job {job_id} in the queue or the history",
            _how_far(options, inquiry)
            or f"name another schedd with --name, or the job's event log with --log{_hint()}",
            inquiry,
        )
    wanted = f"job that was {job_id} on {origin}"
    if name:
        return batch_jobs.from_host([name], origin, job_id, inquiry) or _not_found(
            f"{wanted} in {SYSTEMS[name].TITLE}",
            f"run `condor-submit-shim trace {job_id}` on {origin}",
            inquiry,
        )
    others = "".join(f", or in {SYSTEMS[item].TITLE}" for item in here())
    return searches.by_origin(origin, job_id, options.name, options.pool, inquiry) or _not_found(
        f"{wanted} in the queue or the history{others}",
        _how_far(options, inquiry)
        or f"name another schedd with --name, or run `condor-submit-shim trace {job_id}` on {origin}",
        inquiry,
    )


def _in_batch_system(name: str, text: str, inquiry: Inquiry) -> list[TracedJob]:
    system = SYSTEMS[name]
    job_id = text.rpartition("/")[2]  # blahp writes slurm/20260131/7, and ARC a URL
    if not re.fullmatch(system.JOB_ID, job_id):
        raise Failure(f"{text} is not a job id of {system.TITLE}; for one of HTCondor, leave out --{name}")
    return searches.by_batch_id(name, job_id, inquiry) or _not_found(
        f"job {job_id} in {system.TITLE}", "check the id, and that this host belongs to that system", inquiry
    )


def _how_far(options: argparse.Namespace, inquiry: Inquiry) -> str:
    """Of a schedd that has answered."""
    return "" if inquiry.failed else Schedd(options.name, options.pool).history_limit()


def _hint() -> str:
    return "".join(f"; for an id of {SYSTEMS[name].TITLE}, add --{name}" for name in here())


def _not_found(what: str, remedy: str, inquiry: Inquiry) -> NoReturn:
    """What a silent scheduler holds is not known, so it is not said that there is no such job."""
    if inquiry.failed:
        raise Failure(f"found no {what}, but not all could be searched; {remedy}")
    raise Failure(f"there is no {what}; {remedy}")
