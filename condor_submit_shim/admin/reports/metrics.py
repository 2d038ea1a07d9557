"""A report in Prometheus's text format. All are gauges, since each report covers its own span of time."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from ..auditing.summary import COLUMNS, Summary
from ..jobs.census import Census
from ..terminal import one_line

Sample = tuple[dict[str, str], int]


def of_records(summary: Summary) -> Iterator[str]:
    rules = summary.rules()
    yield from _gauge(
        "submissions",
        "Submissions, by event.",
        [({"event": event}, n) for event, n in summary.events.items()],
    )
    yield from _gauge("submitted_jobs", "Jobs in those submissions.", [({}, summary.jobs)])
    yield from _gauge("users", "Users who made them.", [({}, len(summary.users))])
    yield from _gauge(
        "rule_submissions",
        "Submissions, by rule and by what it did.",
        [
            ({"rule": name, "outcome": column}, row[column])
            for name, row in rules.items()
            for column in COLUMNS
        ],
    )
    yield from _gauge("damaged_records", "Lines that could not be read.", [({}, summary.unreadable)])


def of_jobs(census: Census, damaged: int, source: str) -> Iterator[str]:
    """`source` keeps the queue's series apart from the history's."""

    def gauge(name: str, meaning: str, samples: Iterable[Sample]) -> Iterator[str]:
        return _gauge(name, meaning, [({"source": source, **labels}, count) for labels, count in samples])

    judged = [name for name in census.mandatory if name not in census.undecidable or name in census.unmet]
    yield from gauge(
        "jobs", "Jobs, by the way that they came in.", [({"way": way}, n) for way, n in census.ways.items()]
    )
    for name, meaning, tallies in (
        ("unmet_jobs", "Jobs that do not meet a mandatory rule.", census.unmet),
        ("undecided_jobs", "Jobs for which a mandatory rule cannot be decided.", census.undecided),
    ):
        yield from gauge(
            name,
            meaning,
            [
                ({"rule": rule_name}, tallies[rule_name].jobs if rule_name in tallies else 0)
                for rule_name in judged
            ],
        )
    yield from gauge(
        "observed_jobs",
        "Jobs that a rule in observe mode would change, refuse or warn.",
        [
            ({"rule": name, "would": effect}, tally.jobs)
            for (name, effect), tally in sorted(census.observed.items())
        ],
    )
    yield from gauge("forged_jobs", "Jobs whose mark or stamp is forged.", [({}, census.forged.jobs)])
    yield from gauge("damaged_ads", "Ads that could not be read.", [({}, damaged)])


def _gauge(name: str, meaning: str, samples: list[Sample]) -> Iterator[str]:
    name, series = f"condor_submit_shim_{name}", dict[str, int]()
    for labels, count in samples:  # two names may be spelled alike once they are made safe
        text = ",".join(f'{label}="{_escaped(value)}"' for label, value in labels.items())
        series[text] = series.get(text, 0) + count
    yield from [f"# HELP {name} {meaning}", f"# TYPE {name} gauge"] if series else []
    yield from (
        f"{name}{{{labels}}} {count}" if labels else f"{name} {count}" for labels, count in series.items()
    )


def _escaped(text: str) -> str:
    return one_line(text).encode(errors="replace").decode().replace("\\", "\\\\").replace('"', '\\"')
