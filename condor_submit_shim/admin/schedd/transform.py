"""The whole policy as one transform. All is read before anything is set, as the shim does."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from ...policy.model import Policy, Rule
from ...quoting import literal, quote
from ...submission.submitter import Submitter
from .users import UserMap

if TYPE_CHECKING:
    from ...policy.model import Template

REFUSAL = "CondorSubmitShimRefusal"
CAME_THROUGH_CONDOR_SUBMIT = "JobSubmitMethod =?= 0"


class Transform:
    def __init__(self, policy: Policy, host: str, config: dict[str, str], users: UserMap) -> None:
        self.policy = policy
        self.host = host
        self.config = config
        self.users = users
        self.reading: list[str] = []
        self.writing: list[str] = []
        self.placing: list[tuple[str, list[str]]] = []  # of these only the last that applies counts
        self.enforced: set[str] = set()  # what a mandatory rule has set so far
        self.left_out: list[str] = []
        self._names = 0
        self._scratch: list[str] = []

    def flag(self, expression: str) -> str:
        """A macro that says whether the job, as it arrived, meets `expression`."""
        self._names += 1
        self.reading.append(f"EVALMACRO holds{self._names} = ({expression}) =?= true")
        return f"$(holds{self._names})"

    def keep(self, expression: str, evaluate: bool = True) -> str:
        """An attribute that holds a value until the transform ends."""
        self._scratch.append(name := f"CondorSubmitShim{len(self._scratch)}")
        self.reading.append(f"{'EVALSET' if evaluate else 'SET'} {name} {expression}")
        return name

    def applies(self, rule: Rule, matched: str, what: str, already: str) -> str:
        """Whether to apply an action, which sets `what`, of a rule that matches.

        For a job from condor_submit, the shim has applied any rule that is not mandatory, or the
        user has opted out. Only if it has replaced a mandatory rule's value do we apply it again.
        """
        if rule.mandatory:
            self.enforced.add(what)
            return matched
        again = f" || ({already})" if what in self.enforced else ""
        return self.flag(f"{matched} && (!({CAME_THROUGH_CONDOR_SUBMIT}){again})")

    def write(self, flag: str, *lines: str) -> None:
        self.writing += [f"if {flag}", *(f"  {line}" for line in lines), "endif"]

    def string(self, template: Template, convert: Callable[[str], str] = str) -> str:
        """A ClassAd expression for a template's text."""
        if set(template[1::2]) <= {"host"}:
            return literal(quote(convert(self.fill(template, Submitter("")))))
        return self.users.column(lambda user: convert(self.fill(template, user)))

    def expression(self, template: Template) -> str:
        """An expression of the admin's, whose placeholders stand inside its strings."""
        text = literal(template[0])
        for name, following in zip(template[1::2], template[2::2]):
            self._names += 1
            value = self.string(["", name, ""], lambda it: literal(it.replace('"', '\\"')))
            self.reading.append(f"EVALMACRO text{self._names} = {value}")
            text += f"$(text{self._names}){literal(following)}"
        return text

    def fill(self, template: Template, user: Submitter, **given: str) -> str:
        values: dict[str, Any] = {"user": user.user, "group": user.group, "host": self.host, **given}
        return "".join(values[part] if index % 2 else part for index, part in enumerate(template))

    def lines(self) -> list[str]:
        placing = []
        for index, (flag, lines) in enumerate(reversed(self.placing)):
            placing += [f"{'elif' if index else 'if'} {flag}", *(f"  {line}" for line in lines)]
        return [
            f"REQUIREMENTS isString({self.users.column(lambda _: 'yes')})",
            *self.reading,
            *placing,
            *["endif"] * bool(placing),
            *self.writing,
            *(f"DELETE {name}" for name in self._scratch),
        ]
