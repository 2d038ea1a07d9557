"""ARC, on the CE itself: A-REX's control directory has each job until its owner cleans it away."""

from __future__ import annotations

import calendar
import os
import shutil
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from xml.etree import ElementTree

from ..inquiry import Inquiry
from .record import Record

TITLE = "ARC"
JOB_ID = r"[0-9A-Za-z]{10,64}"

_STAGES = ("accepting", "processing", "restarting", "finished")


def is_here() -> bool:
    return bool(shutil.which("arcctl")) and Path("/etc/arc.conf").exists()  # a client has no such file


def with_ids(job_ids: list[str], inquiry: Inquiry) -> Iterator[Record]:
    return _records(job_ids, inquiry)


def recent(inquiry: Inquiry) -> Iterator[Record]:
    return _records(["*"], inquiry)


def _records(patterns: list[str], inquiry: Inquiry) -> Iterator[Record]:
    if os.geteuid():
        inquiry.warn(TITLE, "cannot be asked: only root can read its control directory")
        return
    name = inquiry.output_of(TITLE, ["arcctl", "config", "get", "arex", "controldir"]).strip()
    if not name:
        return
    control = Path(name)
    if not (control / "version2").exists():
        inquiry.warn(TITLE, f"cannot be asked: {control} is not a control directory of ARC 7")
        return
    statuses = {
        path.stem: path
        for stage in _STAGES
        for pattern in patterns
        for path in control.glob(f"{stage}/{pattern}.status")
    }
    for job_id, status in statuses.items():
        if state := _text(status).strip():  # or it has just moved on
            folder = control.joinpath("jobs", job_id[:3], job_id[3:6], job_id[6:9], job_id[9:])
            yield _record(job_id, state.removeprefix("PENDING:").lower(), folder)


def _record(job_id: str, state: str, folder: Path) -> Record:
    facts = _settings(folder / "local")
    record = Record(job_id, state, " ".join(_text(folder / "failed").split()) or None)
    record.owner = facts.get("subject")
    if state == "finished":
        code = _settings(folder / "diag").get("exitcode", "")
        record.exit_code = int(code) if code.isdecimal() else None
        record.state = "failed" if record.reason else state
    with suppress(ValueError):
        record.submitted = calendar.timegm(time.strptime(facts.get("starttime", ""), "%Y%m%d%H%M%SZ"))
    with suppress(ElementTree.ParseError):  # other clients describe a job in xRSL
        variables = ElementTree.fromstring(_text(folder / "description")).iterfind(".//{*}Environment")
        record.tags = {
            variable.findtext("{*}Name", ""): variable.findtext("{*}Value", "") for variable in variables
        }
    return record


def _settings(path: Path) -> dict[str, str]:
    return {name: item for name, _, item in (line.partition("=") for line in _text(path).splitlines())}


def _text(path: Path) -> str:
    try:
        return path.read_text(encoding="utf-8", errors="replace")
    except FileNotFoundError:
        return ""
