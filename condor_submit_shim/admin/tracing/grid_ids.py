"""What a GridJobId says about the job at the other end."""

from __future__ import annotations

import re
from dataclasses import dataclass
from datetime import datetime, timezone

_BLAHP = ("batch", "blah", "pbs", "lsf", "sge", "nqs", "naregi", "slurm")
_GLOBUS = re.compile(r"https://[^/\s]+/(\d+)/(\d{1,10})/?$")


@dataclass
class Remote:
    type: str
    resource: str
    grid_job_id: str | None = None
    job_id: str | None = None
    schedd: str | None = None
    pool: str | None = None
    jobmanager_pid: int | None = None
    jobmanager_started: str | None = None
    state: str | None = None
    hold_reason: str | None = None
    system: str | None = None  # slurm, sge, arc and so on
    reason: str | None = None
    exit_code: int | None = None
    last_seen_state: str | None = None  # by HTCondor's gridmanager

    @property
    def server(self) -> str:
        """The ARC CE, or what blahp is given to log in to another host. Empty if there is neither."""
        words = self.resource.split()[2 if self.type == "batch" else 1 :]
        return next((word for word in words if not word.startswith("-")), " ".join(words))

    @property
    def is_on_this_host(self) -> bool:
        """With no host to log in to, blahp submits to the submit host's own batch system."""
        return self.type in _BLAHP and not self.server


def remote_of(resource: str, grid_job_id: str | None) -> Remote:
    kind, *rest = (resource or grid_job_id or "").split() or [""]
    remote = Remote(kind.lower(), resource, grid_job_id)
    if remote.type == "condor":
        remote.schedd, remote.pool = [*rest, "", ""][:2]
    words = (grid_job_id or "").split()
    remote.system = (rest[0].lower() if remote.type == "batch" and rest else remote.type) or None
    if remote.type in _BLAHP:
        # As in slurm/20261225/7 or condor/93//, once the batch system has taken the job.
        parts = [part for part in words[-1].split("/") if part] if words else []
        if len(parts) > 1:
            remote.job_id = parts[1] if parts[0] == "condor" else parts[-1]
    elif len(words) > 2:
        remote.job_id = words[-1]
    if found := _GLOBUS.search(grid_job_id or ""):
        remote.job_id, remote.jobmanager_pid = found[0], int(found[1])
        started = datetime.fromtimestamp(int(found[2]), timezone.utc)
        remote.jobmanager_started = started.strftime("%Y-%m-%dT%H:%M:%SZ")
    return remote
