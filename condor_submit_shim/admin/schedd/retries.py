"""A request's retries. In an ad they are a transform, which the schedd runs when it evicts the job."""

from __future__ import annotations

from dataclasses import dataclass

from ...base.host import Host
from ...classad.tree import UNDEFINED, Expr, fn, holds, joined, list_of, name
from ...language.commands import command_for
from ...rules.back_ends import Verdict
from .attributes import attribute_of
from .edits import Statement, Step, assign, delete
from .strings import replaced

_TRANSFORMS = name("TransformOnEvict")  # their names, with spaces between


def retries_of(key: str, host: Host) -> Retries | None:
    """None unless it is a request to which this host's HTCondor can give retries."""
    command = command_for(key)
    feeds = filter(None, map(command_for, command.listed("feeds") if command and command.unit else ()))
    has_them = any(not host.is_before(*feed.since) for feed in feeds)
    return Retries(attribute_of(command.name)) if command and has_them else None


@dataclass
class Retries:
    request: str  # its attribute

    @property
    def exist(self) -> Expr:
        return fn.isString(self._body)

    @property
    def largest(self) -> Expr:
        """No number if a retry is an expression."""
        amounts = name(f"Retry{self.request}")
        only_one = fn.int(fn.regexps(r"SET \w+ (\d+)$", self._body, r"\1"))
        return fn.isList(amounts).then(fn.max(amounts), name(f"Max{self.request}").otherwise(only_one))

    @property
    def are_open(self) -> Expr:
        return self.exist & ~fn.isInteger(self.largest)

    def counted(self, first: Expr, if_open: int) -> Expr:
        """The larger of the first amount and the largest retry."""
        largest = fn.isInteger(self.largest).then(self.largest, if_open)
        return self.exist.then(fn.max(list_of([first, largest])), first)

    def with_comparison(self, first: Verdict, operator: str, limit: Expr) -> Verdict:
        """A request counts at its largest retry. `first` is the verdict on the request itself."""
        answer = self.largest.op(operator, limit)
        verdict = Verdict(holds(answer), ~answer.same(False))
        if ">" in operator:
            return first | (Verdict(self.exist) & verdict)
        return first & (Verdict(~self.exist) | verdict)

    def removal(self, when: Expr) -> Step:
        others = replaced(_TRANSFORMS, (rf"^{self.request} | {self.request}\b", ""))
        unlisting = assign(_TRANSFORMS.head, _TRANSFORMS.same(self.request).then(UNDEFINED, others))
        return Step(self.exist & when, [unlisting, delete(self._body.head), *self._without_amounts()])

    def capping(self, limit: Expr, is_fixed: Expr, setting: list[Step]) -> list[Step]:
        """A fixed request below the limit stays, and is retried at the limit. Any other gets `setting`."""
        stays = self.exist & holds(name(self.request).op("<", limit)) & is_fixed
        statement = joined(f"SET {self.request} ", fn.string(fn.int(limit)))
        lowering = assign(self._body.head, replaced(self._body, ("(?s)(EVAL)?SET .*", statement)))
        return [
            *(Step(step.when & ~stays, step.statements) for step in setting),
            self.removal(~stays),
            Step(self.exist, [lowering, *self._without_amounts()]),
        ]

    @property
    def _body(self) -> Expr:
        return name(f"TransformBody_{self.request}")

    def _without_amounts(self) -> list[Statement]:
        return [delete(kind + self.request) for kind in ("Retry", "Next", "Max")]
