"""`on_error`, after an exception that nothing expected."""

from __future__ import annotations

import os

from . import audit
from .handover import process
from .plan import Plan
from .policy.compiled import SINK_SUFFIX, Compiled
from .shim import carry_out, prepare
from .submission.arguments import OWN_OPTIONS, parse_arguments
from .submission.submitter import Submitter
from .submission.whole import Submission


def recover(
    fault: Exception, state: str, in_force: Compiled | None, submission: Submission | None, argv: list[str]
) -> list[str] | None:
    """The real binary's arguments, or None for a refusal."""
    reason = f"{type(fault).__name__}: {fault}"
    if in_force and submission and not submission.unread:
        try:  # rules that need nothing of the job may still apply
            submission.give_up(RuntimeError(f"internal fault ({reason})"))
            return carry_out(in_force.policy, submission, *prepare(in_force.policy, submission))
        except Exception:
            pass

    plan = Plan([])
    plan.doubts.append((("on_error", 0), f"the shim failed ({reason})"))
    if in_force and in_force.policy.refuses_on_error:
        plan.refusals.append((("on_error", 0), f"the shim failed ({reason}); tell your admin"))
        process.tell(f"refused: {audit.describe(plan.refusals[0])}")
    try:
        host = (in_force.policy.submit_host or in_force.host.name) if in_force else os.uname().nodename
        entry = audit.record(plan, Submitter.current().user, host, submission.file if submission else None)
        audit.write(in_force.policy.audit if in_force else _last_sink(state), entry)
    except Exception:
        pass
    return None if plan.refusals else _users_words(submission, argv)


def _last_sink(state: str) -> str:
    try:
        with open(state + SINK_SUFFIX, encoding="utf-8") as file:
            sink, newline, _ = file.read().partition("\n")
    except (OSError, ValueError):
        return "syslog"
    return sink if newline and (sink == "none" or sink.startswith("/")) else "syslog"


def _users_words(submission: Submission | None, argv: list[str]) -> list[str]:
    try:
        return (submission.arguments if submission else parse_arguments(argv)).words
    except Exception:
        return [word for word in argv if word.removeprefix("--") not in OWN_OPTIONS or word[:1] != "-"]
