"""The events of one cluster, from an event log of any age and format."""

from __future__ import annotations

import re
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from ...classad import bindings

Event = dict[str, Any]

SUBMITTED, HELD, GLOBUS_SUBMITTED, GRID_SUBMITTED = 0, 12, 17, 27
_HEADER = re.compile(rb"(\d{3}) \((\d+)\.-?\d+\.-?\d+\) (\S+)(?: (\d\d:\d\d:\d\d))?")
_CONTACT = re.compile(rb"(RM|JM)-Contact: *(\S+)")


def read_events(path: Path, cluster: int, warnings: list[str]) -> Iterator[Event]:
    """Raises OSError."""
    with path.open("rb") as file, tempfile.TemporaryDirectory() as scratch:
        if file.peek(64).lstrip()[:1] in (b"{", b"<", b"["):
            events = _through_bindings(path, f"{path}: skipped a damaged event", warnings)
        else:
            events = _classic(file, path, cluster, Path(scratch, "event"), warnings)
        yield from (event for event in events if event.get("Cluster") == cluster)


def _through_bindings(path: Path, complaint: str, warnings: list[str]) -> Iterator[Event]:
    htcondor = bindings.load("htcondor2")
    # Before 23.10, the bindings raise Python's own exceptions.
    damage = (getattr(htcondor, "HTCondorException", OSError), OSError, RuntimeError, ValueError)
    log = htcondor.JobEventLog(str(path)).events(0)
    failures = 0
    while failures < 100:  # in a row: then it gets no further
        try:
            event = dict(next(log))
        except StopIteration:
            return
        except damage:
            failures += 1
            warnings.append(complaint)
        else:
            failures = 0
            yield event


def _classic(
    lines: Iterable[bytes], path: Path, cluster: int, scratch: Path, warnings: list[str]
) -> Iterator[Event]:
    """Each event goes to the bindings alone: after a damaged one they may lose the next."""
    for number, text in _split(lines):
        complaint = f"{path}:{number}: skipped a damaged event"
        header = _HEADER.match(text)
        if not header:
            warnings.append(complaint)
        elif int(header[2]) == cluster or int(header[1]) == GRID_SUBMITTED:
            scratch.write_bytes(text + b"...\n")
            events = list(_through_bindings(scratch, complaint, warnings))
            if not events:
                warnings.append(complaint)
            for event in events:
                if b"/" in header[3]:  # an old date has no year, and the bindings would give it this one
                    event["EventTime"] = b" ".join(filter(None, header.groups()[2:])).decode()
                yield _with_contacts(event, text) if event["EventTypeNumber"] == GLOBUS_SUBMITTED else event


def _split(lines: Iterable[bytes]) -> Iterator[tuple[int, bytes]]:
    """Each event's first line number and text. An event may have lost its closing `...`."""
    start, text = 0, bytearray()
    for number, line in enumerate(lines, 1):
        line = line.removeprefix(b"\xef\xbb\xbf").rstrip()
        if text and (line == b"..." or _HEADER.match(line)):
            yield start, bytes(text)
            text.clear()
        if line not in (b"", b"..."):
            start = start if text else number
            text += line + b"\n"
    if text:
        yield start, bytes(text)


def _with_contacts(event: Event, text: bytes) -> Event:
    """Today's bindings no longer know the body of the event that came before 027."""
    contacts = {kind: value.decode(errors="replace") for kind, value in _CONTACT.findall(text)}
    if b"RM" in contacts:
        event["GridResource"] = f"gt2 {contacts[b'RM']}"
        if contacts.get(b"JM", "UNKNOWN") != "UNKNOWN":
            event["GridJobId"] = f"{event['GridResource']} {contacts[b'JM']}"
    return event
