"""Gives a job a container image, with all that condor_submit derives from one."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ...base.errors import NotExportable
from ...base.host import Host
from ...classad.tree import TRUE, constant, name, parsed
from . import requirements
from .edits import Step, assign, delete
from .settings import Change

if TYPE_CHECKING:
    from ...policy.model import Template

TAKES_AN_IMAGE = name("JobUniverse").same(5) & ~name("WantDocker").same(True)
# For each kind of image: what the job wants, and what the machine must have.
_KINDS = {"WantDockerImage": "HasDockerURL", "WantSIF": "HasSIF", "WantSandboxImage": "HasSandboxImage"}


def setting_image(template: Template, host: Host) -> Change:
    image = template[0]
    if host.is_before(10, 2):
        raise NotExportable("on this host's HTCondor, an image needs the container universe")
    if len(template) > 1 or "$" in image or not image.startswith(("docker://", "/cvmfs/")):
        raise NotExportable(
            "a schedd can give only a fixed image that is not transferred: docker:// or /cvmfs/"
        )
    is_in_registry = image.startswith("docker://")
    wanted = (
        "WantDockerImage" if is_in_registry else "WantSIF" if image.endswith(".sif") else "WantSandboxImage"
    )
    has_one, needed = name("WantContainer").same(True), f"TARGET.{_KINDS[wanted]}"
    clause = parsed(f"TARGET.HasContainer && {needed}")
    statements = [
        assign("ContainerImage", constant(image)),
        assign("ContainerImageSource", constant("docker" if is_in_registry else "local")),
        *(assign("WantContainer", TRUE), assign(wanted, TRUE)),
    ]
    former = [
        delete(attribute)
        for attribute in (*_KINDS, "ContainerImageFullPath", "DockerImage")
        if attribute != wanted
    ]
    steps = [
        requirements.rewriting(rf"TARGET\.({'|'.join(_KINDS.values())})\b", needed, has_one),
        Step(has_one, former),
        Step(~has_one, [requirements.combined(requirements.REQUIREMENTS, "&&", clause)]),
        Step(TRUE, statements),
    ]
    return Change(steps, obstacle=name("WantDocker").same(True))
