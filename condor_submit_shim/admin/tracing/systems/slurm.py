"""Slurm: squeue knows a job until some minutes after its end, and sacct from then on."""

from __future__ import annotations

import os
import secrets
import shutil
from collections.abc import Iterator

from ..inquiry import Inquiry
from .record import Record

TITLE = "Slurm"
JOB_ID = r"[0-9]{1,10}([_+][0-9]{1,10})?(@\w[\w.-]*)?"  # 7, a task 7_2, a component 7+1, or 7@cluster

# The same things, in the same order.
_SQUEUE = ("JobArrayID", "State", "Reason", "exit_code", "UserName", "SubmitTime", "Comment")
_SACCT = ("JobID", "State", "Reason", "ExitCode", "User", "Submit", "Comment")


def is_here() -> bool:
    return bool(shutil.which("squeue"))


def with_ids(job_ids: list[str], inquiry: Inquiry) -> Iterator[Record]:
    clusters: dict[str, list[str]] = {}
    for job_id in job_ids:
        number, _, cluster = job_id.partition("@")
        clusters.setdefault(cluster, []).append(number)
    for cluster, numbers in clusters.items():
        where = [f"--clusters={cluster}"] if cluster else []
        records = _queued([*where, f"--jobs={','.join(numbers)}"], inquiry)
        found = {record.job_id for record in records} | {_whole(record.job_id) for record in records}
        if missing := [number for number in numbers if number not in found]:
            records += _accounted([*where, f"--jobs={','.join(missing)}"], inquiry, inquiry.seconds)
        for record in records:
            record.job_id += f"@{cluster}" if cluster else ""
            yield record


def recent(inquiry: Inquiry) -> Iterator[Record]:
    queued = {record.job_id: record for record in _queued([], inquiry)}
    yield from queued.values()
    since = f"--starttime=now-{inquiry.days}days"
    for record in _accounted([since], inquiry, inquiry.seconds_to_search(TITLE)):
        if record.job_id not in queued:
            yield record


def _whole(job_id: str) -> str:
    return job_id.partition("_")[0].partition("+")[0]


def _queued(options: list[str], inquiry: Inquiry) -> list[Record]:
    mark = _mark()
    columns = ",".join(f"{name}:{mark}" for name in _SQUEUE)
    command = ["squeue", "--noheader", "--all", "--states=all", f"--Format={columns}", *options]
    output = inquiry.output_of(TITLE, command, environment=_environment(), means_none=("Invalid job id",))
    return [_record(row, is_queued=True) for row in _rows(output, mark)]


def _accounted(options: list[str], inquiry: Inquiry, seconds: float) -> list[Record]:
    mark = _mark()
    command = ["sacct", "--noheader", "--allusers", "--allocations", "--parsable", f"--delimiter={mark}"]
    output = inquiry.output_of(
        TITLE,
        [*command, f"--format={','.join(_SACCT)}", *options],
        seconds=seconds,
        environment=_environment(),
        means_none=("accounting storage is disabled",),
    )
    return [_record(row, is_queued=False) for row in _rows(output, mark)]


def _mark() -> str:
    """To end each field. A comment is anyone's text, line breaks and all, but it cannot hold this."""
    return f"|{secrets.token_hex(4)}|"


def _environment() -> dict[str, str]:
    """Without the user's habits, such as SQUEUE_USERS, which would hide jobs."""
    neutral = {name: item for name, item in os.environ.items() if not name.startswith(("SQUEUE_", "SACCT_"))}
    return neutral | {"SLURM_TIME_FORMAT": "%s"}


def _rows(output: str, mark: str) -> Iterator[tuple[str, ...]]:
    return zip(*[iter(output.split(mark))] * len(_SQUEUE))


def _record(row: tuple[str, ...], is_queued: bool) -> Record:
    job_id, state, reason, status, owner, submitted, comment = (text.strip() for text in row)
    state, _, by = state.lower().partition(" by ")
    record = Record(job_id.rpartition("\n")[2], state, owner=owner or None)  # a cluster's name may precede it
    record.submitted = int(submitted) if submitted.isdecimal() else None
    record.tags = {
        name.strip(): entry for name, _, entry in (item.partition("=") for item in comment.split(","))
    }
    code, _, signal = status.partition(":")
    if state in ("completed", "failed") and code.isdecimal() and signal == "0":
        record.exit_code = int(code)
    # Once a job has left the queue, or was cancelled, its Reason is only why it last had to wait.
    if state == "cancelled":
        record.reason = f"cancelled by uid {by}" if by else None
    elif is_queued or state == "pending":
        record.reason = None if reason == "None" else reason
    elif state == "failed" and signal not in ("", "0"):
        record.reason = f"RaisedSignal:{signal}"
    elif state == "failed" and record.exit_code:
        record.reason = "NonZeroExitCode"
    record.is_held = state == "pending" and "held" in reason.lower()
    return record
