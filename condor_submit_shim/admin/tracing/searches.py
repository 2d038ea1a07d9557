"""The three questions that `trace` answers. Each returns what it could find."""

from __future__ import annotations

from pathlib import Path

from ...classad import bindings
from . import batch_jobs
from .following import follow
from .inquiry import Inquiry
from .jobs import TracedJob, from_host, from_log, from_record, with_id
from .queues import Ad, find_jobs, is_on_this_host
from .systems import here


def by_id(job_id: str, schedd: str | None, pool: str | None, inquiry: Inquiry) -> list[TracedJob]:
    """What became of this HTCondor job?"""
    ads = find_jobs(schedd, pool, with_id(job_id), inquiry, only_one="." in job_id)
    if ads or schedd:
        return _followed(ads, schedd, inquiry)
    event_log = Path(bindings.load("htcondor2").param.get("EVENT_LOG", ""))
    return from_log(event_log, job_id, inquiry.warnings) if event_log.is_file() else []


def by_origin(
    host: str, job_id: str, schedd: str | None, pool: str | None, inquiry: Inquiry
) -> list[TracedJob]:
    """Which jobs came from there?"""
    try:
        ads = find_jobs(schedd, pool, from_host(host, job_id), inquiry, only_one=False)
    except bindings.MissingBindings as error:
        if not here():
            raise
        inquiry.warn("HTCondor", f"cannot be asked: {error}")
        ads = []
    return _followed(ads, schedd, inquiry) + batch_jobs.from_host(here(), host, job_id, inquiry)


def by_batch_id(name: str, job_id: str, inquiry: Inquiry) -> list[TracedJob]:
    """Where did this job of a batch system come from?"""
    records = batch_jobs.with_ids(name, [job_id], inquiry)
    jobs = [from_record(record, name) for record in records]
    if jobs and all(job.origin for job in jobs):
        return jobs
    # The system has forgotten the job or its origin. If it was sent from here, HTCondor has not.
    try:
        ads = find_jobs(None, None, batch_jobs.sent_as(name, job_id), inquiry, only_one=True)
    except bindings.MissingBindings:
        return jobs
    for record, job in zip(records, jobs):
        if ads and not job.origin and batch_jobs.came_from(record, ads[0]):
            job.origin = batch_jobs.origin_of(ads[0])
    return jobs or _followed(ads, None, inquiry)


def _followed(ads: list[Ad], schedd: str | None, inquiry: Inquiry) -> list[TracedJob]:
    newest = {(ad["ClusterId"], ad["ProcId"]): ad for ad in reversed(ads)}
    are_local = not schedd or all(map(is_on_this_host, ads))
    return follow([newest[key] for key in sorted(newest)], inquiry, are_local=are_local)
