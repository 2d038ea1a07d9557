"""`requirements` on a grid job whose grid type ignores them."""

from __future__ import annotations

from ...job.universe import grid_resource_of
from ..parts import Check, Mistake

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from ..job_editor import JobEditor

_INSTEAD = {
    **dict.fromkeys(("batch", "slurm", "pbs", "lsf", "sge"), "batch_queue or batch_extra_submit_args"),
    **dict.fromkeys(("gt2", "gt5"), "globus_rsl"),
    "arc": "arc_resources or arc_rte",
    "ec2": "ec2_instance_type",
    "gce": "gce_machine_type",
    "azure": "azure_size",
}


def find(editor: JobEditor) -> Iterator[Mistake]:
    resource = grid_resource_of(editor.routed)
    # With $$() in its resource, a grid job is matched to a site, and requirements choose which.
    if not resource or resource[0] not in _INSTEAD or "$$(" in " ".join(resource):
        return
    key = editor.requirements_key
    if editor.edited.text(key, rows=False).strip("() ").lower() not in ("", "true"):
        yield Mistake(
            key,
            f"a grid job of type {resource[0]} ignores requirements, so it may run anywhere there; "
            f"remove the line, and ask with {_INSTEAD[resource[0]]}",
        )


PART = Check(find)
