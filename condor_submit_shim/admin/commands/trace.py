"""Map a local job to its remote job, and back."""

from __future__ import annotations

import argparse
import dataclasses
import json
import re
import sys
from collections.abc import Iterator
from pathlib import Path

from ...classad import bindings
from ...handover.process import printable
from .. import Failure
from ..tracing.jobs import TracedJob, follow, from_ad, from_host, from_log, with_id
from ..tracing.queues import find_jobs


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("job", metavar="JOB", help="CLUSTER or CLUSTER.PROC")
    where = parser.add_mutually_exclusive_group()
    where.add_argument("--log", metavar="FILE", type=Path, help="read only this event log")
    where.add_argument("--from", dest="origin", metavar="HOST", help="find the jobs that were JOB on HOST")
    parser.add_argument("--name", metavar="SCHEDD", help="ask this schedd instead of the local one")
    parser.add_argument("--pool", metavar="HOST", help="the collector that knows that schedd")
    parser.add_argument("--json", action="store_true", help="print one JSON object")


def run(options: argparse.Namespace) -> int:
    if not re.fullmatch(r"[0-9]{1,10}(\.[0-9]{1,10})?", options.job):
        raise Failure(f"{options.job} is not a job id; give CLUSTER or CLUSTER.PROC, as in 42.0")
    warnings: list[str] = []
    try:
        jobs = _in_log(options.log, options.job, warnings) if options.log else _at_schedd(options, warnings)
    finally:
        warnings = list(dict.fromkeys(warnings))
        for warning in warnings:
            print(f"condor-submit-shim: warning: {printable(warning)}", file=sys.stderr)
    for job in jobs:
        job.next_step = _next_step(job)
    if options.json:
        print(json.dumps({"jobs": [dataclasses.asdict(job) for job in jobs], "warnings": warnings}, indent=2))
    else:
        print(printable("\n\n".join("\n".join(_text(job)) for job in jobs)))
    return 0


def _in_log(path: Path, job_id: str, warnings: list[str]) -> list[TracedJob]:
    jobs = from_log(path, job_id, warnings)
    if not jobs:
        raise Failure(f"{path} has no event of job {job_id}; check the id, or try an older log")
    return jobs


def _at_schedd(options: argparse.Namespace, warnings: list[str]) -> list[TracedJob]:
    job_id, origin = options.job, options.origin
    constraint = from_host(origin, job_id) if origin else with_id(job_id)
    ads, problem = find_jobs(options.name, options.pool, constraint, only_one="." in job_id and not origin)
    newest = {(ad["ClusterId"], ad["ProcId"]): ad for ad in reversed(ads)}
    pairs = [(newest[key], from_ad(newest[key])) for key in sorted(newest)]
    follow(pairs, warnings)
    jobs = [job for _, job in pairs]
    if not jobs and not origin and not options.name:
        event_log = Path(bindings.load("htcondor2").param.get("EVENT_LOG", ""))
        jobs = from_log(event_log, job_id, warnings) if event_log.is_file() else []
    if not jobs:
        wanted = f"job that was {job_id} on {origin}" if origin else f"job {job_id}"
        cause = problem or f"there is no {wanted} in the queue or the history"
        raise Failure(f"{cause}; name another schedd with --name, or the job's event log with --log")
    warnings += filter(None, [problem])
    return jobs


def _next_step(job: TracedJob) -> str | None:
    remote = job.remote
    if remote and remote.jobmanager_pid:
        return (
            f"look in the gatekeeper's log for process {remote.jobmanager_pid}, "
            f"started at {remote.jobmanager_started}"
        )
    if (remote and remote.job_id) or (not remote and job.source != "log"):
        return None
    return (
        "no remote job id is recorded; look in the submit host's GridmanagerLog around that time, "
        f"or run `condor-submit-shim trace --from HOST {job.job_id}` on the remote side"
    )


def _text(job: TracedJob) -> Iterator[str]:
    yield f"Job {job.job_id} (from the {job.source})"
    rows: dict[str, object] = {
        "state": job.state,
        "hold reason": job.hold_reason,
        "submit host": job.submit_host,
        "submitted": job.submitted,
        "origin": job.origin and f"job {job.origin.job_id} on {job.origin.host}",
    }
    if remote := job.remote:
        rows |= {
            "remote resource": remote.resource,
            "remote job": remote.job_id,
            "remote state": remote.state,
            "remote hold reason": remote.hold_reason,
            "job manager pid": remote.jobmanager_pid,
            "job manager started": remote.jobmanager_started,
        }
    for label, value in (rows | {"next": job.next_step}).items():
        if value:
            yield f"  {label + ':':21}{value}"
