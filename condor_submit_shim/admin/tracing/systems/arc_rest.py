"""ARC, from afar: the web interface through which HTCondor submits, with the caller's own proxy."""

from __future__ import annotations

import http.client
import json
import os
import queue
import ssl
import threading
from pathlib import Path
from typing import Any
from urllib.parse import SplitResult, urlsplit

from ..inquiry import Inquiry
from .record import Record

_ANSWER_BYTES = 64 << 20


def title(server: str) -> str:
    return f"the ARC CE {server}"


def with_ids(server: str, job_ids: list[str], proxy: str | None, inquiry: Inquiry) -> list[Record]:
    """`proxy` is the job's, if that is the caller's to use."""
    usual = os.environ.get("X509_USER_PROXY") or f"/tmp/x509up_u{os.geteuid()}"
    proxy = proxy if proxy and os.access(proxy, os.R_OK) else usual
    if not os.access(proxy, os.R_OK):
        inquiry.warn(title(server), f"cannot be asked: you have no X.509 proxy in {proxy}")
        return []
    answers: queue.SimpleQueue[list[Record] | Exception] = queue.SimpleQueue()

    def ask() -> None:
        try:
            answers.put(_records(_address(server), job_ids, _context(Path(proxy))))
        except Exception as error:
            answers.put(error)

    # A socket's timeout covers neither the name's look-up nor an answer that trickles.
    threading.Thread(target=ask, daemon=True).start()
    try:
        answer = answers.get(timeout=inquiry.seconds)
    except queue.Empty:
        answer = TimeoutError(f"no reply in {inquiry.seconds:g} s")
    if isinstance(answer, Exception):
        inquiry.warn(title(server), f"did not answer: {answer}")
        return []
    return answer


def _address(server: str) -> SplitResult:
    """With HTCondor's defaults for all but the host."""
    address = urlsplit(server if "://" in server else f"https://{server}")
    if address.scheme != "https" or not address.hostname:
        raise ValueError("it has no https address")
    return address._replace(path=address.path.rstrip("/") or "/arex/rest/1.0")


def _context(proxy: Path) -> ssl.SSLContext:
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.load_verify_locations(capath=os.environ.get("X509_CERT_DIR") or "/etc/grid-security/certificates")
    context.load_default_certs()
    context.load_cert_chain(proxy, password="")  # a proxy has none, so never prompt for one
    return context


def _records(address: SplitResult, job_ids: list[str], context: ssl.SSLContext) -> list[Record]:
    states = _post(address, "status", job_ids, context)
    records = {job["id"]: Record(job["id"], job["state"].lower()) for job in states}
    # The full account of a job lags behind its state, so it is only asked how one ended.
    ended = [record.job_id for record in records.values() if record.state in ("finished", "failed", "killed")]
    for job in _post(address, "info", ended, context) if ended else []:
        record, activity = records[job["id"]], job["info_document"]["ComputingActivity"]
        errors, code = activity.get("Error", []), str(activity.get("ExitCode", ""))
        record.reason = (errors if isinstance(errors, str) else "; ".join(errors)).strip() or None
        record.exit_code = int(code) if code.isdecimal() else None
    return list(records.values())


def _post(address: SplitResult, action: str, job_ids: list[str], context: ssl.SSLContext) -> list[Any]:
    """The answers for the jobs that it knows."""
    connection = http.client.HTTPSConnection(address.hostname or "", address.port, context=context)
    try:
        body = json.dumps({"job": [{"id": job_id} for job_id in job_ids]})
        headers = dict.fromkeys(("Content-Type", "Accept"), "application/json")
        connection.request("POST", f"{address.path}/jobs?action={action}", body, headers)
        response = connection.getresponse()
        if response.status not in (200, 201):
            raise ValueError(f"HTTP {response.status} {response.reason}")
        jobs = json.loads(response.read(_ANSWER_BYTES))["job"]
    finally:
        connection.close()
    return [job for job in (jobs if isinstance(jobs, list) else [jobs]) if job["status-code"] == "200"]
