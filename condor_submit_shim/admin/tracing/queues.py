"""Asks a schedd for jobs, in its queue and its history, and does not wait long."""

from __future__ import annotations

import multiprocessing
import os
from multiprocessing.connection import Connection
from typing import Any

from ...classad import bindings
from ..installation.facts import canonical_name
from ..jobs.tools import Schedd
from .inquiry import Inquiry

Ad = dict[str, Any]

_LIMIT = 10_000
_TEXTS = [
    *("HoldReason", "GlobalJobId", "Owner", "UserLog", "Iwd", "x509userproxy"),
    *("GridResource", "GridJobId", "GridJobStatus", "SubmitHost", "SubmitterGlobalJobId"),
]
_NUMBERS = ["ClusterId", "ProcId", "JobStatus", "QDate", "EnteredCurrentStatus", "ExitCode"]
_ATTRIBUTES = [*_TEXTS, *_NUMBERS, "SubmitClusterID", "SubmitProcID"]


def find_jobs(
    schedd: str | None, pool: str | None, constraint: str, inquiry: Inquiry, *, only_one: bool
) -> list[Ad]:
    """The ads that were found, each with "Source". A search that is cut short leaves a warning."""
    bindings.load("htcondor2")
    # The bindings cannot be interrupted, so they wait in a process that can be killed.
    context = multiprocessing.get_context("fork")
    ours, theirs = context.Pipe(duplex=False)
    child = context.Process(target=_search, args=(theirs, schedd, pool, constraint, only_one), daemon=True)
    child.start()
    theirs.close()
    who = f"the schedd {schedd}" if schedd else "the local schedd"
    ads: list[Ad] = []
    try:
        for seconds in (inquiry.seconds, inquiry.seconds_to_search(who)):
            answer = ours.recv() if ours.poll(seconds) else f"no reply in {seconds:g} s"
            if isinstance(answer, str):
                inquiry.warn(who, f"did not answer: {answer}")
                break
            ads += answer
    except EOFError:
        inquiry.warn(who, "did not answer")
    finally:
        child.kill()
        child.join()
    return ads


def is_on_this_host(ad: Ad) -> bool:
    """Whether the job's schedd is."""
    host: str = ad.get("GlobalJobId", "").partition("#")[0].rpartition("@")[2]
    ours: str = bindings.load("htcondor2").param.get("FULL_HOSTNAME", "")
    return host.lower() == ours.lower()


def full_name(name: str, known: list[str]) -> str:
    """The schedd that `name` stands for. Raises LookupError."""
    by_name = {item.lower(): item for item in known}
    local, at, host = name.lower().rpartition("@")
    if name.lower() in by_name:
        return by_name[name.lower()]
    # As condor_q does, let the resolver complete a short name or follow an alias.
    if (resolved := local + at + canonical_name(host).lower()) in by_name:
        return by_name[resolved]
    longer = sorted(item for key, item in by_name.items() if key.startswith(f"{name.lower()}."))
    if len(longer) > 1:
        raise LookupError(f"that could be {' or '.join(longer)}")
    if not longer:
        raise LookupError("its collector does not know it")
    return longer[0]


def _search(pipe: Connection, name: str | None, pool: str | None, constraint: str, only_one: bool) -> None:
    os.dup2(os.open(os.devnull, os.O_WRONLY), 2)
    htcondor = bindings.load("htcondor2")
    try:
        if name:
            found = htcondor.Collector(pool or None).locateAll(htcondor.DaemonType.Schedd)
            locations = {location["Name"]: location for location in found}
            schedd = htcondor.Schedd(locations[full_name(name, list(locations))])
        else:
            schedd = htcondor.Schedd()
        queued = [_plain(ad, "queue") for ad in schedd.query(constraint, _ATTRIBUTES, limit=_LIMIT)]
        pipe.send(queued)
        most = 1 if only_one else _LIMIT
        if queued and only_one:
            past = []
        elif name:
            past = schedd.history(constraint, _ATTRIBUTES, most)
        else:  # a schedd would stop at its limit
            names = [attribute.lower() for attribute in _ATTRIBUTES]
            past = [ad.parsed() for ad in Schedd().history(names, constraint, most)]
        pipe.send([_plain(ad, "history") for ad in past])
    except Exception as error:
        pipe.send(str(error).strip() or type(error).__name__)


def _plain(ad: Any, source: str) -> Ad:
    """Without the values of another type, which a user can give to most attributes."""
    values = {name: ad.eval(name) for name in _ATTRIBUTES if name in ad}
    return {"Source": source} | {
        name: item
        for name, item in values.items()
        if (type(item) is str and name not in _NUMBERS) or (type(item) is int and name not in _TEXTS)
    }
