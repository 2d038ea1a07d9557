"""Traced jobs as text, and where to look next."""

from __future__ import annotations

from collections.abc import Iterator

from .jobs import TracedJob
from .systems import SYSTEMS


def next_step(job: TracedJob) -> str | None:
    remote = job.remote
    if job.source in SYSTEMS:
        return None if job.origin else "no origin is recorded; ask the job's owner where it was submitted"
    if remote and remote.jobmanager_pid:
        return (
            f"look in the gatekeeper's log for process {remote.jobmanager_pid}, "
            f"started at {remote.jobmanager_started}"
        )
    if remote and remote.job_id and remote.system in SYSTEMS and not remote.state and remote.server:
        return f"on {remote.server}, trace job {remote.job_id} with --{remote.system}"
    if (remote and remote.job_id) or (not remote and job.source != "log"):
        return None
    return (
        "no remote job id is recorded; look in the submit host's GridmanagerLog around that time, "
        f"or run `condor-submit-shim trace --from HOST {job.job_id}` on the remote side"
    )


def lines(job: TracedJob) -> Iterator[str]:
    source = SYSTEMS[job.source].TITLE if job.source in SYSTEMS else f"the {job.source}"
    yield f"Job {job.job_id} (from {source})"
    rows: dict[str, object] = {
        "state": job.state,
        "hold reason" if job.hold_reason else "reason": job.hold_reason or job.reason,
        "exit code": job.exit_code,
        "owner": job.owner,
        "submit host": job.submit_host,
        "submitted": job.submitted,
        "origin": job.origin and f"job {job.origin.job_id} on {job.origin.host}",
    }
    if remote := job.remote:
        rows |= {
            "remote resource": remote.resource,
            "remote job": remote.job_id,
            "remote state": remote.state,
            "last seen there as": None if remote.state else remote.last_seen_state,
            "remote hold reason" if remote.hold_reason else "remote reason": remote.reason,
            "remote exit code": remote.exit_code,
            "job manager pid": remote.jobmanager_pid,
            "job manager started": remote.jobmanager_started,
        }
    for label, value in (rows | {"next": job.next_step}).items():
        if value not in (None, ""):
            yield f"  {label + ':':21}{' '.join(str(value).splitlines())}"
