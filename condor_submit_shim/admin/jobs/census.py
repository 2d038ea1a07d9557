"""`report` on real jobs: how they came in, and which mandatory rules they do not meet."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator

from ...base.host import Host
from ...policy.model import Policy
from ..answer import Json
from ..auditing.summary import ranked
from ..terminal import counted, one_line, wrapped
from .compliance import Compliance
from .record import WAYS
from .source import Jobs
from .tally import Tally

_USERS = 15  # in the table; --json has them all


class Census:
    def __init__(self, policy: Policy, host: Host, jobs: Jobs, rule: str | None, user: str | None) -> None:
        self._jobs = jobs
        self._is_marked = policy.stamp or bool(policy.export)
        self.users: dict[str, Counter[str]] = defaultdict(Counter)  # each one's jobs, by way
        self.unmet: dict[str, Tally] = defaultdict(Tally)
        self.undecided: dict[str, Tally] = defaultdict(Tally)
        self.observed: dict[tuple[str, str], Tally] = defaultdict(Tally)
        self.forged = Tally()
        enforced = [each.name for each in policy.rules if each.mandatory and not each.observes]
        self.mandatory = [name for name in enforced if rule in (None, name)]
        compliance = Compliance(policy, host)
        self.undecidable = {name: why for name, why in compliance.undecidable.items() if rule in (None, name)}
        for ad in jobs.read(compliance.attributes):
            if user and user != ad.string("owner"):
                continue
            if (standing := compliance.standing_of(ad)) is None:
                jobs.damaged += 1
                continue
            way = standing.record.way
            self.users[ad.string("owner")][way] += 1
            if standing.record.forged:
                self.forged.add(ad, way, standing.record.forged)
            for tallies, found in ((self.unmet, standing.unmet), (self.undecided, standing.undecided)):
                for name in (name for name in found if rule in (None, name)):
                    tallies[name].add(ad, way, found[name])
            for effect in (effect for effect in standing.observed if rule in (None, effect[0])):
                self.observed[effect].add(ad, way)

    @property
    def ways(self) -> dict[str, int]:
        return {way: sum(counts[way] for counts in self.users.values()) for way in WAYS}

    def as_json(self) -> Json:
        return {
            "jobs": sum(self.ways.values()),
            "ways": self.ways,
            "users": {user: {way: self.users[user][way] for way in WAYS} for user in sorted(self.users)},
            "unmet": _by_rule(self.unmet),
            "undecided": _by_rule(self.undecided),
            "observed": [
                {"rule": name, "would": effect, **tally.as_json()}
                for (name, effect), tally in sorted(self.observed.items())
            ],
            "undecidable": with_reasons(self.undecidable),
            "forged": self.forged.as_json(),
            "damaged": self._jobs.damaged,
            "problems": self._jobs.problems,
        }

    def lines(self) -> Iterator[str]:
        total = sum(self.ways.values())
        if not total:
            yield f"No jobs in {self._jobs}."
            return
        yield (
            f"{counted(total, 'job')} of {counted(len(self.users), 'user')} in {self._jobs}, "
            f"by the way that they came in:\n"
        )
        yield from self._table()
        if not self._is_marked:
            yield "\n" + wrapped(
                "Without `stamp: true` or `export`, the shim leaves no mark, "
                "and its jobs count as real-binary."
            )
        for name, tally in sorted(self.unmet.items()):
            yield from tally.lines(f"The mandatory rule {name} is not met by")
        if self.mandatory and not self.unmet:
            yield "\nNo job is known to break a mandatory rule."
        for name, tally in sorted(self.undecided.items()):
            yield from tally.lines(f"The mandatory rule {name} cannot be decided for")
        for (name, effect), tally in sorted(self.observed.items()):
            yield from tally.lines(f"The observed rule {name} would {effect}")
        yield from self.forged.lines("The mark or the stamp is forged in")
        yield from undecidable_lines(self.undecidable)

    def _table(self) -> Iterator[str]:
        """Those who most often go past the shim come first."""
        past = Counter({user: sum(counts.values()) - counts[WAYS[0]] for user, counts in self.users.items()})
        rows = [(one_line(user)[:32], self.users[user]) for user, _ in ranked(past)[:_USERS]]
        rows.append(("all", Counter(self.ways)))
        room = max(len(name) for name, _ in rows)
        widths = [max(len(way), len(f"{count:,}")) + 2 for way, count in self.ways.items()]
        yield " " * room + "".join(map(str.rjust, WAYS, widths))
        for name, counts in rows:
            yield f"{name:{room}}" + "".join(f"{counts[way]:{width},}" for way, width in zip(WAYS, widths))
        if len(self.users) > _USERS:
            yield f"--json has the other {counted(len(self.users) - _USERS, 'user')}."


def _by_rule(tallies: dict[str, Tally]) -> list[Json]:
    return [{"rule": name, **tally.as_json()} for name, tally in sorted(tallies.items())]


def with_reasons(rules: dict[str, str]) -> list[Json]:
    return [{"rule": name, "reason": why} for name, why in rules.items()]


def undecidable_lines(rules: dict[str, str]) -> Iterator[str]:
    yield from ["\nNot judged, wholly or in part:"] if rules else []
    yield from (wrapped(f"{name}: {reason}", "  ", "    ") for name, reason in rules.items())
