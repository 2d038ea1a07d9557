"""Real submissions, to the test pool."""

import shutil
import statistics

import roots
from .bench import Bench, Table, ms
from .policies import JOB, SHIPPED


def real_pool(bench: Bench, rounds: int) -> None:
    if not bench.wants(title := "One real submission"):
        return
    if reason := roots.why_unavailable():
        print(f"\nReal submissions are left out: {reason}.")
        return
    from support.pool.driver import Pool

    pool = Pool(bench.root / "pool")
    pool.run(f"dpkg -i {pool.build('deb')}")
    pool.start()
    try:
        pool.policy(SHIPPED.replace("audit: syslog", "").replace("version: 2", ""))
        shutil.copy(bench.baseline, pool.path / "srv/baseline")
        pool.write("job.sub", JOB.replace("other", "/bin/true") + "hold = true\nqueue\n", "alice")
        timed = "".join(
            f"s=$EPOCHREALTIME; {it} job.sub >/dev/null; echo $s $EPOCHREALTIME; "
            for it in ("condor_submit_real", "/srv/baseline", "condor_submit")
        )
        lines = pool.run(f"for i in $(seq {rounds}); do {timed} done", "alice").stdout.splitlines()
    finally:
        pool.stop()
    times = [float(end) - float(start) for start, end in map(str.split, lines)]
    bare, baseline, shim = (statistics.median(times[way::3]) for way in range(3))
    table = Table("On the test pool", "Bare, ms", "Baseline, ms", "Shim, ms", "Times the baseline")
    table.row(title, ms(bare), ms(baseline), ms(shim), f"{shim / baseline:.2f}")
