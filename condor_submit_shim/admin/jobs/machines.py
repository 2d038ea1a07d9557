"""The pool's machines, as its collector knows them."""

from __future__ import annotations

from collections import Counter

from ...classad import bindings
from ...classad.expression import attributes_in, without_lookups
from . import tools
from .ads import Ad


class Machines:
    """They are asked for anew for each expression, with only the attributes that it needs."""

    def __init__(self, pool: str | None) -> None:
        """Raises NoAnswer, as its methods do."""
        self._pool = pool
        self._spellings: dict[str, str] = {}
        self.platforms = Counter(
            (ad.string("opsys"), ad.string("arch")) for ad in tools.machines(pool, ("opsys", "arch", "name"))
        )
        self.count = sum(self.platforms.values())

    def attributes(self) -> set[str]:
        """All that some machine advertises, in lower case."""
        for ad in tools.machines(self._pool):
            self._spellings |= {
                name.lower(): name for name in ad.spellings if ad[name.lower()] != "undefined"
            }
        return set(self._spellings)

    def spelled(self, name: str) -> str:
        """An attribute's name, in the letter case that machines give it."""
        return self._spellings.get(name, name)

    def meeting(self, clause: str, job: Ad | None = None) -> int | None:
        """How many meet this part of the job's requirements; None if it does not parse."""
        bindings.load("htcondor2")  # for HTCondor's own functions
        if bindings.parse_expression(clause) is None:
            return None
        own = Ad(job or {}) | {"requirements": clause}
        names = _reached_from(clause, own)
        ours = Ad({name: own[name] for name in own.keys() & {*names, "requirements"}}).parsed()
        kinds = self._kinds(names)
        return sum(count for texts, count in kinds.items() if Ad(texts).parsed().matches(ours))

    def _kinds(self, names: set[str]) -> Counter[tuple[tuple[str, str], ...]]:
        """A machine's attribute may name others of its own."""
        while True:
            ads = tools.machines(self._pool, names | {"mytype"})
            kinds = Counter(tuple(sorted(ad.items())) for ad in ads)
            more = {name for texts in kinds for _, text in texts for name in _reached_from(text, {})}
            if more <= names:
                return kinds
            names = names | more


def _reached_from(expression: str, ad: dict[str, str]) -> set[str]:
    found, pending = set[str](), [expression]
    while pending:
        for name in attributes_in(without_lookups(pending.pop())):
            if (name := name.rpartition(".")[2]) not in found:
                found.add(name)
                pending.append(ad.get(name, ""))
    return found
