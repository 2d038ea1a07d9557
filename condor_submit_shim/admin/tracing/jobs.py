"""What is known of a job at both ends. The fields are those of `trace --json`."""

from __future__ import annotations

import json
import re
from dataclasses import dataclass
from datetime import datetime, timezone
from pathlib import Path

from .event_logs import GLOBUS_SUBMITTED, GRID_SUBMITTED, HELD, SUBMITTED, read_events
from .grid_ids import Remote, remote_of
from .queues import Ad, find_jobs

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


@dataclass
class TracedJob:
    job_id: str
    source: str  # queue, history or log
    state: str | None = None
    hold_reason: str | None = None
    submit_host: str | None = None
    submitted: str | None = None
    origin: Origin | None = None
    remote: Remote | None = None
    next_step: str | None = None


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
    if "QDate" in ad:
        job.submitted = datetime.fromtimestamp(ad["QDate"], timezone.utc).strftime("%Y-%m-%dT%H:%M:%SZ")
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
    return job


def follow(jobs: list[tuple[Ad, TracedJob]], warnings: list[str]) -> None:
    """Fill in the remote side, with one search for each remote schedd."""
    logs: dict[tuple[Path, int], list[TracedJob]] = {}
    by_schedd: dict[tuple[str | None, str | None], list[tuple[Ad, Remote]]] = {}
    for ad, job in jobs:
        # The id is erased from the ad when the job ends; its event log still has it.
        if job.remote and not job.remote.job_id and "UserLog" in ad:
            log = Path(ad.get("Iwd", ""), ad["UserLog"]), ad["ClusterId"]
            if log not in logs:
                logs[log] = _from_users_log(*log, warnings)
            job.remote = next(
                (it.remote for it in logs[log] if it.job_id == job.job_id and it.remote), job.remote
            )
        if job.remote and (job.remote.schedd or job.remote.is_on_this_host):
            by_schedd.setdefault((job.remote.schedd, job.remote.pool), []).append((ad, job.remote))
    for (schedd, pool), pairs in by_schedd.items():
        constraint = " || ".join(dict.fromkeys(f"({_sent_as(ad, remote)})" for ad, remote in pairs))
        found, problem = find_jobs(schedd, pool, constraint, only_one=len(pairs) == 1)
        warnings += filter(None, [problem])
        for ad, remote in pairs:
            if twin := next((it for it in found if _is_twin(ad, remote, it)), None):
                there = from_ad(twin)
                remote.job_id, remote.state, remote.hold_reason = there.job_id, there.state, there.hold_reason


def _from_users_log(path: Path, cluster: int, warnings: list[str]) -> list[TracedJob]:
    try:
        return from_log(path, str(cluster), warnings) if path.is_file() else []
    except OSError as error:
        warnings.append(f"cannot read the job's event log, {path}: {error.strerror}")
        return []


def _known_id(remote: Remote) -> str | None:
    found = re.fullmatch(r"(\d+)(\.\d+)?", remote.job_id or "")
    return found[1] + (found[2] or ".0") if found else None


def _sent_as(ad: Ad, remote: Remote) -> str:
    if job_id := _known_id(remote):
        return with_id(job_id)
    if remote.schedd:
        return f"SubmitterGlobalJobId =?= {json.dumps(ad.get('GlobalJobId', ''))}"
    origin = from_ad(ad).origin
    return f"{from_host(origin.host, origin.job_id)} && ClusterId > {ad['ClusterId']}" if origin else "false"


def _is_twin(ad: Ad, remote: Remote, other: Ad) -> bool:
    if job_id := _known_id(remote):
        return job_id == from_ad(other).job_id
    if remote.schedd:
        return other.get("SubmitterGlobalJobId") == ad.get("GlobalJobId")
    return all(other.get(name) == ad.get(name) for name in ("SubmitClusterID", "SubmitProcID"))
