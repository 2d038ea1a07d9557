"""Warns of a rule that turns away DAGMan's own job, and so every DAG, without meaning to."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from ...policy.model import Policy
from ...rules import parts
from ...submission.arguments import parse_arguments
from ...submission.job import Job, JobId
from ...submission.submission import Submission
from ...submission.submitter import Submitter
from .policy_tests import HOST

# The commands that condor_submit_dag writes.
_DAGMAN = """
universe = scheduler
executable = /usr/bin/condor_dagman
arguments = "-p 0 -f -l . -Dag my.dag"
environment = "_CONDOR_DAGMAN_LOG=my.dag.dagman.out"
getenv = CONDOR_CONFIG,_CONDOR_*,PATH
output = my.dag.lib.out
error = my.dag.lib.err
log = my.dag.dagman.log
remove_kill_sig = SIGUSR1
on_exit_remove = ExitSignal =?= 11
copy_to_spool = False
+OtherJobRemoveRequirements = "DAGManJobId =?= $(cluster)"
queue
"""
_REMEDY = "universe: [vanilla, container, docker, java, parallel, vm, grid, local]"


def warnings(policy: Policy) -> Iterator[tuple[int, str]]:
    submission = Submission(parse_arguments(["my.dag.condor.sub"]), Submitter("user", ["user"]), HOST, {})
    submission.text = _DAGMAN
    submission.read()

    def about_the_job(conditions: dict[str, Any]) -> list[bool]:
        """Whether each holds, of those that read the job. Others may hold for some users."""
        jobs = {name: Job(submission, JobId(0)) for name in conditions}
        holds = {
            name: parts.load("conditions", name).test(it, jobs[name])[0] for name, it in conditions.items()
        }
        return [holds[name] for name, job in jobs.items() if job.reads]

    for rule in policy.rules:
        is_meant = "universe" in rule.match or "executable" in rule.match
        refuses = any(action.name == "refuse" for action in rule.actions)
        match, unless = about_the_job(rule.match), about_the_job(rule.unless)
        if refuses and not is_meant and (match or unless) and all(match) and not (unless and all(unless)):
            yield (
                rule.line,
                f"the rule {rule.name} refuses DAGMan's own job, which is in the scheduler universe, "
                f"and so every DAG; add this to its `match`: {_REMEDY}",
            )
