"""`diff` on real jobs: what two policies do differently to each, as it was submitted."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

from ...base.host import Host
from ...decide import decide, opt_out
from ...language.commands import canonical, command_for
from ...policy.model import Policy
from ..answer import Json
from ..reports.differences import KINDS, Difference, Effect, between, signed_lines, title_of
from ..terminal import counted, one_line
from .ads import Ad
from .census import undecidable_lines, with_reasons
from .record import OPTED_OUT, record_of
from .rerun import Rerun
from .source import Jobs
from .tally import Tally
from .values import Damaged

_VARIANTS = 20  # of one effect, that are told apart by their values
_VARIOUS = "(other values)"


class Comparison:
    def __init__(self, old: Policy, new: Policy, host: Host, jobs: Jobs) -> None:
        self._jobs, self._rerun = jobs, Rerun(host, old, new)
        self.compared = self.differing = 0
        self._groups: dict[tuple[str, str | None], dict[Difference, Tally]] = {}  # by title and key
        differences_of = self._rerun.once_for_each_kind(self._differences)
        for ad in jobs.read(self._rerun.attributes):
            if (found := differences_of(ad)) is None:
                jobs.damaged += 1
                continue
            way, differences = found
            self.compared += 1
            self.differing += bool(differences)
            for title, difference, example in differences:
                group = self._groups.setdefault((title, difference.effect.key), defaultdict(Tally))
                if difference not in group and len(group) >= _VARIANTS:
                    sides = difference.before, difference.after
                    difference = Difference(*(side and replace(side, text=_VARIOUS) for side in sides))
                group[difference].add(ad, way, example)

    def _differences(self, ad: Ad) -> tuple[str, list[tuple[str, Difference, str]]] | None:
        """Its way in; and each difference with its title, and with what is particular to the job apart."""
        record, values = record_of(ad), self._rerun.values
        try:
            given = values.as_submitted(values.in_ad(ad), record, keeps_edits=False)
        except Damaged:
            return None
        words = [opt_out.FLAG] * (record.way == OPTED_OUT)
        submissions = [self._rerun.submission(ad, given, *words) for _ in self._rerun.policies]
        before, after = map(decide, self._rerun.policies, submissions)
        if before.unread or after.unread:
            return None
        found = list(between(submissions[0], before, after))
        keys = {difference.effect.key for difference in found}
        return record.way, [
            (title_of(difference), *_in_general(difference))
            for difference in found
            if not _follows(difference, keys, ad)
        ]

    def as_json(self) -> Json:
        return {
            "jobs": self.compared,
            "differing": self.differing,
            "differences": [
                {
                    "effect": title.partition(" [")[0] or "Other values",
                    "kind": difference.effect.kind,
                    "key": difference.effect.key,
                    "rules": list(difference.rules),
                    "before": difference.before.text if difference.before else None,
                    "after": difference.after.text if difference.after else None,
                    **tally.as_json(),
                }
                for title, difference, tally in self._in_order()
            ],
            "undecidable": with_reasons(self._rerun.undecidable),
            "damaged": self._jobs.damaged,
            "problems": self._jobs.problems,
        }

    def lines(self) -> Iterator[str]:
        for title, difference, tally in self._in_order():
            yield one_line(f"{title}: {counted(tally.jobs, 'job')}")
            yield from signed_lines(difference)
            yield from (*tally.details("      "), "")
        some = f"{self.differing:,}" if self.differing else "None"
        yield f"{some} of {counted(self.compared, 'job')} in {self._jobs} would fare differently."
        yield from undecidable_lines(self._rerun.undecidable)

    def _in_order(self) -> list[tuple[str, Difference, Tally]]:
        """Refusals first, and then the commonest."""
        found = [(title, *item) for (title, _), group in self._groups.items() for item in group.items()]
        return sorted(found, key=lambda item: (KINDS.index(item[1].effect.kind), -item[2].jobs, item[0]))


def _follows(difference: Difference, keys: set[str | None], ad: Ad) -> bool:
    """Whether it says no more than another difference, whose key is among these."""
    key, sides = difference.effect.key or "", (difference.before, difference.after)
    if key == "+AcctGroupUser":  # without one, the owner is charged anyway
        return all(not side or side.text in (None, ad["owner"]) for side in sides)
    if key == "+AccountingGroup" and not keys.isdisjoint(("+AcctGroup", "+AcctGroupUser")):
        return True
    command = command_for(canonical(key)) if key.startswith("+") else None
    return bool(command and command.name in keys)


def _in_general(difference: Difference) -> tuple[Difference, str]:
    """A job's own value is no part of an effect."""
    sides = filter(None, (difference.before, difference.after))
    own = next((side for side in sides if side.text and not side.rules), None)
    example = f"its own {own.key} is {own.text}" if own and own.key != "requirements" else ""
    return Difference(_general(difference.before), _general(difference.after)), example


def _general(effect: Effect | None) -> Effect | None:
    if effect is None or not effect.text:
        return effect
    if not effect.rules:
        return replace(effect, text="(the job's own)")
    return replace(effect, text=re.sub(r"^\(isList\(\{[^}]*\}\)\) && ", "", effect.text))
