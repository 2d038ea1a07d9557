"""The whole policy as one transform. All is read before anything is set, as the shim does."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING

from ...policy.model import Policy, Rule
from ...quoting import literal
from ...submission.submitter import Submitter
from .syntax import string
from .users import UserMap

if TYPE_CHECKING:
    from ...policy.model import Template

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
        self.reading: list[str] = []
        self._writing: list[str] = []
        self._contests: dict[str, list[tuple[str, tuple[str, ...]]]] = {}
        self._enforced: set[str] = set()  # what a mandatory rule has set so far

    def flag(self, label: str, expression: str) -> str:
        """A macro that says whether the job, as it arrived, meets `expression`."""
        return self._macro(label, f"({expression}) =?= true")

    def define(self, name: str, expression: str) -> str:
        """A macro that stands for `expression`, and is evaluated wherever it is used."""
        if (line := f"{name} = ({expression})") not in self.reading:
            self.reading.append(line)
        return f"$({name})"

    def applies(self, rule: Rule, matched: str, what: str, already: str = "false") -> str:
        """Whether to apply an action, which sets `what`, of a rule that matches.

        For a job from condor_submit, the shim has applied any rule that is not mandatory, or the
        user has opted out. Only if it has replaced a mandatory rule's value do we apply it again.
        """
        if rule.mandatory:
            self._enforced.add(what)
            return matched
        again = f" || ({already})" if what in self._enforced else ""
        return self.flag("applies", f"{matched} && (!({CAME_THROUGH_CONDOR_SUBMIT}){again})")

    def write(self, flag: str, *lines: str) -> None:
        self._writing += [*_branch("if", flag, lines), "endif"]

    def contest(self, what: str, flag: str, *lines: str) -> None:
        """As `write`, but only the last rule that applies to `what` runs, and before any other."""
        self._contests.setdefault(what, []).insert(0, (flag, lines))

    def string(self, template: Template, convert: Callable[[str], str] = str) -> str:
        """A ClassAd expression for a template's text."""
        if set(template[1::2]) <= {"host"}:
            return string(convert(self.fill(template, Submitter(""))))
        return self.users.column(lambda user: convert(self.fill(template, user)))

    def expression(self, template: Template) -> str:
        """An expression of the admin's, whose placeholders stand inside its strings."""
        text = literal(template[0])
        for name, following in zip(template[1::2], template[2::2]):
            value = self.string(["", name, ""], lambda it: literal(it.replace('"', '\\"')))
            text += self._macro(name, value) + literal(following)
        return text

    def fill(self, template: Template, user: Submitter, **given: str) -> str:
        values = {"user": user.user, "group": user.group, "host": self.host, **given}
        return "".join(values[part] if index % 2 else part for index, part in enumerate(template))

    def lines(self) -> list[str]:
        lines = [f"REQUIREMENTS isString({self.users.column(lambda _: 'yes')})", *self.reading]
        for branches in self._contests.values():
            for index, (flag, body) in enumerate(branches):
                lines += _branch("elif" if index else "if", flag, body)
            lines.append("endif")
        return lines + self._writing

    def _macro(self, label: str, expression: str) -> str:
        name = f"{label}_{len(self.reading)}"
        self.reading.append(f"EVALMACRO {name} = {expression}")
        return f"$({name})"


def _branch(keyword: str, flag: str, lines: tuple[str, ...]) -> list[str]:
    return [f"{keyword} {flag}", *(f"  {line}" for line in lines)]
