"""A summary as text that fits the terminal."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator

from ..terminal import counted, one_line, width, wrapped
from .summary import COLUMNS, WITH_MESSAGES, Summary, Tally, ranked

_USERS, _MESSAGES = 5, 3
_VERBS = {
    "refused": "refused",
    "would_refuse": "would have refused",
    "warned": "warned on",
    "would_warn": "would have warned on",
    "undecided": "could not be decided for",
    "would_change": "would have changed",
    "changed": "changed",
    "matched": "matched",
}


def lines(summary: Summary, source: str) -> Iterator[str]:
    yield from map(wrapped, _totals(summary, source))
    if rules := summary.rules():
        yield ""
        yield from _table(rules)
    for name, outcome, tally in summary.details():
        if outcome in (*WITH_MESSAGES, "would_change") or summary.rule:
            who = "The policy" if (name, outcome) == ("on_error", "undecided") else name
            yield from _section(f"{who} {_VERBS[outcome]}", tally)
    if summary.opt_outs:
        yield from _section("Users opted out for", Tally(summary.opt_outs))


def _totals(summary: Summary, source: str) -> Iterator[str]:
    asked = [f" {word} {item}" for word, item in (("by", summary.user), ("that met", summary.rule)) if item]
    scope = "".join(asked) + (f" since {_minute(summary.since)} UTC" if summary.since else "")
    if not summary.submissions:
        yield f"No submissions{scope} in {source}."
    else:
        jobs = counted(summary.jobs, "job")
        jobs = "an unknown number of jobs" if summary.uncounted == summary.submissions else jobs
        jobs = f"at least {jobs}" if 0 < summary.uncounted < summary.submissions else jobs
        yield f"{counted(summary.submissions, 'submission')}{scope} in {source}."
        users = counted(len(summary.users), "user")
        yield f"From {_minute(summary.first)} to {_minute(summary.last)} UTC: {users}, {jobs}."
        yield "Events: " + ", ".join(f"{count:,} {event}" for event, count in summary.events.items()) + "."
    others = {"dry run": summary.dry_runs, "damaged line": summary.unreadable}
    if apart := [counted(count, noun) for noun, count in others.items() if count]:
        yield f"Not counted: {', '.join(apart)}."


def _minute(timestamp: str) -> str:
    return timestamp[:16].replace("T", " ")


def _table(rules: dict[str, dict[str, int]]) -> Iterator[str]:
    """A name that is too long for its column has a line of its own."""
    headings = [column.rpartition("_")[::2] for column in (*COLUMNS, "users")]
    rows = [("", [upper for upper, _ in headings]), ("rule", [lower for _, lower in headings])]
    rows += [(one_line(name), [f"{count:,}" for count in row.values()]) for name, row in rules.items()]
    widths = [max(map(len, column)) + 2 for column in zip(*(cells for _, cells in rows))]
    room = max(min(width() - sum(widths), max(len(name) for name, _ in rows)), len("rule"))
    for name, cells in rows:
        if len(name) > room:
            yield wrapped(name)
        label = name if len(name) <= room else ""
        yield (label.ljust(room) + "".join(map(str.rjust, cells, widths))).rstrip()


def _section(title: str, tally: Tally) -> Iterator[str]:
    yield ""
    users = counted(len(tally.users), "user")
    yield wrapped(f"{title} {counted(tally.submissions, 'submission')}, from {users}:")
    yield wrapped(top(tally.users), "  ")
    messages = ranked(tally.messages)
    digits = len(f"{messages[0][1]:,}") if messages else 0
    for message, count in messages[:_MESSAGES]:
        yield wrapped(message, f"  {count:{digits},} x ")
    if len(messages) > _MESSAGES:
        yield "  and other messages, which --json lists"


def top(users: Counter[str]) -> str:
    rest = f", and {len(users) - _USERS:,} more" if len(users) > _USERS else ""
    return ", ".join(f"{name} ({count:,})" for name, count in ranked(users)[:_USERS]) + rest
