"""What the export costs the test pool's schedd."""

import os
import re
import statistics
import time
from pathlib import Path

import roots
from .bench import Bench, Table, ms
from .policies import RICH, SHIPPED
from support.pool.driver import Pool, wait_for

JOBS, ROUNDS = 1000, 5
SUBMIT = f"executable = /bin/true\nhold = true\naccounting_group = tag7\nqueue {JOBS}\n"
CASES = {  # the policy, and the entries of its table of tags
    "No export": ("rules:", 0),
    "The shipped policy": (SHIPPED, 0),
    "The rich policy": (RICH, 10),
    "The rich policy, with a table of 65,000 entries": (RICH, 65_000),
}


def schedd(bench: Bench, _: int) -> None:
    if not (titles := list(filter(bench.wants, CASES))):
        return
    if reason := roots.why_unavailable():
        print(f"\nThe schedd is left out: {reason}.")
        return
    pool = Pool(bench.root / "schedd")
    pool.run(f"dpkg -i {pool.build('deb')}")
    pool.start()
    try:
        pool.write("job.sub", SUBMIT, "alice")
        pool.write("/etc/condor-submit-shim/projects.map", "* alice one,two\n")
        pid = pool.run("pgrep -fx 'condor_schedd( -f)?'").stdout.strip()
        process = Path(f"/proc/{pool.process.pid}/root") / pool.path.relative_to("/") / "proc" / pid
        table = Table("At the schedd", f"{JOBS:,} jobs, ms", "Reconfiguration, ms", "Memory after it, MiB")
        for title in titles:
            policy, entries = CASES[title]
            pool.write("/etc/condor-submit-shim/tags.txt", "".join(f"tag{n}\n" for n in range(entries or 1)))
            key = "" if title == "No export" else "export: {to: /etc/condor/config.d}\n"
            pool.policy(key + re.sub(r"(?m)^(version|audit):.*", "", policy))
            reading = statistics.median(
                _cost(process, pool, "condor_reconfig -daemon schedd") for _ in range(3)
            )
            memory = int(re.search(r"VmRSS:\s*(\d+)", (process / "status").read_text())[1]) / 1024
            times = []
            for _ in range(ROUNDS):
                times.append(_cost(process, pool, "condor_submit_real job.sub", "alice"))
                pool.run("condor_rm -all")
                wait_for(lambda: not pool.run("condor_q -allusers -af ProcId").stdout)
            table.row(title, ms(statistics.median(times)), ms(reading), f"{memory:.0f}")
    finally:
        pool.stop()


def _cost(process: Path, pool: Pool, script: str, user: str = "root") -> float:
    """The processor seconds that the schedd spends, from rest to rest."""
    before = _at_rest(process)
    pool.run(script, user)
    return _at_rest(process) - before


def _at_rest(process: Path) -> float:
    def spent() -> float:
        return sum(map(int, (process / "stat").read_text().split()[13:15])) / os.sysconf("SC_CLK_TCK")

    def has_rested() -> bool:
        before = spent()
        time.sleep(0.3)
        return spent() == before

    wait_for(has_rested)
    return spent()
