"""condor_submit: arguments -> Submission -> Plan -> audit record -> exec of the real binary."""

from __future__ import annotations

import sys

from .audit import record, sinks
from .base import unix
from .base.errors import Unreadable
from .decide import on_error
from .handover import prepare, process
from .handover.lines import Lines
from .handover.route import hand_over
from .policy import compiled
from .submission.arguments import parse_arguments, without_own_options
from .submission.submission import Submission
from .submission.submitter import Submitter

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .policy.model import Policy


def main(real: str, compiled_path: str, argv: list[str]) -> int:
    """Returns only if the real binary was not started."""
    process.die_quietly_on_interrupt()
    if problem := process.unusable(real):
        return process.cannot_start(real, problem)
    environment = process.callers_environment()
    policy = submission = None
    try:
        in_force = compiled.load(compiled_path)
        policy = in_force.policy
        arguments = parse_arguments(argv)
        if arguments.is_dag_node:
            from .submission import dag_node

            arguments = dag_node.take(arguments, environment, in_force.host)
        submission = Submission(arguments, Submitter.current(), in_force.host, environment, real)
        submission.is_real = True
        words = _submit(policy, submission)
    except Exception as fault:
        words = _recover(f"{type(fault).__name__}: {fault}", policy, submission, argv)
    return 1 if words is None else process.execute(real, words, environment)


def _submit(policy: Policy, submission: Submission, failure: Unreadable | None = None) -> list[str] | None:
    """The real binary's arguments, or None for a refusal."""
    if not submission.arguments.submits:
        return submission.arguments.words
    plan, handover = prepare(policy, submission, failure)
    try:
        if "shim-debug" in submission.arguments.options and not failure:
            from .audit.debug import trace

            trace(policy, submission, plan, handover)
        sinks.write(policy.audit, record.of(plan, policy, submission))
    except Exception:
        if not plan.refusals:  # a refusal stands
            raise
    # DAGMan copies what we say into its log. Any other program may be parsing it.
    process.tell_user(plan, warnings=unix.isatty(2) or submission.arguments.is_dag_node)
    return None if plan.refusals else handover.open()


def _recover(
    fault: str, policy: Policy | None, submission: Submission | None, argv: list[str]
) -> list[str] | None:
    """As `_submit`, after an exception that nothing expected."""
    try:
        if policy and submission:  # rules that need nothing of the job may still apply
            return _submit(policy, submission, Unreadable(f"internal fault ({fault})"))
        if not parse_arguments(argv).submits:
            return without_own_options(argv)
    except Exception:
        pass
    if policy:
        plan, sink = on_error.after_fault(policy, fault), policy.audit
    else:  # the launcher, which is the main module, holds what must outlive the compiled copy
        launcher = vars(sys.modules["__main__"])
        plan = on_error.without_a_policy(fault, launcher.get("REFUSES", False))
        sink = launcher.get("AUDIT", "syslog")
    process.tell_user(plan, warnings=False)
    try:
        sinks.write(sink, record.of(plan, policy, submission, argv))
    except Exception:
        pass
    if plan.refusals:
        return None
    if not submission:
        return without_own_options(argv)
    try:  # a command of the description may have run by now, and must not run again
        return hand_over(Lines(), plan, submission).open()
    except Exception:
        return submission.arguments.words
