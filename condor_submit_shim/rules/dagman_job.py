"""DAGMan's own job runs on the submit host until its DAG ends. A time limit or an image would stop it.

An image would also stop any other job that runs there.
"""

from __future__ import annotations

from ..job.universe import is_dagman, universe_of
from ..language.commands import command_for

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ..job.job import Job
    from ..policy.model import Rule

# `is_dagman`, of job/universe.py, as an expression over a job's ad.
IN_AD = (
    'JobUniverse =?= 7 && (regexp("dagman$", Cmd, "i") =?= true '
    '|| regexp("DAGManJobId", OtherJobRemoveRequirements, "i") =?= true)'
)


def harm_of(key: str, job: Job, rule: Rule | None) -> str:
    """Why the job goes without the value that this rule gives `key`; empty if it gets it."""
    if not is_spared(key, rule):
        return ""
    if is_dagman(job):
        return "it would stop DAGMan's own job, and so the whole DAG"
    command = job.command(key)
    if command and command.name.endswith("_image") and universe_of(job) in ("local", "scheduler"):
        return "the job runs on the submit host, where it would wait for ever for a container"
    return ""


def is_spared(key: str, rule: Rule | None) -> bool:
    """Whether `key` is one that DAGMan's own job goes without, under this rule."""
    command = command_for(key)
    return bool(command and "spares-dagman" in command.columns) and not (rule and names_dagman(rule))


def names_dagman(rule: Rule) -> bool:
    """Whether its `match` names the scheduler universe, or DAGMan's executable."""
    return any(
        "scheduler" in entry.get("universe", ())
        or ["scheduler"] in entry.get("job", {}).get("universe", {}).get("is", ())
        or any("dagman" in glob.lower() for glob in entry.get("executable", ()))
        for entry in rule.match
    )
