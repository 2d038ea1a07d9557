"""`true` sets `SubmitHost`, `SubmitClusterID` and `SubmitProcID`, and [carries them to a grid job's
remote queue](grids.md). A job that arrives with the first two was forwarded, and keeps them.
"""

from __future__ import annotations

from ...base.errors import Unsure
from ...classad.quoting import quote, unquote
from ...language.escaping import literal
from ...policy.options import BOOLEAN
from ..parts import Action

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ...submission.job import Job
    from ..back_ends import Schedd
    from ..job_editor import JobEditor

HOST, CLUSTER, PROC = "SubmitHost", "SubmitClusterID", "SubmitProcID"


def apply(editor: JobEditor, _: bool) -> None:
    job = editor.job.ignoring_unknowns()
    if job.has(f"MY.{HOST}") and job.has(f"MY.{CLUSTER}"):
        origin = _forwarded_origin(job)
    else:
        origin = {
            HOST: literal(editor.host),
            CLUSTER: _counter(job, "ClusterId", "Cluster"),
            PROC: _counter(job, "ProcId", "Process"),
        }
        unless = () if job is editor.job else (f"MY.{CLUSTER}",)  # it may be in what we cannot read
        for name, text in origin.items():
            editor.write(f"MY.{name}", quote(text) if name == HOST else text, unless=unless)
    if job.universe == "grid":
        from ..grids import carry  # few jobs are grid jobs

        carry(editor, origin)


def _counter(job: Job, *names: str) -> str:
    """A macro for the number, under a name that the user has not taken for something else."""
    for name in names:
        if name.lower() not in job.statement.description.names:
            return f"$({name})"
    return names[0]  # the job's own attribute


def _forwarded_origin(job: Job) -> dict[str, str]:
    origin = {name: job.simplify(job.text(f"MY.{name}"), rows=True) for name in (HOST, CLUSTER, PROC)}
    origin[HOST] = unquote(origin[HOST]) or ""
    if not origin[HOST] and job.universe == "grid":
        raise Unsure(f"the value of +{HOST}, which is not a plain string")
    return {name: text for name, text in origin.items() if text}


def export(schedd: Schedd, _: bool) -> None:
    host = schedd.quote(schedd.host)
    # Late materialization shows us a cluster first, and then each of its jobs.
    own = f"{HOST} =?= {host} && {CLUSTER} =?= ClusterId && isUndefined(SubmitterGlobalJobId)"
    lines = [f"EVALSET {HOST} {host}", f"EVALSET {CLUSTER} ClusterId", f"EVALSET {PROC} ProcId"]
    is_new = f"isUndefined({HOST}) || isUndefined({CLUSTER}) || ({own})"
    schedd.write(schedd.only_if(is_new, lines), *(f"MY.{name}" for name in (HOST, CLUSTER, PROC)), shows=own)
    schedd.leave_out("provenance", "of grid jobs, only Condor-C's carry it further")


PART = Action(BOOLEAN.then(lambda is_wanted: is_wanted or None), apply, export)
