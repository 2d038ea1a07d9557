"""Where a job runs: its universe, and a grid job's resource."""

from __future__ import annotations

from ..base import reasons
from ..base.errors import Unsure
from ..language.commands import command_for
from ..language.lines import first_word
from ..language.macro_set import COUNTERS
from . import marks
from .expansion import STATEMENT, JobId
from .job import CHANGE_TO, Job

UNMATCHED = ("grid", "local", "scheduler")
_DECIDING = (
    *("universe", "container_image", "docker_image"),
    *("my.jobuniverse", "my.containerimage", "my.dockerimage", "my.wantdocker"),
)


def numbers() -> dict[str, int]:
    command = command_for("universe")
    return {name: int(number) for number, name in command.codes.items()} if command else {}


def universe_of(job: Job) -> str:
    """As in HTCondor, the first job of a cluster decides it for the rest."""
    statement, known = job.statement.first_in_cluster, job.submission.universes
    job.expansion.reads.update([CHANGE_TO + key for key in _DECIDING] if job.is_edited else ())
    is_edited = not job.changes.keys().isdisjoint(_DECIDING)
    if is_edited or statement.index not in known:
        first = Job(job.submission, JobId(statement.index), reads := set[str]())
        name = _own_universe(first.edited(job.changes) if is_edited else first)
        may_differ = not reads.isdisjoint({*statement.description.changing, *COUNTERS, STATEMENT})
        if not is_edited:
            known[statement.index] = name, may_differ
    else:
        name, may_differ = known[statement.index]
    if may_differ:
        job.expansion.reads.add(STATEMENT)
        if statement is not job.statement and statement.is_empty() is None and name != _own_universe(job):
            raise Unsure(reasons.EARLIER_UNIVERSE)
    return name


def matches_machines(job: Job) -> bool:
    """Whether it is matched to a machine of this pool."""
    return universe_of(job) not in UNMATCHED


def is_dagman(job: Job) -> bool:
    """Whether it is known to be DAGMan's own job. That may run a wrapper, as it does for Pegasus."""
    if not job.may_have(["universe", "my.jobuniverse"]):
        return False
    try:
        return universe_of(job) == "scheduler" and (
            job.text("executable").lower().endswith("dagman")
            or "dagmanjobid" in job.text("MY.OtherJobRemoveRequirements").lower()
        )
    except Unsure:
        return False


def grid_resource_of(job: Job) -> list[str]:
    """The words of a grid job's resource, with its type first and in lower case."""
    if universe_of(job) != "grid":
        return []
    text = job.value("grid_resource") if job.winning_attribute("grid_resource") else job.text("grid_resource")
    if not text and job.text("globusscheduler"):
        text = "gt2 " + job.text("globusscheduler")
    words = (job.exact(text) if marks.START in "".join(text.split()[:2]) else text).split()
    return [words[0].lower(), *words[1:]] if words else []


def _own_universe(job: Job) -> str:
    host, command = job.submission.host, job.command("universe")
    given = first_word((job.value("universe") or host.config.get("DEFAULT_UNIVERSE") or "vanilla").lower())[0]
    name = "grid" if given == "globus" else command.decoded(given) if command else given
    if name == given and job.winning_attribute("universe"):
        raise Unsure(reasons.NOT_A_UNIVERSE)
    if name == "vanilla" and job.value("MY.WantDocker").lower() == "true":
        return "docker"
    if name == "vanilla" and not host.is_before(10, 2) and job.has("container_image"):
        return "container"
    return name
