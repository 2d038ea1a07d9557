"""`copy_to_spool` keeps one executable for a whole cluster, so it must go if rules give the jobs several."""

from __future__ import annotations

from ..base.errors import Unsure
from ..job.changes import Change
from ..job.expansion import JobId
from ..job.job import Job
from ..rules.notes import WARNING, Note
from .plan import Plan

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ..submission.submission import Submission
    from .plan import QueuePlan

_KEY = "copy_to_spool"
_REMOVED_IN = (25, 8)
_MESSAGE = (
    f"{_KEY} is turned off, because HTCondor would run the first job's executable for all of these jobs; "
    "leave the files unchanged until the jobs have run, or submit each platform's jobs by themselves"
)


def without_a_shared_copy(plan: Plan, submission: Submission) -> Plan:
    clusters: dict[int, set[str]] = {}  # what each runs; empty for the user's own executable
    for queue in plan.queues if submission.host.is_before(*_REMOVED_IN) else ():
        cluster = submission.description.statements[queue.statement].first_in_cluster.index
        if cluster in clusters or _copies(submission, queue):
            changes = (edits.changes.get("executable") for edits in queue.edits)
            clusters.setdefault(cluster, set()).update(change.value if change else "" for change in changes)
    if all(len(executables) < 2 for executables in clusters.values()):
        return plan
    locations = plan.changes["executable"].locations
    for edits in plan.edits:
        edits.changes = edits.changes | {_KEY: Change(_KEY, "false", locations, "false")}
    plan = Plan(plan.queues, plan.reads)
    plan.add(*(Note(WARNING, location, _MESSAGE) for location in locations))
    return plan


def _copies(submission: Submission, queue: QueuePlan) -> bool:
    job = Job(submission, JobId(queue.statement))
    try:
        return any(job.edited(edits.changes).is_true(_KEY) for edits in queue.edits[:1])
    except Unsure:
        return True
