"""Keeps a clause of ours from taking one of HTCondor's own away."""

from __future__ import annotations

from ..job import marks
from ..language.default_clauses import hidden

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ..job.job import Job

# A mention of the first two draws a warning on stderr. Any resource that the job requests counts too.
WATCHED = frozenset(
    "memory disk cpus gpus hastdp encryptexecutedirectory filesystemdomain hasfiletransfer "  # noqa: SIM905
    "hasjobtransferplugins hasfiletransferpluginmethods hasperfileencryption hasselfcheckpointtransfers "
    "hasvm vm_type vm_availnum vm_memory vm_hardwarevt vm_networking cudamaxsupportedversion".split()
)


def only_narrowing(job: Job, clause: str) -> list[str]:
    """`clause`, and any default clause that its mentions would cost the job."""
    defaults: dict[str, None] = {}

    def must_hide(name: str) -> bool:
        default = _default_clause(job, name)
        defaults.update(dict.fromkeys([default] if default else []))
        return default is None

    return [hidden(clause, must_hide), *defaults]


def _default_clause(job: Job, name: str) -> str | None:
    """HTCondor's clause for a resource, where that is simple: it reads better than a hidden mention."""
    key = name.lower()
    if key in WATCHED and key not in ("cpus", "gpus"):
        return None
    configured = job.submission.host.config.get(f"JOB_DEFAULT_REQUEST{name.upper()}", "")
    amount = job.text(f"MY.request{key}", rows=False) or job.text(f"request_{key}", rows=False) or configured
    if not amount:
        return ""
    theirs, demand = job.text("requirements", rows=False), job.command(f"require_{key}")
    demands = [f"require_{key}", f"MY.require{key}", *(demand.listed("feeds") if demand else ())]
    may_be_mentioned = marks.START in theirs or key in theirs.lower()
    if not amount.isdecimal() or may_be_mentioned or any(map(job.spelling, demands)):
        return None
    name = {"cpus": "Cpus", "gpus": "GPUs"}.get(key, name)
    return f"TARGET.{name} >= Request{name}" if int(amount) > (key == "cpus") else ""
