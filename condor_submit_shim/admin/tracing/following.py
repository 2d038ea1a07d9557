"""From a grid job to the job at the other end."""

from __future__ import annotations

import json
import re
from pathlib import Path

from . import batch_jobs
from .grid_ids import Remote
from .inquiry import Inquiry
from .jobs import TracedJob, from_ad, from_host, from_log, with_id
from .queues import Ad, find_jobs


def follow(ads: list[Ad], inquiry: Inquiry, *, are_local: bool) -> list[TracedJob]:
    """The jobs with their remote side. `are_local` if their schedd is on this host."""
    jobs = [from_ad(ad) for ad in ads]
    logs: dict[tuple[Path, int], dict[str, TracedJob]] = {}
    for ad, job in zip(ads, jobs):
        # The id may have been erased from the ad; the job's event log still has it.
        if job.remote and not job.remote.job_id and "UserLog" in ad:
            log = Path(ad.get("Iwd", ""), ad["UserLog"]), ad["ClusterId"]
            if log not in logs:
                logs[log] = {item.job_id: item for item in _from_users_log(*log, inquiry.warnings)}
            if (logged := logs[log].get(job.job_id)) and logged.remote:
                logged.remote.last_seen_state = job.remote.last_seen_state
                job.remote = logged.remote
    pairs = [(ad, job.remote) for ad, job in zip(ads, jobs) if job.remote]
    _to_schedds(pairs, inquiry, are_local)
    batch_jobs.follow(pairs, inquiry, are_local)
    return jobs


def _to_schedds(pairs: list[tuple[Ad, Remote]], inquiry: Inquiry, are_local: bool) -> None:
    """With one search for each schedd."""
    by_schedd: dict[tuple[str | None, str | None], list[tuple[Ad, Remote]]] = {}
    for ad, remote in pairs:
        if remote.schedd or (remote.system == "condor" and remote.is_on_this_host and are_local):
            by_schedd.setdefault((remote.schedd, remote.pool), []).append((ad, remote))
    for (schedd, pool), sent in by_schedd.items():
        constraint = " || ".join(dict.fromkeys(f"({_sent_as(ad, remote)})" for ad, remote in sent))
        found = find_jobs(schedd, pool, constraint, inquiry, only_one=len(sent) == 1)
        for ad, remote in sent:
            if twin := next((item for item in found if _is_twin(ad, remote, item)), None):
                there = from_ad(twin)
                remote.job_id, remote.state, remote.exit_code = there.job_id, there.state, there.exit_code
                remote.reason = remote.hold_reason = there.hold_reason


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
