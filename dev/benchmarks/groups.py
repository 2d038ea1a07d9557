"""A user in 1,000 groups, which exist only in a mount namespace of the benchmark's own."""

import os
import statistics
import subprocess
from pathlib import Path

import roots
from .bench import Bench, Table, ms
from .policies import JOB, many_rules

_GIDS = range(70_000, 71_000)
_CONDITIONS = {
    "500 rules on groups": "group: team#-b",
    "500 rules on globs of groups": "group: 'team#-[b-z]*'",
}


def groups(bench: Bench, rounds: int) -> None:
    titles = list(filter(bench.wants, _CONDITIONS))
    if titles and (reason := roots.why_unavailable()):
        print(f"\nThe rows for a user in 1,000 groups are left out: {reason}.")
        return
    # One rule in ten matches.
    entries = (f"team{n}-{'a' if n % 10 else 'b'}:x:{gid}:root\n" for n, gid in enumerate(_GIDS))
    Path("group").write_text(Path("/etc/group").read_text() + "".join(entries))
    Path("job.sub").write_text(JOB + "queue\n")
    table = Table("One job of a user in 1,000 groups", "Bare, ms", "Shim, ms", "Times bare")
    for title in titles:
        programs = (bench.real, bench.install(many_rules(_CONDITIONS[title])))
        timed = "".join(
            f"s=$EPOCHREALTIME; {it} -dry-run {os.devnull} job.sub >{os.devnull}; echo $s $EPOCHREALTIME; "
            for it in programs
        )
        script = f"mount --bind group /etc/group; for i in $(seq {rounds // 4 + 1}); do {timed} done"
        lines = subprocess.check_output(
            ["unshare", "--mount", "bash", "-ec", script],
            env=bench.environment,
            extra_groups=_GIDS,
            text=True,
        )
        times = [float(end) - float(start) for start, end in map(str.split, lines.splitlines())]
        bare, shim = statistics.median(times[::2]), statistics.median(times[1::2])
        table.row(title, ms(bare), ms(shim), f"{shim / bare:.2f}")
