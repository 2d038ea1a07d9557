"""condor_submit: arguments -> Submission -> Plan -> audit record -> exec of the real binary."""

from __future__ import annotations

import posix

from . import audit
from .errors import Unsure
from .handover import process
from .handover.route import Handover, hand_over
from .plan import Plan, decide
from .policy import compiled
from .submission.arguments import parse_arguments
from .submission.submitter import Submitter
from .submission.whole import Submission

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .policy.model import Policy

_SHOWN = 20  # messages of one kind; the audit record has the rest


def main(real: str, state: str, argv: list[str]) -> int:
    """Returns only if the real binary was not started."""
    process.die_quietly_on_interrupt()
    if problem := process.unusable(real):
        return _cannot_start(real, problem)
    environment = process.callers_environment()
    in_force = submission = None
    try:
        in_force = compiled.load(state)
        submission = Submission(parse_arguments(argv), Submitter.current(), in_force.host, environment)
        words = _submit(in_force.policy, submission, real)
    except Exception as fault:
        from .faults import recover

        words = recover(fault, state, in_force, submission, argv)
    if words is None:
        return 1
    try:
        process.execute(real, words, environment)
    except OSError as error:
        return _cannot_start(real, f"cannot be started ({error.strerror})")


def prepare(policy: Policy, submission: Submission) -> tuple[Plan, Handover]:
    """Everything that is decided, with nothing done yet. `explain` shows just this."""
    plan = decide(policy, submission)
    try:
        return plan, hand_over(plan, submission)
    except Unsure as reason:
        submission.give_up(Unsure(f"it cannot know {reason}"))
        plan = decide(policy, submission)
        return plan, hand_over(plan, submission)


def _submit(policy: Policy, submission: Submission, real: str) -> list[str] | None:
    """The real binary's arguments, or None for a refusal."""
    if not submission.arguments.submits:
        return submission.arguments.words
    plan, handover = prepare(policy, submission)
    if "shim-debug" in submission.arguments.options:
        from .debug import trace

        trace(policy, submission, plan, handover, real)
    return carry_out(policy, submission, plan, handover)


def carry_out(policy: Policy, submission: Submission, plan: Plan, handover: Handover) -> list[str] | None:
    host = policy.submit_host or submission.host.name
    audit.write(policy.audit, audit.record(plan, submission.submitter.user, host, submission.file))
    if plan.warnings and posix.isatty(2):  # a program may be parsing anything else
        for note in plan.warnings[:_SHOWN]:
            process.tell(f"warning: {audit.describe(note)}")
    for note in plan.refusals[:_SHOWN]:
        process.tell(f"refused: {audit.describe(note)}")
    return None if plan.refusals else handover.open()


def _cannot_start(real: str, problem: str) -> int:
    process.tell(f"the real binary, {real}, {problem}; ask your admin to run `condor-submit-shim doctor`")
    return 1
