"""Grid Engine: qstat knows a job and its context until it ends. qacct has the rest, but no context."""

from __future__ import annotations

import re
import shutil
import time
from collections.abc import Iterator
from contextlib import suppress
from xml.etree import ElementTree

from ..inquiry import Inquiry
from .record import Record

TITLE = "Grid Engine"
JOB_ID = r"[0-9]{1,10}"

# By qstat's letters. The first that a job has is the one that tells.
_STATES = {
    "d": "deleting",
    "E": "error",
    **dict.fromkeys("sST", "suspended"),
    **dict.fromkeys("rt", "running"),
    "h": "held",
    "q": "pending",
}
_ONE_BY_ONE = 5  # qacct takes one id or none, and reads its whole file either way


def is_here() -> bool:
    return bool(shutil.which("qconf"))  # PBS has a qstat too


def with_ids(job_ids: list[str], inquiry: Inquiry) -> Iterator[Record]:
    queued = list(_queued(",".join(job_ids), inquiry))
    yield from queued
    missing = set(job_ids) - {record.job_id for record in queued}
    for words in [[item] for item in sorted(missing)] if len(missing) <= _ONE_BY_ONE else [[]]:
        output = inquiry.output_of(
            TITLE,
            ["qacct", "-j", *words],
            seconds=inquiry.seconds_to_search(TITLE),
            means_none=("not found", "no jobs running since startup"),
        )
        yield from (record for record in _accounted(output) if record.job_id in missing)


def recent(inquiry: Inquiry) -> Iterator[Record]:
    return _queued("*", inquiry)


def _qstat(options: list[str], inquiry: Inquiry) -> ElementTree.Element:
    if output := inquiry.output_of(TITLE, ["qstat", "-xml", *options]):
        try:
            # It prints a user's control characters as they are, which XML does not allow.
            return ElementTree.fromstring(re.sub(r"[\0-\x08\x0b-\x1f]", "?", output))
        except ElementTree.ParseError as error:
            inquiry.warn(TITLE, f"gave an answer that is not XML: {error}")
    return ElementTree.Element("nothing")


def _queued(which: str, inquiry: Inquiry) -> Iterator[Record]:
    listed = _qstat(["-u", "*", "-s", "a"], inquiry).iter("job_list")
    letters = {job.findtext("JB_job_number"): job.findtext("state", "") for job in reversed(list(listed))}
    if not letters:
        return
    details = _qstat(["-j", which], inquiry)
    waits: dict[str | None, list[str]] = {}
    for message in details.iterfind("messages/*/SME_message_list/*"):
        for number in message.iter("ULNG_value"):
            waits.setdefault(number.text, []).append(message.findtext("MES_message", ""))
    for job in details.iterfind("djob_info/*"):
        job_id, submitted = job.findtext("JB_job_number", ""), job.findtext("JB_submission_time", "")
        if job_id not in letters:
            continue
        state = next((word for letter, word in _STATES.items() if letter in letters[job_id]), letters[job_id])
        errors = [message.text or "" for message in job.iter("QIM_message")]
        reasons = errors if state == "error" else waits.get(job_id, []) if state != "running" else []
        context = job.iterfind("JB_context/*")
        yield Record(
            job_id,
            state,
            "; ".join(dict.fromkeys(reasons)) or None,
            is_held=state == "held",
            owner=job.findtext("JB_owner"),
            submitted=int(submitted[:10]) if submitted.isdecimal() else None,  # some add milliseconds
            tags={item.findtext("VA_variable", ""): item.findtext("VA_value", "") for item in context},
        )


def _accounted(output: str) -> Iterator[Record]:
    for block in re.split(r"(?m)^=+$", output)[1:]:
        fields = {
            name: item.strip() for name, _, item in (line.partition(" ") for line in block.splitlines())
        }
        failure, status = fields.get("failed", "0"), (fields.get("exit_status", "").split() or [""])[0]
        record = Record(fields.get("jobnumber", ""), "failed", owner=fields.get("owner"))
        if failure != "0":
            record.reason = failure.partition(":")[2].strip() or failure
        elif status.isdecimal():
            record.exit_code = int(status)
            record.state = "failed" if record.exit_code else "completed"
            record.reason = f"exit status {status}" if record.exit_code else None
        with suppress(ValueError):  # a job that could not start has no times
            record.submitted = int(time.mktime(time.strptime(fields.get("qsub_time", ""))))
        yield record
