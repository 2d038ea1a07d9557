"""Keeps a clause of ours from taking one of HTCondor's own away.

The real binary adds a default clause, such as `TARGET.Cpus >= RequestCpus`, only if the requirements
do not mention its machine attribute. It does not see a mention that is written as `TARGET["Cpus"]`.
"""

from __future__ import annotations

from ..base.errors import Unsure
from ..classad.expression import machine_attribute, tokenize

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from .job_editor import JobEditor

# A mention of the first two draws a warning on stderr. Any resource that the job requests counts too.
WATCHED = frozenset(
    "memory disk cpus gpus hastdp encryptexecutedirectory filesystemdomain hasfiletransfer "  # noqa: SIM905
    "hasjobtransferplugins hasfiletransferpluginmethods hasperfileencryption hasselfcheckpointtransfers "
    "hasvm vm_type vm_availnum vm_memory vm_hardwarevt vm_networking cudamaxsupportedversion".split()
)
_JOB_HAS_TOO = ("filesystemdomain", "encryptexecutedirectory")
# Requirements that name one of these are not tied to the submit host's Arch, or its OpSys.
PLATFORM_TIES = {
    "Arch": {"arch"},
    "OpSys": {"opsys", "opsysandver", "opsyslongname", "opsysshortname", "opsysname", "opsyslegacy"},
}
_GPU_LIMITS = ("minimum_capability", "maximum_capability", "minimum_memory", "minimum_runtime")


def is_tie(name: str) -> bool:
    return any(name.lower() in names for names in PLATFORM_TIES.values())


def lifted_by(clause: str) -> list[str]:
    """The ties to the submit host's platform that a visible mention in `clause` lifts."""
    named = {machine_attribute(token) for _, token in tokenize(clause)}
    return [tie for tie, names in PLATFORM_TIES.items() if named & names]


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


def hidden(clause: str, must_hide: Callable[[str], bool]) -> str:
    """The same expression, with no visible mention of the machine attributes for which `must_hide` holds."""
    tokens = tokenize(clause)
    for (at, token), (_, following) in reversed(list(zip(tokens, [*tokens[1:], (0, "")]))):
        name = token[len(token) - len(machine_attribute(token)) :]
        is_macro = clause[:at].endswith("$(")
        if name.isidentifier() and following != "(" and not is_macro and must_hide(name):
            lookup = f'TARGET["{name}"]'
            if name == token and name.lower() in _JOB_HAS_TOO:
                lookup = f"(MY.{name} ?: {lookup})"
            clause = clause[:at] + lookup + clause[at + len(token) :]
    return clause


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
