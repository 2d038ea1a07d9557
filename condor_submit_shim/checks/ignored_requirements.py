"""`requirements` on a grid job whose grid type ignores them."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from ..draft import Draft
    from . import Finding

_INSTEAD = {
    **dict.fromkeys(("batch", "slurm", "pbs", "lsf", "sge"), "batch_queue or batch_extra_submit_args"),
    **dict.fromkeys(("gt2", "gt5"), "globus_rsl"),
    "arc": "arc_resources or arc_rte",
    "ec2": "ec2_instance_type",
    "gce": "gce_machine_type",
    "azure": "azure_size",
}


def find(draft: Draft) -> Iterator[Finding]:
    resource = draft.job.grid_resource
    # With $$() in its resource, a grid job is matched to a site, and requirements choose which.
    if not resource or resource[0] not in _INSTEAD or "$$(" in " ".join(resource):
        return
    key = draft.requirements_key
    if draft.job.simplify(draft.text(key)).strip("() ").lower() not in ("", "true"):
        yield (
            key,
            f"a grid job of type {resource[0]} ignores requirements, so it may run anywhere there; "
            f"remove the line, and ask with {_INSTEAD[resource[0]]}",
            None,
        )
