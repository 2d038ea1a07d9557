"""Warns of a rule that turns away DAGMan's own job, and so every DAG, without meaning to."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from ...base.errors import Unsure
from ...job.expansion import JobId
from ...job.job import Job
from ...policy.findings import Problem
from ...policy.model import Policy
from ...rules import parts
from ...submission.submission import Submission
from ...submission.submitter import Submitter
from .judge import HOST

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


def warnings(policy: Policy) -> Iterator[Problem]:
    dagman, unknown = _submission(), _submission()
    unknown.forget_description()

    def holds(name: str, setting: Any, submission: Submission) -> bool | None:
        with suppress(Unsure):
            return parts.condition(name).test(setting, Job(submission, JobId(0)), policy)[0]
        return None

    def about_the_job(conditions: dict[str, Any]) -> list[bool]:
        """Whether each holds, of those that need the job. Others may hold for some users."""
        needing = [
            item for item in conditions.items() if item[0] == "interactive" or holds(*item, unknown) is None
        ]
        return [answer for item in needing if (answer := holds(*item, dagman)) is not None]

    for rule in policy.rules:
        if any(action.name == "refuse" for action in rule.actions):
            unless = [answers for answers in map(about_the_job, rule.unless) if answers]
            unmeant = [item for item in rule.match or [{}] if not item.keys() & {"universe", "executable"}]
            is_caught = any(all(answers) and (answers or unless) for answers in map(about_the_job, unmeant))
            if is_caught and not any(map(all, unless)):
                message = (
                    f"the rule {rule.name} refuses DAGMan's own job, which is in the scheduler universe, "
                    f"and so every DAG; add this to its `match`: {_REMEDY}"
                )
                yield Problem(rule.file, rule.line, message)


def _submission() -> Submission:
    submission = Submission.of_text(_DAGMAN, Submitter("user", ["user"]), HOST, directory="/home/user")
    submission.read()
    return submission
