"""Sums records up, in memory that does not grow with their number."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from operator import index, itemgetter
from typing import Any

from ..answer import Json
from .messages import said_in

EVENTS = ("handed-over", "opted-out", "refused", "fault")
COLUMNS = ("matched", "changed", "warned", "refused", "would_change", "would_refuse")
WITH_MESSAGES = ("refused", "would_refuse", "warned", "would_warn", "undecided")
_MESSAGES = 500  # kept for a rule and an outcome: they can differ without end
_RULE_AND_MODE = itemgetter("rule", "observed")


@dataclass
class Tally:
    """Of one outcome of one rule."""

    users: Counter[str] = field(default_factory=Counter)  # in submissions
    messages: Counter[str] = field(default_factory=Counter)

    @property
    def submissions(self) -> int:
        return sum(self.users.values())


class _Batch:
    """The user of each submission, under all that it counts for."""

    def __init__(self) -> None:
        self.events: dict[tuple[str, str], list[str]] = defaultdict(list)  # by event and policy
        self.matched: dict[str, list[str]] = defaultdict(list)
        self.changes: dict[tuple[str, bool], list[str]] = defaultdict(list)  # by rule, and if observed
        self.said: dict[tuple[str, str], list[str]] = defaultdict(list)  # by rule and outcome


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

    def add(self, records: Iterable[Any]) -> None:
        """Some thousands. Their users are listed first: a Counter takes a whole list much faster."""
        batch = _Batch()
        for record in records:
            try:
                self._add(record, batch)
            except (AttributeError, KeyError, TypeError):
                self.unreadable += 1
        for (event, policy), users in batch.events.items():
            self.events[event] += len(users)
            self.policies[policy] += len(users)
            self.users.update(users)
            if event == "opted-out":
                self.opt_outs.update(users)
        outcomes = [((name, "matched"), users) for name, users in batch.matched.items()]
        outcomes += [
            ((name, "would_change" if observed else "changed"), users)
            for (name, observed), users in batch.changes.items()
        ]
        for (name, outcome), users in [*outcomes, *batch.said.items()]:
            if self.rule in (None, name):
                self.tallies[name, outcome].users.update(users)

    def _add(self, record: Json, batch: _Batch) -> None:
        """Raises before it has counted anything, if this is no record."""
        time, event, user, rules = record["timestamp"], record["event"], record["user"], record["rules"]
        jobs, policy = record["jobs"], record["policy"] or "unknown"
        changes = set(map(_RULE_AND_MODE, record["changes"]))
        said = said_in(record) if record["warnings"] else ()
        "".join((event, user, policy, *rules, *dict(changes)))  # the quickest test that all are strings
        if time < self.since or (self.user and user != self.user):
            return
        if self.rule and self.rule not in (*rules, *dict(changes), *(name for name, _, _ in said)):
            return
        if record["dry_run"]:
            self.dry_runs += 1
            return
        if jobs is None:
            self.uncounted += 1
        else:
            self.jobs += index(jobs)
        if time > self.last:
            self.last = time
        if time < self.first or not self.first:
            self.first = time
        batch.events[event, policy].append(user)
        for name in rules:
            batch.matched[name].append(user)
        if said:
            outcomes = set()
            for name, outcome, message in said:
                if outcome in WITH_MESSAGES:
                    outcomes.add((name, outcome))
                    self._count_message(name, outcome, message)
                elif outcome != "noted":  # options, which count as a change
                    changes.add((name, outcome == "would_change"))
            for key in outcomes:
                batch.said[key].append(user)
        for change in changes:
            batch.changes[change].append(user)

    def _count_message(self, name: str, outcome: str, message: str) -> None:
        if self.rule in (None, name):
            tally = self.tallies[name, outcome]
            tally.messages[message] = tally.messages.get(message, 0) + 1
            if len(tally.messages) > 2 * _MESSAGES:
                tally.messages = Counter(dict(tally.messages.most_common(_MESSAGES)))

    @property
    def submissions(self) -> int:
        return sum(self.events.values())

    def rules(self) -> dict[str, dict[str, int]]:
        """Checks are among them, and `opt_out` and `on_error` if they have refused anything."""
        rows: dict[str, dict[str, int]] = {}
        for name in sorted({name for name, outcome in self.tallies if outcome in COLUMNS}):
            tallies = {column: self.tallies.get((name, column), Tally()) for column in COLUMNS}
            rows[name] = {column: tally.submissions for column, tally in tallies.items()}
            rows[name]["users"] = len({user for tally in tallies.values() for user in tally.users})
        return rows

    def details(self) -> list[tuple[str, str, Tally]]:
        """Each rule's outcomes, the gravest and then the commonest first."""
        order = (*WITH_MESSAGES, "would_change", "changed", "matched")
        found = [(name, outcome, tally) for (name, outcome), tally in self.tallies.items()]
        return sorted(found, key=lambda item: (order.index(item[1]), -item[2].submissions, item[0]))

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
    return sorted(counts.items(), key=lambda item: (-item[1], item[0]))
