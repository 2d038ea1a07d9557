"""Asks a schedd for jobs, in its queue and its history, and does not wait long."""

from __future__ import annotations

import multiprocessing
import os
from multiprocessing.connection import Connection
from typing import Any

from ...classad import bindings

Ad = dict[str, Any]

ANSWER_SECONDS = 4
HISTORY_SECONDS = 60  # once it has answered, it may have a long history to read
_LIMIT = 10_000
_ATTRIBUTES = [
    *("ClusterId", "ProcId", "JobStatus", "HoldReason", "GlobalJobId", "QDate", "UserLog", "Iwd"),
    *("GridResource", "GridJobId", "SubmitHost", "SubmitClusterID", "SubmitProcID", "SubmitterGlobalJobId"),
]


def find_jobs(schedd: str | None, pool: str | None, constraint: str, only_one: bool) -> tuple[list[Ad], str]:
    """The ads that were found, each with "Source"; and what went wrong, if the search was cut short."""
    bindings.load("htcondor2")
    # The bindings cannot be interrupted, so they wait in a process that can be killed.
    context = multiprocessing.get_context("fork")
    ours, theirs = context.Pipe(duplex=False)
    child = context.Process(target=_search, args=(theirs, schedd, pool, constraint, only_one), daemon=True)
    child.start()
    theirs.close()
    name = f"the schedd {schedd}" if schedd else "the local schedd"
    ads: list[Ad] = []
    try:
        for seconds in (ANSWER_SECONDS, HISTORY_SECONDS):
            answer = ours.recv() if ours.poll(seconds) else f"no reply in {seconds} s"
            if isinstance(answer, str):
                return ads, f"{name} did not answer: {answer}"
            ads += answer
    except EOFError:
        return ads, f"{name} did not answer"
    finally:
        child.kill()
        child.join()
    return ads, ""


def _search(pipe: Connection, name: str | None, pool: str | None, constraint: str, only_one: bool) -> None:
    os.dup2(os.open(os.devnull, os.O_WRONLY), 2)
    htcondor = bindings.load("htcondor2")
    try:
        if name:
            location = htcondor.Collector(pool or None).locate(htcondor.DaemonType.Schedd, name)
            if location is None:
                raise LookupError("its collector does not know it")
            schedd = htcondor.Schedd(location)
        else:
            schedd = htcondor.Schedd()
        queued = [_plain(ad, "queue") for ad in schedd.query(constraint, _ATTRIBUTES, limit=_LIMIT)]
        pipe.send(queued)
        past = (
            [] if queued and only_one else schedd.history(constraint, _ATTRIBUTES, 1 if only_one else _LIMIT)
        )
        pipe.send([_plain(ad, "history") for ad in past])
    except Exception as error:
        pipe.send(str(error).strip() or type(error).__name__)


def _plain(ad: Any, source: str) -> Ad:
    values = {name: ad.eval(name) for name in _ATTRIBUTES if name in ad}
    return {name: it for name, it in values.items() if type(it) in (str, int)} | {"Source": source}
