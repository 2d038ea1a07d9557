"""Real submissions, to the test pool."""

import shutil
import statistics

from .bench import Bench, Table, ms
from .policies import JOB, SHIPPED_RULES
from .pools import can_run, running_pool


def real_pool(bench: Bench, rounds: int) -> None:
    if not bench.wants(title := "One real submission"):
        return
    if not can_run("A real submission"):
        return
    with running_pool(bench, "pool") as pool:
        pool.policy(SHIPPED_RULES)
        shutil.copy(bench.baseline, pool.path / "srv/baseline")
        pool.write("job.sub", JOB.replace("other", "/bin/true") + "hold = true\nqueue\n", "alice")
        timed = "".join(
            f"s=$EPOCHREALTIME; {it} job.sub >/dev/null; echo $s $EPOCHREALTIME; "
            for it in ("condor_submit_real", "/srv/baseline", "condor_submit")
        )
        lines = pool.run(f"for i in $(seq {rounds}); do {timed} done", "alice").stdout.splitlines()
    times = [float(end) - float(start) for start, end in map(str.split, lines)]
    bare, baseline, shim = (statistics.median(times[way::3]) for way in range(3))
    table = Table("On the test pool", "Bare, ms", "Baseline, ms", "Shim, ms", "Times the baseline")
    table.row(title, ms(bare), ms(baseline), ms(shim), f"{shim / baseline:.2f}")
