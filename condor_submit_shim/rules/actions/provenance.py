"""`true` sets `SubmitHost`, `SubmitClusterID` and `SubmitProcID`, and [carries them to a grid job's
remote queue](grids.md). A job that arrives with the first two was forwarded, and keeps them.
"""

from __future__ import annotations

from ...base import reasons
from ...base.errors import Unsure
from ...classad.quoting import quote, unquote
from ...job.marks import mark
from ...job.universe import universe_of
from ...policy.options import BOOLEAN
from ..parts import Action

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ...job.job import Job
    from ..back_ends import Schedd
    from ..job_editor import JobEditor

HOST, CLUSTER, PROC = "SubmitHost", "SubmitClusterID", "SubmitProcID"


def apply(editor: JobEditor, _: bool) -> None:
    job = editor.job
    if job.has(f"MY.{HOST}") and job.has(f"MY.{CLUSTER}"):
        origin = _forwarded_origin(editor.routed)
    else:
        origin = {
            HOST: editor.filler.host,
            CLUSTER: _counter(job, "ClusterId", "Cluster"),
            PROC: _counter(job, "ProcId", "Process"),
        }
        for name, text in origin.items():
            value = quote(text) if name == HOST else text
            editor.write(f"MY.{name}", value, value)
    if universe_of(editor.routed) == "grid":
        from ..grids import carry  # few jobs are grid jobs

        carry(editor, origin)


def _counter(job: Job, *names: str) -> str:
    """A macro for the number, under a name that the user has not taken for something else."""
    for name in names:
        if name.lower() not in job.statement.description.names:
            return mark(f"$({name})")
    return names[0]  # the job's own attribute


def _forwarded_origin(job: Job) -> dict[str, str]:
    origin = {name: job.text(f"MY.{name}") for name in (HOST, CLUSTER, PROC)}
    origin[HOST] = unquote(origin[HOST]) or ""
    if not origin[HOST] and universe_of(job) == "grid":
        raise Unsure(reasons.NOT_A_STRING, key=f"+{HOST}")
    return {name: text for name, text in origin.items() if text}


def export(schedd: Schedd, _: bool) -> None:
    from ...classad.tree import constant, fn, name

    origin = {HOST: constant(schedd.host_name), CLUSTER: name("ClusterId"), PROC: name("ProcId")}
    # A job factory shows us its cluster first, and then each of its jobs.
    is_own = name(HOST).same(origin[HOST]) & name(CLUSTER).same(origin[CLUSTER])
    is_own &= fn.isUndefined(name("SubmitterGlobalJobId"))
    is_new = fn.isUndefined(name(HOST)) | fn.isUndefined(name(CLUSTER)) | is_own
    keys = [f"MY.{attribute}" for attribute in origin]
    schedd.write([schedd.step(is_new, origin)], *keys, looks_made=is_own)
    schedd.protect(*keys)
    if not any(entry.keys() == {"universe"} and "grid" in entry["universe"] for entry in schedd.rule.unless):
        schedd.leave_out(
            "provenance",
            "of grid jobs, only Condor-C's carry it further; `unless: {universe: grid}` makes it whole",
        )


PART = Action(
    BOOLEAN.then(lambda is_wanted: is_wanted or None),
    apply,
    export,
    keys=lambda _: [f"MY.{name}" for name in (HOST, CLUSTER, PROC)],
)
