"""A report in Prometheus's text format. All are gauges, since each report covers its own span of time."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from ..auditing.summary import COLUMNS, Summary
from ..jobs.census import Census
from ..terminal import one_line

Sample = tuple[dict[str, str], int]


def of_records(summary: Summary) -> Iterator[str]:
    rules = summary.rules()
    by_event = [({"event": event}, count) for event, count in summary.events.items()]
    yield from _gauge("submissions", "Submissions, by event.", by_event)
    yield from _gauge("submitted_jobs", "Jobs in those submissions.", [({}, summary.jobs)])
    yield from _gauge("users", "Users who made them.", [({}, len(summary.users))])
    by_rule = [({"rule": name, "outcome": key}, row[key]) for name, row in rules.items() for key in COLUMNS]
    yield from _gauge("rule_submissions", "Submissions, by rule and by what it did.", by_rule)
    yield from _gauge("damaged_records", "Lines that could not be read.", [({}, summary.unreadable)])


def of_jobs(census: Census, damaged: int, source: str) -> Iterator[str]:
    """`source` keeps the queue's series apart from the history's."""

    def gauge(name: str, meaning: str, samples: Iterable[Sample]) -> Iterator[str]:
        return _gauge(name, meaning, [({"source": source, **labels}, count) for labels, count in samples])

    judged = [name for name in census.mandatory if name not in census.undecidable or name in census.unmet]
    by_way = [({"way": way}, count) for way, count in census.ways.items()]
    yield from gauge("jobs", "Jobs, by the way that they came in.", by_way)
    for name, meaning, tallies in (
        ("unmet_jobs", "Jobs that do not meet a mandatory rule.", census.unmet),
        ("undecided_jobs", "Jobs for which a mandatory rule cannot be decided.", census.undecided),
    ):
        by_rule = [({"rule": rule}, tallies[rule].jobs if rule in tallies else 0) for rule in judged]
        yield from gauge(name, meaning, by_rule)
    observed = sorted(census.observed.items())
    by_effect = [({"rule": rule, "would": effect}, tally.jobs) for (rule, effect), tally in observed]
    yield from gauge(
        "observed_jobs", "Jobs that a rule in observe mode would change, refuse or warn.", by_effect
    )
    yield from gauge("forged_jobs", "Jobs whose mark or stamp is forged.", [({}, census.forged.jobs)])
    yield from gauge("damaged_ads", "Ads that could not be read.", [({}, damaged)])


def _gauge(name: str, meaning: str, samples: list[Sample]) -> Iterator[str]:
    name, series = f"condor_submit_shim_{name}", dict[str, int]()
    for labels, count in samples:  # two names may be spelled alike once they are made safe
        text = ",".join(f'{label}="{_escaped(value)}"' for label, value in labels.items())
        series[text] = series.get(text, 0) + count
    yield from [f"# HELP {name} {meaning}", f"# TYPE {name} gauge"] if series else []
    for text, count in series.items():
        yield f"{name}{{{text}}} {count}" if text else f"{name} {count}"


def _escaped(text: str) -> str:
    return one_line(text).encode(errors="replace").decode().replace("\\", "\\\\").replace('"', '\\"')
