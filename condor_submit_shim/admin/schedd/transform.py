"""The lines of one transform. All is read before anything is set, as the shim does."""

from __future__ import annotations

from collections.abc import Mapping

from ...policy.model import Policy
from .users import UserMap

REFUSAL = "CondorSubmitShimRefusal"
CAME_THROUGH_CONDOR_SUBMIT = "JobSubmitMethod =?= 0"


class Transform:
    """It uses no scratch attributes: a schedd would leave them in the job, as `undefined`."""

    def __init__(self, policy: Policy, host: str, config: Mapping[str, str], users: UserMap) -> None:
        self.policy = policy
        self.host = host
        self.config = config
        self.users = users
        self.left_out: list[str] = []
        self.enforced: set[str] = set()  # what a mandatory rule has set so far
        self.reading: list[str] = []
        self.writing: list[str] = []
        self.contests: dict[str, list[tuple[str, tuple[str, ...]]]] = {}  # flags and lines, last rule first

    def evaluate(self, label: str, expression: str) -> str:
        """A macro with the value of `expression` in the job as it arrived."""
        name = f"{label}_{len(self.reading)}"
        self.reading.append(f"EVALMACRO {name} = {expression}")
        return f"$({name})"

    def lines(self) -> list[str]:
        lines = [f"REQUIREMENTS isString({self.users.column(lambda _: 'yes')})", *self.reading]
        for branches in self.contests.values():
            for index, (flag, body) in enumerate(branches):
                lines += branch("elif" if index else "if", flag, body)
            lines.append("endif")
        return lines + self.writing


def branch(keyword: str, flag: str, lines: tuple[str, ...]) -> list[str]:
    return [f"{keyword} {flag}", *(f"  {line}" for line in lines)]
