"""Runs a policy's own `tests:`. They need no pool, and use condor_submit if there is one."""

from __future__ import annotations

import os
import re
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import Any

from ...base.errors import Unsure
from ...classad import bindings
from ...classad.expression import rules_out
from ...decide import decide
from ...decide.plan import Plan
from ...handover import ask
from ...job.changes import Change
from ...job.expansion import JobId
from ...job.job import Job
from ...language.default_clauses import lifted_by
from ...policy.findings import Problem
from ...policy.model import Platform, Policy
from ...rules.notes import REFUSAL, WARNING
from ...rules.placement import is_platform
from ...submission.arguments import parse_arguments
from ...submission.submission import Submission
from ...submission.submitter import Submitter
from .ads import as_classad, evaluate, written_ad
from .cases import Case
from .expectations import unmet
from .judge import HOST, Judge

_JOBS = 200  # of one test


def failures(policy: Policy, case: Case, judge: Judge) -> list[Problem]:
    arguments, submitter = parse_arguments([*case.arguments, "test.sub"]), Submitter(case.user, case.groups)
    submission = Submission(arguments, submitter, HOST, judge.environment | case.env, judge.real)
    submission.ask = ask if judge.real else None
    submission.text, submission.defaults = case.submit, case.defaults
    submission.given_directory = case.directory
    with tempfile.TemporaryDirectory() as directory, working_in(Path(directory)):
        for name in case.files:
            Path(name).parent.mkdir(parents=True, exist_ok=True)
            Path(name).write_text("#!/bin/sh\n")
        found = list(_compare(policy, case, submission))
    return [
        Problem(case.file, line, f"test failed: {case.name}: {problem}")
        for line, problem in dict.fromkeys(found)
    ]


@contextmanager
def working_in(directory: Path) -> Iterator[None]:
    before = os.open(".", os.O_PATH)
    try:
        os.chdir(directory)
        yield
    finally:
        os.fchdir(before)
        os.close(before)


def _compare(policy: Policy, case: Case, submission: Submission) -> Iterator[tuple[int, str]]:
    plan = decide(policy, submission)
    if plan.unread:
        yield case.line, f"its description cannot be read: {plan.unread}"
        return
    # A rule that is only being observed is tested for what it will do.
    refusals = [note.message for note in plan.refusals]
    refusals += [note.message for edits in plan.edits for note in edits.intended_notes(REFUSAL)]
    if case.refused is None and refusals:
        yield case.line, f"the submission is refused: {refusals[0]}"
    elif case.refused is not None and not any(case.refused in message for message in refusals):
        yield case.line, f"expected a refusal, and got {f'another: {refusals[0]}' if refusals else 'none'}"
    warned = sorted({note.location.name for edits in plan.edits for note in edits.intended_notes(WARNING)})
    if case.warns is not None and warned != sorted(case.warns):
        yield case.line, f"expected warnings from {case.warns}, and got them from {warned}"
    messages = [note.message for edits in plan.edits for note in edits.intended_notes(WARNING)]
    if case.warning is not None and not any(case.warning in message for message in messages):
        yield case.line, f"expected a warning, and got {f'another: {messages[0]}' if messages else 'none'}"

    jobs = list(islice(_jobs(plan, submission), _JOBS))
    if not jobs and (case.expect or case.runs):
        yield case.line, "its description queues no job"
    for job, changes in jobs:
        yield from unmet(case.expect, job.edited(changes))
        runs = case.runs and _runs(policy, as_classad(written_ad(job.edited(changes))))
        if runs != case.runs:
            yield case.line, f"expected it to run as {case.runs}, and it runs as {runs}"


def _jobs(plan: Plan, submission: Submission) -> Iterator[tuple[Job, dict[str, Change]]]:
    if not plan.queues:  # an opt-out: the jobs are as written
        for statement in submission.read().statements:
            yield Job(submission, JobId(statement.index)), {}
    for queue in plan.queues:
        statement = submission.description.statements[queue.statement]
        try:
            rows, steps = statement.selected(), statement.steps()
        except Unsure:
            rows, steps = range(1), 1
        for nth, row in enumerate(rows if queue.edits else []):
            for step in range(steps):
                job = Job(submission, JobId(statement.index, nth, step))
                yield job, queue.edits_of(row, step).intended_changes()


def _runs(policy: Policy, ad: Any) -> dict[str, str]:
    """The platforms that the job's requirements do not rule out, each with its executable."""
    requirements = repr(ad.lookup("Requirements")) if "Requirements" in ad else "true"
    for name in ("OpSys", "Arch"):
        if name not in lifted_by(requirements):  # the real binary pins it
            requirements = f'({requirements}) && {name} == "{HOST.config[name.upper()]}"'
    return {
        name: _executable(ad, platform, policy)
        for name, platform in policy.platforms.items()
        if not rules_out(requirements, {"opsys": platform.opsys, "arch": platform.arch})
    }


def _executable(ad: Any, platform: Platform, policy: Policy) -> str:
    machine = {"OpSys": platform.opsys, "Arch": platform.arch}

    def resolve(found: re.Match[str]) -> str:
        # A test's machine meets the `require` of its own platform, and of no other.
        text = found[1] or found[2]
        for other in policy.platforms.values():
            if other.require and other.require != platform.require:
                text = text.replace(f"({is_platform(other, ''.join)})".replace("])", "] )"), "false")
        text = text.replace("=?= true, ", "=!= false, ")
        return str(evaluate(ad, bindings.parse_expression(text), machine))

    return re.sub(r"\$\$\(\[(.*?)\]\)|\$\$\((\w+)\)", resolve, ad.get("Cmd", ""))
