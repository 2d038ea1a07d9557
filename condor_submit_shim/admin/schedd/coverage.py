"""Which rules the schedd gets whole, in part or not at all, and how the admin is told."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from ...base.host import Host
from ...handover.process import printable
from ...policy.findings import Problem
from ...policy.model import Policy
from ..answer import Answer
from .attributes import resource_of
from .edits import LOOKING, STAMPING, Draft, Edit, ExportedRule
from .maps import UserMap
from .rules import WHOLE_RULE, draft_of

WHOLE, PART, NONE = "whole", "part", "none"


class Coverage:
    def __init__(self, draft: Draft) -> None:
        self._draft = draft

    @classmethod
    def of(cls, policy: Policy, host: Host) -> Coverage:
        return cls(draft_of(policy, host, UserMap([])))

    def as_json(self) -> list[dict[str, Any]]:
        return [
            {
                "rule": exported.rule.name,
                "mandatory": exported.rule.mandatory,
                "schedd": self._share(exported),
                "left_out": [
                    {"what": what, "reason": reason} for what, reason in dict.fromkeys(exported.gaps)
                ],
                "editable": self._editable(exported),
            }
            for exported in self._draft.rules
        ]

    def tell(self, answer: Answer, is_quiet: bool = False) -> None:
        answer.fields["coverage"] = self.as_json()
        for line in () if is_quiet else self.lines():
            answer.say(printable(line))

    def left_to_the_schedd(self) -> list[str]:
        return [
            exported.rule.name
            for exported in self._draft.rules
            if exported.needs_schedd and not (exported.gaps or exported.rule.observes)
        ]

    def left_out(self) -> Iterator[str]:
        """A line for each gap."""
        for exported in self._draft.rules:
            for what, reason in dict.fromkeys(exported.gaps):
                yield f"rule {exported.rule.name}{'' if what == WHOLE_RULE else f', {what}'}: {reason}"

    def lines(self) -> list[str]:
        policy, shares = self._draft.policy, [self._share(exported) for exported in self._draft.rules]
        if not shares or all(rule.observes for rule in policy.rules):
            return []
        start = (
            "The schedd gets" if policy.export else "There is no `export` key. With one, the schedd would get"
        )
        counts = "{} whole, {} in part, {} not at all".format(*map(shares.count, (WHOLE, PART, NONE)))
        lines = [f"{start} these rules: {counts}.", *(f"  Left out: {line}" for line in self.left_out())]
        if editable := sorted({name for exported in self._draft.rules for name in self._editable(exported)}):
            lines.append(f"  A job's owner can still edit {', '.join(editable)} in the queue.")
        return lines

    def warnings(self) -> Iterator[Problem]:
        """With the `export` key, the admin expects a mandatory rule to hold for everyone."""
        for exported in self._draft.rules if self._draft.policy.export else ():
            rule = exported.rule
            if exported.gaps and rule.mandatory and rule.at_schedd and not rule.observes:
                what, reason = exported.gaps[0]
                message = f"the mandatory rule {rule.name} is not whole at the schedd ({what}: {reason})"
                way_out = "change it, or say `at_schedd: false` to keep it for the shim alone"
                yield Problem(rule.file, rule.line, f"{message}; {way_out}")

    def _share(self, exported: ExportedRule) -> str:
        if not exported.gaps:
            return WHOLE
        has_an_effect = any(edit.what not in (LOOKING, STAMPING) for edit in self._edits_of(exported))
        return PART if has_an_effect else NONE

    def _edits_of(self, exported: ExportedRule) -> list[Edit]:
        return [edit for edit in self._draft.edits if edit.rule is exported and edit.steps]

    def _editable(self, exported: ExportedRule) -> list[str]:
        """The requests that a mandatory rule is about. None is protected: users raise them after a hold."""
        if not (exported.rule.mandatory and (edits := self._edits_of(exported))):
            return []
        resources = (
            resource_of(f"MY.{name}") for name in exported.reads.union(*(edit.writes for edit in edits))
        )
        return sorted(f"request_{resource.lower()}" for resource in resources if resource)
