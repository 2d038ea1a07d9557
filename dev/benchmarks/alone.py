"""The shim by itself, on work that would take the real binary far longer."""

import statistics
from pathlib import Path

from .bench import Bench, Table, ms
from .policies import JOB, SHIPPED


def alone(bench: Bench, rounds: int) -> None:
    Path("rows").write_text("a row\n" * 1_000_000)
    for n in range(15):
        Path(f"{n}.inc").write_text(f"include : {n + 1}.inc\n" * 4 * (n < 14))
    doubling = "".join(f"m{n} = $(m{n + 1})$(m{n + 1})\n" for n in range(60))
    work = {
        "One job": JOB + "queue\n",
        "`queue 1000000`": JOB + "queue 1000000\n",
        "`queue from` a million rows that no rule reads": JOB + "queue arguments from rows\n",
        "Past a limit: an include cycle": "include : job.sub\n",
        "Past a limit: 15 files that each include the next 4 times": "include : 0.inc\n",
        "Past a limit: `x = $(x)$(x)`, 60 times": "x = x\n" + "x = $(x)$(x)\n" * 60,
        "Past a limit: 60 macros that each double the next": doubling + "executable = $(m0)\n",
        "Past a limit: a description of 65 MiB": "#" * (65 << 20),
    }
    table = Table("Up to the exec", "ms", "Peak MiB")
    for title in filter(bench.wants, work):
        Path("job.sub").write_text(work[title])
        count = 3 if title.startswith("Past") else rounds // 4 + 1
        seconds, peaks = zip(*(bench.up_to_exec(bench.install(SHIPPED), "job.sub") for _ in range(count)))
        table.row(title, ms(statistics.median(seconds)), f"{max(peaks):.1f}")
