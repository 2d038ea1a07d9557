"""Keeps a clause of ours from taking one of HTCondor's own away."""

from __future__ import annotations

from ..base.errors import Unsure
from ..language.default_clauses import hidden

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .job_editor import JobEditor

# A mention of the first two draws a warning on stderr. Any resource that the job requests counts too.
WATCHED = frozenset(
    "memory disk cpus gpus hastdp encryptexecutedirectory filesystemdomain hasfiletransfer "  # noqa: SIM905
    "hasjobtransferplugins hasfiletransferpluginmethods hasperfileencryption hasselfcheckpointtransfers "
    "hasvm vm_type vm_availnum vm_memory vm_hardwarevt vm_networking cudamaxsupportedversion".split()
)
_GPU_LIMITS = ("minimum_capability", "maximum_capability", "minimum_memory", "minimum_runtime")


def only_narrowing(editor: JobEditor, clause: str, theirs: str) -> list[str]:
    """`clause`, and any default clause that its mentions would cost a job with the requirements `theirs`."""
    defaults: dict[str, None] = {}

    def must_hide(name: str) -> bool:
        try:
            default = _default_clause(editor, name, theirs)
        except Unsure:
            return True
        defaults.update(dict.fromkeys([default] if default else []))
        return False

    return [hidden(clause, must_hide), *defaults]


def _default_clause(editor: JobEditor, name: str, theirs: str) -> str:
    """HTCondor's clause for a resource, where that is simple: it reads better than a hidden mention."""
    key, job = name.lower(), editor.job if name.lower() in WATCHED else editor.job.ignoring_unknowns()
    if key in WATCHED and key not in ("cpus", "gpus"):
        raise Unsure(name)

    def text(key: str) -> str:
        return job.simplify(editor.changes[key].text if key in editor.changes else job.text(key)).strip()

    configured = editor.submission.host.config.get(f"JOB_DEFAULT_REQUEST{name.upper()}", "")
    amount = text(f"my.request{key}") or text(f"request_{key}") or configured
    if not amount:
        return ""
    demands = [f"require_{key}", f"my.require{key}"]
    demands += [f"gpus_{it}" for it in _GPU_LIMITS] if key == "gpus" else []
    if not amount.isdecimal() or "$" in theirs or key in theirs.lower() or any(map(text, demands)):
        raise Unsure(name)
    name = {"cpus": "Cpus", "gpus": "GPUs"}.get(key, name)
    return f"TARGET.{name} >= Request{name}" if int(amount) > (key == "cpus") else ""
