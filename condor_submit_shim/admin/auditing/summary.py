"""Sums records up, in memory that does not grow with their number."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from operator import itemgetter
from typing import Any

from ..answer import Json
from .messages import Said, said_in

EVENTS = ("handed-over", "opted-out", "refused", "fault")
COLUMNS = ("matched", "changed", "warned", "refused", "would_change", "would_refuse")
WITH_MESSAGES = ("refused", "would_refuse", "warned", "would_warn", "undecided")
_MESSAGES = 500  # kept for a rule and an outcome: they can differ without end
_SHAPES = 2000
_RULE_AND_MODE = itemgetter("rule", "observed")

# All that is counted of a record but its user and its wording: the event, the policy, the rules that
# matched, each change's rule and whether it was observed, and each message's rule and outcome.
Shape = tuple[str, "str | None", tuple[str, ...], tuple[tuple[str, bool], ...], tuple[tuple[str, str], ...]]


@dataclass
class Tally:
    """Of one outcome of one rule."""

    users: Counter[str] = field(default_factory=Counter)  # in submissions
    messages: Counter[str] = field(default_factory=Counter)

    @property
    def submissions(self) -> int:
        return sum(self.users.values())


class Summary:
    def __init__(self, since: str = "", rule: str | None = None, user: str | None = None) -> None:
        self.since, self.rule, self.user = since, rule, user
        self.jobs = self.uncounted = self.dry_runs = self.unreadable = 0
        self.first = self.last = ""
        self.events = Counter(dict.fromkeys(EVENTS, 0))
        self.policies: Counter[str] = Counter()
        self.users: Counter[str] = Counter()
        self.opt_outs: Counter[str] = Counter()
        self.tallies: dict[tuple[str, str], Tally] = defaultdict(Tally)  # by rule and outcome
        # Most records are like many others, so they are first counted by shape and user.
        self._shapes: dict[Shape, dict[str, int]] = {}

    def add(self, records: Iterable[Any]) -> None:
        for record in records:
            try:
                self._add(record)
            except (AttributeError, KeyError, TypeError):
                self.unreadable += 1
        self._settle()

    def _add(self, record: Json) -> None:
        """Raises before it has counted anything, if this is no record."""
        time, user, jobs = record["timestamp"], record["user"], record.get("jobs")
        said = said_in(record) if record["warnings"] else []
        shape: Shape = (
            record["event"],
            record.get("policy"),
            tuple(record["rules"]),
            tuple(map(_RULE_AND_MODE, record["changes"])),
            tuple([it[:2] for it in said]) if said else (),
        )
        users = self._shapes.get(shape)
        if users is None:
            users = self._new_shape(shape)
        if not isinstance(user, str):
            raise TypeError(user)
        if time < self.since or (self.user and user != self.user):
            return
        if self.rule and not _names(shape, self.rule):
            return
        if record.get("dry_run"):
            self.dry_runs += 1
            return
        if jobs is None:
            self.uncounted += 1
        else:
            self.jobs += jobs.__index__()
        users[user] = users.get(user, 0) + 1
        if time > self.last:
            self.last = time
        if time < self.first or not self.first:
            self.first = time
        if said:
            self._count_messages(said)

    def _new_shape(self, shape: Shape) -> dict[str, int]:
        event, policy, rules, changes, _ = shape
        if not all(
            isinstance(it, str) for it in (event, policy or "", *rules, *(name for name, _ in changes))
        ):
            raise TypeError(shape)
        if len(self._shapes) >= _SHAPES:
            self._settle()
        return self._shapes.setdefault(shape, {})

    def _count_messages(self, said: list[Said]) -> None:
        for name, outcome, message in said:
            if outcome in WITH_MESSAGES and self.rule in (None, name):
                tally = self.tallies[name, outcome]
                tally.messages[message] = tally.messages.get(message, 0) + 1
                if len(tally.messages) > 2 * _MESSAGES:
                    tally.messages = Counter(dict(tally.messages.most_common(_MESSAGES)))

    def _settle(self) -> None:
        for (event, policy, rules, changes, said), users in self._shapes.items():
            if not users:
                continue
            self.events[event] += sum(users.values())
            self.policies[policy or "unknown"] += sum(users.values())
            self.users.update(users)
            if event == "opted-out":
                self.opt_outs.update(users)
            outcomes = [(name, "matched") for name in rules]
            outcomes += [(name, "would_change" if observed else "changed") for name, observed in changes]
            for name, outcome in {*outcomes, *said}:
                if outcome != "noted" and self.rule in (None, name):
                    self.tallies[name, outcome].users.update(users)
        self._shapes.clear()

    @property
    def submissions(self) -> int:
        return sum(self.events.values())

    def rules(self) -> dict[str, dict[str, int]]:
        """Checks are among them, and `opt_out` and `on_error` if they have refused anything."""
        rows: dict[str, dict[str, int]] = {}
        for name in sorted({name for name, outcome in self.tallies if outcome in COLUMNS}):
            tallies = {it: self.tallies.get((name, it), Tally()) for it in COLUMNS}
            rows[name] = {column: tally.submissions for column, tally in tallies.items()}
            rows[name]["users"] = len({user for tally in tallies.values() for user in tally.users})
        return rows

    def details(self) -> list[tuple[str, str, Tally]]:
        """Each rule's outcomes, the gravest and then the commonest first."""
        order = (*WITH_MESSAGES, "would_change", "changed", "matched")
        found = [(name, outcome, tally) for (name, outcome), tally in self.tallies.items()]
        return sorted(found, key=lambda it: (order.index(it[1]), -it[2].submissions, it[0]))

    def as_json(self) -> Json:
        return {
            "submissions": self.submissions,
            "jobs": self.jobs,
            "jobs_unknown": self.uncounted,
            "dry_runs": self.dry_runs,
            "unreadable": self.unreadable,
            "users": len(self.users),
            "first": self.first or None,
            "last": self.last or None,
            "events": dict(self.events),
            "policies": dict(ranked(self.policies)),
            "rules": self.rules(),
            "opt_outs": dict(ranked(self.opt_outs)),
            "details": [
                {
                    "rule": name,
                    "outcome": outcome,
                    "submissions": tally.submissions,
                    "users": dict(ranked(tally.users)),
                    "messages": dict(ranked(tally.messages)[:_MESSAGES]),
                }
                for name, outcome, tally in self.details()
            ],
        }


def ranked(counts: Counter[str]) -> list[tuple[str, int]]:
    return sorted(counts.items(), key=lambda it: (-it[1], it[0]))


def _names(shape: Shape, rule: str) -> bool:
    _, _, rules, changes, said = shape
    return rule in rules or any(name == rule for name, _ in (*changes, *said))
