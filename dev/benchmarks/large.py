"""Large submissions, each interleaved with the bare binary."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path

from .bench import DRY_RUN, Bench, Table, ms
from .policies import JOB, MANY_RULES, RICH, RICH_JOB, SHIPPED, rich_tables, shipped_with

_SECONDS = 8  # for one row: a slow one gets fewer rounds
_PATHS = shipped_with(r"paths: {'\\files\data': /data}")
_DEFAULT = "default: {request_memory: 512}"
_CAP = (
    "match: {job: {request_memory: {above: 64GB}}}, set: {request_memory: 64GB}, warn: '{job.request_memory}'"
)
_OWN_TEXTS = {
    "`rewrite`": "rewrite: {output: {from: '^run', to: result}}",
    "a placeholder": "set: {+Label: 'about {job.arguments}'}",
    "`append`": "append: {arguments: [--site]}",
}
_FOUR = (
    _DEFAULT,
    "sees: submitted, match: {has: request_memory}, set: {+Sized: true}",
    "default: {request_disk: 1GB}",
    "match: {universe: vanilla}, require: TARGET.HasCVMFS",
)


def _statements(lines: list[str]) -> str:
    return JOB + "".join(f"{line}\nqueue\n" for line in lines)


def _rows(head: str, rows: list[str]) -> str:
    return f"{head} from (\n" + "\n".join(rows) + "\n)\n"


def _memories(count: int, job: str = JOB) -> str:
    """A third of them are above 64GB."""
    return _rows(
        job + "request_memory = $(m)\nqueue m", [f"{n * 100_000 // count + 1}" for n in range(count)]
    )


def _work(bench: Bench) -> Iterator[tuple[str, str, str]]:
    """The title, the policy and the description."""
    names = ("povray", "other") * 5000
    lines = [f"executable = {name}\narguments = {n}" for n, name in enumerate(names)]
    yield "10,000 alternating statements", SHIPPED, _statements(lines)
    rows = [f"{name} {n}" for n, name in enumerate(names)]
    yield "10,000 alternating rows", SHIPPED, _rows(JOB + "executable = $(p)\nqueue p, arguments", rows)
    lines = [f'requirements = Name != "{n}"' for n in range(10_000)]
    yield "10,000 statements, each with its own requirements", SHIPPED, _statements(lines)
    yield "The same, under a `require`", shipped_with("require: TARGET.HasCVMFS"), _statements(lines)

    bench.scripts(*(programs := [f"program{n}" for n in range(5000)]))
    lines = [f"executable = {name}" for name in programs]
    yield "5,000 executables in statements, 500 rules", MANY_RULES, _statements(lines)
    yield (
        "5,000 executables in rows, 500 rules",
        MANY_RULES,
        _rows(JOB + "executable = $(p)\nqueue p", programs),
    )

    for count in (1000, 10_000):
        rows = [rf"\\files\data\run{n}\events.dat" for n in range(count)]
        description = _rows(JOB + "arguments = -i $(file)\nqueue file", rows)
        yield f"{count:,} rows, each with its own path for `paths`", _PATHS, description

    for count in (12_000, 100_000):
        job = JOB + "arguments = -i $(file)\noutput = $(file).$(Cluster).out\nqueue file"
        description = _rows(job, [f"run{n}" for n in range(count)])
        for name, rule in _OWN_TEXTS.items():
            yield f"{count:,} rows that each get their own text, by {name}", shipped_with(rule), description

    yield "10,000 rows with their own memory, under a cap", shipped_with(_CAP), _memories(10_000)
    yield "The same, under the ten rules", RICH, _memories(10_000, RICH_JOB)
    yield "100,000 rows with their own memory, under a cap", shipped_with(_CAP), _memories(100_000)
    yield "100,000 such rows, under a `default`", shipped_with(_DEFAULT), _memories(100_000)
    yield "100,000 such rows, under four rules", shipped_with(*_FOUR), _memories(100_000)

    policy = shipped_with("match: {executable: other}, set: {max_retries: 1}")
    yield (
        "Two jobs, and HTCondor is asked about a change to one",
        policy,
        JOB + "queue executable in other povray\n",
    )


def large(bench: Bench, rounds: int) -> None:
    table = Table(
        "Many jobs", "Bare, ms", "Shim, ms", "Times bare", "Of that, up to the exec, ms", "Peak MiB"
    )
    for title, policy, description in _work(bench):
        if bench.wants(title):
            launcher = bench.install(policy, rich_tables())
            Path("job.sub").write_text(description)
            own, peak = bench.checked(launcher, "job.sub")
            commands = {"bare": [bench.real, *DRY_RUN, "job.sub"], "shim": [launcher, *DRY_RUN, "job.sub"]}
            bare, shim = bench.interleaved(commands, rounds, _SECONDS).values()
            table.row(title, ms(bare), ms(shim), f"{shim / bare:.2f}", ms(own), f"{peak:.1f}")
