"""Joins HTCondor's jobs to a batch system's, in either direction."""

from __future__ import annotations

import os
import pwd
import re
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from .grid_ids import Remote
from .inquiry import Inquiry
from .jobs import Origin, TracedJob, from_ad, from_record, origin_in
from .queues import Ad
from .systems import SYSTEMS, arc_rest
from .systems.record import Record

_CLOCKS_DIFFER = 300  # seconds; Slurm's authentication allows no more
_REMOVED, _COMPLETED = 3, 4


def follow(pairs: list[tuple[Ad, Remote]], inquiry: Inquiry, are_local: bool) -> None:
    """Fill in the remote side, with one question for each system."""
    groups: dict[tuple[str, str], list[tuple[Ad, Remote]]] = {}
    for ad, remote in pairs:
        name = remote.system or ""
        if name not in SYSTEMS or not re.fullmatch(SYSTEMS[name].JOB_ID, remote.job_id or ""):
            continue
        if name == "arc" and ad.get("JobStatus") in (_REMOVED, _COMPLETED):
            # HTCondor wipes such a job from the CE. Of one that ran to its end, it keeps ARC's last word.
            if ad["JobStatus"] == _COMPLETED:
                remote.state, remote.exit_code = remote.last_seen_state, ad.get("ExitCode")
                remote.reason = f"exit code {remote.exit_code}" if remote.exit_code else None
        elif name == "arc" or (remote.is_on_this_host and are_local):  # or ours has other jobs by these ids
            groups.setdefault((name, remote.server), []).append((ad, remote))
    for (name, server), sent in groups.items():
        job_ids = list(dict.fromkeys(remote.job_id or "" for _, remote in sent))
        if name == "arc":
            title = arc_rest.title(server)
            records = arc_rest.with_ids(server, job_ids, _own_proxy(sent[0][0]), inquiry)
        else:
            title, records = SYSTEMS[name].TITLE, with_ids(name, job_ids, inquiry)
        unknown = _fill_in(sent, records)
        if unknown and title not in inquiry.failed:
            more = f" and {len(unknown) - 1} more" if unknown[1:] else ""
            inquiry.warnings.append(f"{title} has no record of job {unknown[0]}{more}")


def with_ids(name: str, job_ids: list[str], inquiry: Inquiry) -> list[Record]:
    system = SYSTEMS[name]
    if not system.is_here():
        inquiry.warn(system.TITLE, "cannot be asked: its commands are not on PATH")
        return []
    return list(system.with_ids(job_ids, inquiry))


def from_host(names: Iterable[str], host: str, job_id: str, inquiry: Inquiry) -> list[TracedJob]:
    """The jobs in these systems that were `job_id` on `host`."""
    found = [
        from_record(record, name)
        for name in names
        for record in SYSTEMS[name].recent(inquiry)
        if (origin := origin_in(record)) and origin.is_among(host, job_id)
    ]
    return sorted(found, key=lambda job: (job.source, len(job.job_id), job.job_id))


def sent_as(name: str, job_id: str) -> str:
    """A constraint for the grid job that became this one. The id holds no quote or backslash."""
    pattern = "".join(char if char.isalnum() else f"[{char}]" for char in job_id)
    if name == "arc":
        return f'regexp("^arc .* {pattern}$", GridJobId ?: "")'
    is_local = f'regexp("^ *(batch +)?{name} *$", GridResource ?: "", "i")'
    return f'{is_local} && regexp(" {name}/[0-9]+/{pattern}$", GridJobId ?: "")'


def origin_of(ad: Ad) -> Origin | None:
    """Of the job that this grid job became."""
    job = from_ad(ad)
    if job.origin:
        return Origin(job.origin.host, job.origin.job_id, True)
    return Origin(job.submit_host, job.job_id, True) if job.submit_host else None


def came_from(record: Record, ad: Ad) -> bool:
    """An id is not enough: a batch system's ids begin again."""
    ours, theirs = from_ad(ad).origin, origin_in(record)
    if ours and theirs and not theirs.is_among(ours.host, ours.job_id):
        return False
    if record.submitted is None:
        return True
    has_ended = ad.get("JobStatus") in (_REMOVED, _COMPLETED)
    latest: int = ad.get("EnteredCurrentStatus", record.submitted) if has_ended else record.submitted
    earliest: int = ad.get("QDate", 0)
    return earliest - _CLOCKS_DIFFER <= record.submitted <= latest + _CLOCKS_DIFFER


def _fill_in(sent: list[tuple[Ad, Remote]], records: list[Record]) -> list[str]:
    """Returns the ids that have no record."""
    by_id: dict[str, list[Record]] = {}
    for record in records:  # the tasks of an array are all one job to HTCondor
        by_id.setdefault(re.sub(r"^([0-9]+)[_+][^@]*", r"\1", record.job_id), []).append(record)
    unknown = []
    for ad, remote in sent:
        if ours := [item for item in by_id.get(remote.job_id or "", []) if came_from(item, ad)]:
            record = next((each for each in ours if each.state in ("running", "pending")), ours[-1])
            remote.state, remote.reason, remote.exit_code = record.state, record.reason, record.exit_code
            remote.hold_reason = record.reason if record.is_held else None
        else:
            unknown.append(remote.job_id or "")
    return unknown


def _own_proxy(ad: Ad) -> str | None:
    """Another user's job must not choose the file with which the caller logs in."""
    with suppress(KeyError):
        if ad["Owner"] == pwd.getpwuid(os.geteuid()).pw_name:
            return str(Path(ad.get("Iwd", ""), ad["x509userproxy"]))
    return None
