"""Whether the user opts out, and whether the policy lets them."""

from __future__ import annotations

from ..base import unix
from ..base.globs import matches_any
from ..submission.arguments import OPT_OUT_VARIABLE

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ..policy.model import Policy
    from ..submission.submission import Submission
    from ..submission.submitter import Submitter

FLAG = "--no-shim"


def file_in(home: str) -> str:
    return f"{home}/.config/condor-submit-shim/opt-out"


def asked_by(submission: Submission) -> str:
    """The flag, the variable or the file that asks for it; empty if none does."""
    if "no-shim" in submission.arguments.options:
        return FLAG
    if submission.environ.get(OPT_OUT_VARIABLE, "").lower() in ("1", "true", "yes"):
        return OPT_OUT_VARIABLE
    return file if unix.exists(file := submission.users_file("opt-out")) else ""


def is_allowed(policy: Policy, submitter: Submitter) -> bool:
    return matches_any(submitter.user, policy.opt_out["users"]) or any(
        matches_any(group, policy.opt_out["groups"]) for group in submitter.groups
    )
