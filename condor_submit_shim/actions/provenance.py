"""`provenance`: the host and the job id that a job first had."""

from __future__ import annotations

from ..errors import Unsure
from ..quoting import literal, quote, unquote

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ..draft import Draft
    from ..policy.fields import Field
    from ..submission.job import Job

HOST, CLUSTER, PROC = "SubmitHost", "SubmitClusterID", "SubmitProcID"


def read(field: Field) -> bool | None:
    return field.boolean() or None


def apply(draft: Draft, _: bool) -> None:
    job = draft.job.as_seen()
    if job.is_set(f"MY.{HOST}") and job.is_set(f"MY.{CLUSTER}"):
        origin = _forwarded_origin(job)
    else:
        origin = {
            HOST: literal(draft.host),
            CLUSTER: _counter(job, "ClusterId", "Cluster"),
            PROC: _counter(job, "ProcId", "Process"),
        }
        unless = () if job is draft.job else (f"MY.{CLUSTER}",)  # it may be in what we cannot read
        for name, text in origin.items():
            draft.set(f"MY.{name}", quote(text) if name == HOST else text, unless=unless)
    if job.universe == "grid":
        from ..grids import carry

        carry(draft, origin)


def _counter(job: Job, *names: str) -> str:
    """A macro for the number, under a name that the user has not taken for something else."""
    for name in names:
        if name.lower() not in job.statement.description.names:
            return f"$({name})"
    return names[0]  # the job's own attribute


def _forwarded_origin(job: Job) -> dict[str, str]:
    origin = {name: job.simplify(job.raw(f"MY.{name}"), rows=True) for name in (HOST, CLUSTER, PROC)}
    origin[HOST] = unquote(origin[HOST]) or ""
    if not origin[HOST] and job.universe == "grid":
        raise Unsure(f"the value of +{HOST}, which is not a plain string")
    return {name: text for name, text in origin.items() if text}
