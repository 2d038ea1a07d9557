"""Carries a grid job's origin to the remote queue, beside whatever the user sends there.

Condor-C needs nothing: plain attributes arrive.
"""

from __future__ import annotations

from ...base import reasons
from ...base.errors import Unsure
from ...classad.quoting import quote, unquote
from ...job.marks import mark
from ...job.universe import grid_resource_of
from ...language.commands import command_for
from ..notes import AUDIT
from . import batch, rsl

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from ..job_editor import JobEditor
    from .batch import Origin

# The routes pass through shells, XML, RSL and comma-separated lists, where only these are safe.
_PLAIN = frozenset("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789.-_@")
_COUNTERS = [mark(f"$({name})") for name in ("ClusterId", "Cluster", "ProcId", "Process")]
_NO_ROUTE = {
    "azure": "HTCondor gives an Azure machine no tags",
    "kubernetes": "blahp writes neither extra arguments nor the environment into the pod",
    "nqs": "blahp's script for NQS fails on extra arguments",
    "naregi": "blahp has no script for it",
}


def carry(editor: JobEditor, origin: Origin) -> None:
    origin = {name: text if text in _COUNTERS else plain(text) for name, text in origin.items()}
    kind, *rest = grid_resource_of(editor.routed) or [""]
    system = rest[0].lower() if kind in ("batch", "blah") and rest else kind
    if kind != "condor" and system in batch.SYSTEMS:
        _extend(editor, "batch_extra_submit_args", lambda text: batch.merge(system, text, origin))
    elif kind == "arc":
        _extend(editor, "arc_application", lambda text: _with_environment(text, origin))
    elif kind == "gce":
        _extend(editor, "gce_metadata", lambda text: batch.with_pairs(text, origin))
    elif kind == "ec2":
        for name, text in origin.items():  # the real binary adds each to ec2_tag_names
            editor.write(f"ec2_tag_{name}", text, text)
    elif kind in ("gt2", "gt5") and rest and rsl.is_condor_jobmanager(rest[0]):
        # Old and new versions read the attribute alike; the command is gone from new ones.
        _extend(editor, "globus_rsl", lambda text: rsl.merge(text, origin), as_attribute=True)
    elif system in _NO_ROUTE:
        editor.note(AUDIT, f"provenance does not travel to {system}: {_NO_ROUTE[system]}")


def plain(text: str) -> str:
    return "".join(char if char in _PLAIN else "_" for char in text)


def _extend(editor: JobEditor, command: str, merge: Callable[[str], str], as_attribute: bool = False) -> None:
    """Merge into a string that the user may have given as the command or as its attribute."""
    attribute = row.attributes[0] if (row := command_for(command)) else ""
    given = editor.edited.text(attribute)
    text = unquote(given) if given else editor.edited.text(command)
    if text is None:
        raise Unsure(reasons.NOT_A_STRING, key=f"+{attribute[3:]}")
    if given or as_attribute:
        editor.write(attribute, quote(merge(text)), None)
    else:
        editor.write(command, merge(text), None)


def _with_environment(application: str, origin: Origin) -> str:
    return application + "".join(
        f"<Environment><Name>{name}</Name><Value>{text}</Value></Environment>"
        for name, text in origin.items()
        if f"<Name>{name}</Name>" not in application
    )
