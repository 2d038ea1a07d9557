"""Whether a job fits a platform: by its requirements, and by its container image."""

from __future__ import annotations

from ..base import unix
from ..classad.expression import tokenize
from ..classad.machines import machines_of, may_match
from ..language.default_clauses import lifted_by

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from ..base.host import Host
    from ..job.job import Job
    from ..policy.model import Platform
    from .job_editor import JobEditor

_IMAGES = ("container_image", "docker_image", "MY.SingularityImage")
_REGISTRIES = ("docker://", "library://")  # which serve each machine the image for its own processor
_SENDS_ABSOLUTE_PATHS = (23, 10)
_EXPANDED_CHARS = 1 << 16


def can_match(editor: JobEditor, requirements: str, platform: Platform, thoroughly: bool = False) -> bool:
    """False only if these requirements surely rule out every machine of the platform."""
    own = editor.filler.expression(platform.require) if platform.require else "true"
    both = [own, _with_attributes(editor.edited, requirements or "true")]
    return any(
        all(may_match(expression, machine, thoroughly) for expression in both)
        for machine in machines_of(platform.opsys, platform.arch, both)
    )


def _with_attributes(job: Job, expression: str, depth: int = 3) -> str:
    """With the job's own attributes written out, as in `Microarch == MY.Level`."""
    for at, token in reversed(tokenize(expression)) if depth else ():
        name = token[3:] if token.lower().startswith("my.") else token
        is_own = name.isidentifier() and f"my.{name.lower()}" in job.statement.description.names
        if is_own and len(expression) < _EXPANDED_CHARS and (text := job.text(f"MY.{name}")):
            own = _with_attributes(job, text, depth - 1)
            expression = f"{expression[:at]}({own}){expression[at + len(token) :]}"
    return expression


def ties_of_image(editor: JobEditor) -> list[str]:
    """An image is for the submit host's OpSys, and a single image file for its Arch too.

    The job's own requirements lift such a tie by naming the attribute, as they lift HTCondor's.
    """
    job = editor.edited
    for key in _IMAGES:
        image = job.text(job.winning_attribute(key) or key).strip('"')
        if image:
            has_variants = key == "docker_image" or image.startswith(_REGISTRIES) or "$$(" in image
            ties = ["OpSys"] if has_variants else ["OpSys", "Arch"]
            return [tie for tie in ties if tie not in lifted_by(job.text(editor.requirements_key))]
    return []


def is_like_the_host(platform: Platform, host: Host, ties: Iterable[str] = ("OpSys", "Arch")) -> bool:
    own = {
        "OpSys": host.config.get("OPSYS", "LINUX"),
        "Arch": host.config.get("ARCH") or unix.uname().machine,
    }
    theirs = {"OpSys": platform.opsys, "Arch": platform.arch}
    return all(own[tie].lower() == theirs[tie].lower() for tie in ties)


def is_in_the_image(job: Job) -> bool:
    """Whether the executable is a file of the job's image."""
    if not any(map(job.has, _IMAGES)):
        return False
    if job.has("transfer_executable"):
        return not job.transfers_executable
    host = job.submission.host
    keeps_old_way = host.config.get("SUBMIT_CONTAINER_NEVER_XFER_ABSOLUTE_CMD", "").lower() == "true"
    is_old = keeps_old_way or host.is_before(*_SENDS_ABSOLUTE_PATHS)
    return is_old and job.value("executable").startswith("/")
