"""The little that the shim needs to know of a DAG's own files."""

from __future__ import annotations

import os

from ..base import limits

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

_NODES = ("JOB", "NODE", "FINAL", "SERVICE", "PROVISIONER")


def needs_direct(files: list[str], directory: str) -> str:
    """Why a DAGMan before 24.1 might abort if it handed these DAGs' nodes to a program; else empty."""
    # Each file, with the folder in which it is read. Under -usedagdir, that is the DAG's own.
    pending = [(file, folder) for file in files for folder in ("", os.path.dirname(file))]
    seen = set()
    budget = limits.FILE_BYTES
    while pending:
        file, folder = pending.pop()
        path = os.path.realpath(os.path.join(directory, file))
        if (place := (path, os.path.realpath(os.path.join(directory, folder)))) in seen:
            continue
        seen.add(place)
        if folder and not os.path.exists(path):
            continue
        if not _is_readable(path) or (budget := budget - os.path.getsize(path)) < 0:
            return f"{file} cannot be read"
        for line in _lines(path):
            words = [*line.split(), "", "", "", "", ""]
            keyword = words.pop(0).upper()
            if keyword == "SUBMIT-DESCRIPTION" or (keyword in _NODES and words[1].startswith(("{", "@="))):
                return f"{file} has inline submit descriptions, which need HTCondor 24.1"
            if keyword == "INCLUDE":
                pending.append((os.path.join(folder, words[0]), folder))
            elif keyword == "SPLICE":
                inner = os.path.join(folder, words[3]) if words[2].upper() == "DIR" else folder
                pending.append((os.path.join(inner, words[1]), inner))
    return ""


def setting_in(path: str, name: str) -> str:
    """From a DAG's CONFIG file; empty if it is not set there."""
    found = ""
    for line in _lines(path) if _is_readable(path) and os.path.getsize(path) <= limits.FILE_BYTES else ():
        key, _, value = line.partition("=")
        if key.strip().upper().removeprefix("DAGMAN.") == name:
            found = value.strip()
    return found


def _is_readable(path: str) -> bool:
    return os.path.isfile(path) and os.access(path, os.R_OK)


def _lines(path: str) -> Iterator[str]:
    with open(path, errors="surrogateescape") as file:
        yield from file
