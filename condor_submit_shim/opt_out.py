"""Whether the user opts out, and whether the policy lets them."""

from __future__ import annotations

from . import unix
from .globs import matches_any

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .policy.model import Policy
    from .submission.submitter import Submitter
    from .submission.whole import Submission

FLAG = "--no-shim"
VARIABLE = "CONDOR_SUBMIT_NO_SHIM"


def file_in(home: str) -> str:
    return f"{home}/.config/condor-submit-shim/opt-out"


def asked_by(submission: Submission) -> str:
    """The flag, the variable or the file that asks for it; empty if none does."""
    if "no-shim" in submission.arguments.options:
        return FLAG
    if submission.environ.get(VARIABLE, "").lower() in ("1", "true", "yes"):
        return VARIABLE
    home = submission.environ.get("HOME") or submission.submitter.home
    return file_in(home) if home and unix.exists(file_in(home)) else ""


def is_allowed(policy: Policy, submitter: Submitter) -> bool:
    return matches_any(submitter.user, policy.opt_out["users"]) or any(
        matches_any(group, policy.opt_out["groups"]) for group in submitter.groups
    )
