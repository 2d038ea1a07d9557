"""`dag_nodes: shim`: DAGMan is told, through its environment, to submit its nodes with us."""

from __future__ import annotations

import os

from ..base import limits, reasons
from ..base.errors import Unsure
from ..job.universe import universe_of
from ..language.words import with_variables
from ..submission.arguments import OPT_OUT_VARIABLE
from .appending import environment_of
from .notes import AUDIT

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from .job_editor import JobEditor

_DIRECT = "_CONDOR_DAGMAN_USE_DIRECT_SUBMIT"
_PROGRAM = "_CONDOR_DAGMAN_CONDOR_SUBMIT_EXE"
_INLINE_WORKS = (24, 1)  # before it, DAGMan aborts on a description that has no file
_NODES = ("JOB", "NODE", "FINAL", "SERVICE", "PROVISIONER")


def send_through_shim(editor: JobEditor, opted_out: bool) -> None:
    job = editor.job
    if universe_of(job) != "scheduler" or os.path.basename(job.value("executable")) != "condor_dagman":
        return
    environment = environment_of(editor.edited)
    if _DIRECT in environment.upper():
        editor.note(AUDIT, f"this DAG sets {_DIRECT} itself")
        return
    host = editor.submission.host
    obstacle = _obstacle(_dag_files(job.value("arguments"))) if host.version < _INLINE_WORKS else ""
    if obstacle:
        editor.note(AUDIT, f"this DAG's nodes are submitted directly: {obstacle}")
        # Said outright, because a sub-DAG inherits the opposite from its parent.
        variables = {_DIRECT: "true"}
    else:
        variables = {_DIRECT: "false", _PROGRAM: host.launcher}
    if opted_out:
        variables[OPT_OUT_VARIABLE] = "1"
    editor.write("environment", with_variables(environment, variables), None)


def _dag_files(arguments: str) -> list[str]:
    import shlex

    try:
        words = shlex.split(arguments.strip().strip('"').replace("\\", "\\\\"))
    except ValueError:
        raise Unsure(reasons.DAG_FILES) from None
    return [file for option, file in zip(words, words[1:]) if option.lower() == "-dag"]


def _obstacle(files: list[str]) -> str:
    """Why this version of DAGMan could not hand these DAGs' nodes to a program, if it could not."""
    pending = [(file, folder) for file in files for folder in ("", os.path.dirname(file))]
    seen = set()
    budget = limits.FILE_BYTES
    while pending:
        file, folder = pending.pop()
        if (real := (os.path.realpath(file), os.path.realpath(folder))) in seen:
            continue
        seen.add(real)
        if not os.path.isfile(file):
            if folder:  # only under -usedagdir is that where to look
                continue
            return f"{file} cannot be read"
        budget -= os.path.getsize(file)
        if budget < 0 or not os.access(file, os.R_OK):
            return f"{file} cannot be read"
        for keyword, words in _commands(file):
            if keyword == "SUBMIT-DESCRIPTION" or (keyword in _NODES and words[2].startswith(("{", "@="))):
                return f"{file} has inline submit descriptions, which need HTCondor 24.1"
            if keyword == "INCLUDE":
                pending.append((os.path.join(folder, words[1]), folder))
            elif keyword == "SPLICE":
                inner = os.path.join(folder, words[4]) if words[3].upper() == "DIR" else folder
                pending.append((os.path.join(inner, words[2]), inner))
    return ""


def _commands(file: str) -> Iterator[tuple[str, list[str]]]:
    with open(file, errors="surrogateescape") as lines:
        for line in lines:
            words = [*line.split(), "", "", "", "", ""]
            yield words[0].upper(), words
