"""What is known of a job at both ends. The fields are those of `trace --json`."""

from __future__ import annotations

import json
import re
import time
from dataclasses import dataclass
from pathlib import Path

from ...rules.grids import plain
from .event_logs import GLOBUS_SUBMITTED, GRID_SUBMITTED, HELD, SUBMITTED, read_events
from .grid_ids import Remote, remote_of
from .queues import Ad
from .systems.record import Record

_STATES = {
    1: "idle",
    2: "running",
    3: "removed",
    4: "completed",
    5: "held",
    6: "transferring output",
    7: "suspended",
}
_STATE_AFTER = {0: "idle", 1: "running", 4: "idle", 5: "completed", 9: "removed", 12: "held", 13: "idle"}


@dataclass
class Origin:
    host: str
    job_id: str
    forwarded: bool  # False if this is the job that was first submitted

    def is_among(self, host: str, job_id: str) -> bool:
        """As `from_host`, for an origin that has been through a batch system."""
        names = (self.host.lower(), self.host.lower().partition(".")[0])
        return plain(host).lower() in names and f"{self.job_id}.".startswith(f"{job_id}.")


@dataclass
class TracedJob:
    job_id: str
    source: str  # queue, history, log, or a batch system
    state: str | None = None
    hold_reason: str | None = None
    submit_host: str | None = None
    submitted: str | None = None
    origin: Origin | None = None
    remote: Remote | None = None
    next_step: str | None = None
    owner: str | None = None
    reason: str | None = None
    exit_code: int | None = None


def with_id(job_id: str, cluster: str = "ClusterId", proc: str = "ProcId") -> str:
    """A constraint for CLUSTER or CLUSTER.PROC."""
    return " && ".join(f"{name} == {int(number)}" for name, number in zip((cluster, proc), job_id.split(".")))


def from_host(host: str, job_id: str) -> str:
    """A short name stands for any full one that begins with it."""
    name = "SubmitHost" if "." in host else 'split(SubmitHost, ".")[0]'
    numbers = with_id(job_id, "SubmitClusterID", "SubmitProcID")
    return f"{name} == {json.dumps(host, ensure_ascii=False)} && {numbers}"


def from_log(path: Path, job_id: str, warnings: list[str]) -> list[TracedJob]:
    cluster, *wanted = map(int, job_id.split("."))
    jobs: dict[int, TracedJob] = {}
    for event in read_events(path, cluster, warnings):
        number, proc = event["EventTypeNumber"], event["Proc"]
        if proc < 0 or wanted not in ([], [proc]):
            continue
        if number == SUBMITTED or proc not in jobs:  # a log can outlive a queue, whose ids begin again
            jobs[proc] = TracedJob(f"{cluster}.{proc}", "log")
        job = jobs[proc]
        job.state = _STATE_AFTER.get(number, job.state)
        if number == SUBMITTED:
            job.submit_host, job.submitted = _host_in(event.get("SubmitHost", "")), event["EventTime"]
        elif number == HELD:
            job.hold_reason = event.get("HoldReason")
        elif number in (GRID_SUBMITTED, GLOBUS_SUBMITTED) and event.get("GridResource"):
            remote = remote_of(event["GridResource"], event.get("GridJobId"))
            job.remote = remote if remote.job_id or not job.remote else job.remote
    return [jobs[proc] for proc in sorted(jobs)]


def _host_in(address: str) -> str:
    """From <192.0.2.1:9618?alias=ap1.example.org&...>."""
    alias = re.search(r"alias=([^&>]+)", address)
    return alias[1] if alias else address.strip("<>").partition("?")[0]


def from_ad(ad: Ad) -> TracedJob:
    job_id = f"{ad['ClusterId']}.{ad['ProcId']}"
    job = TracedJob(job_id, ad["Source"], _STATES.get(ad.get("JobStatus", 0)), ad.get("HoldReason"))
    job.submit_host = ad.get("GlobalJobId", "").partition("#")[0] or None
    job.submitted, job.owner = _utc(ad.get("QDate")), ad.get("Owner")
    job.exit_code = ad.get("ExitCode") if job.state == "completed" else None
    sender = ad.get("SubmitterGlobalJobId", "").split("#")  # Condor-C's own record
    if "SubmitHost" in ad and "SubmitClusterID" in ad:
        first = ".".join(str(ad[name]) for name in ("SubmitClusterID", "SubmitProcID") if name in ad)
        job.origin = Origin(
            ad["SubmitHost"], first, len(sender) > 1 or not f"{job_id}.".startswith(f"{first}.")
        )
    elif len(sender) > 1:
        job.origin = Origin(sender[0], sender[1], True)
    if "GridResource" in ad:
        job.remote = remote_of(ad["GridResource"], ad.get("GridJobId"))
        if isinstance(seen := ad.get("GridJobStatus"), str):
            job.remote.last_seen_state = seen.lower()
    return job


def from_record(record: Record, source: str) -> TracedJob:
    job = TracedJob(record.job_id, source, record.state, reason=record.reason, owner=record.owner)
    job.hold_reason, job.exit_code = record.reason if record.is_held else None, record.exit_code
    job.submitted, job.origin = _utc(record.submitted), origin_in(record)
    return job


def origin_in(record: Record) -> Origin | None:
    host, cluster, proc = (
        record.tags.get(item) for item in ("SubmitHost", "SubmitClusterID", "SubmitProcID")
    )
    return Origin(host, f"{cluster}.{proc}" if proc else cluster, True) if host and cluster else None


def _utc(seconds: int | None) -> str | None:
    return None if seconds is None else time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(seconds))
