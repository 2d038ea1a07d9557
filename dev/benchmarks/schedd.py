"""What the export costs the test pool's schedd, beside transforms written by hand for the same rules."""

import statistics
import time
from pathlib import Path

from .bench import Bench, Table
from .by_hand import HUNDRED, HUNDRED_BY_HAND, TEN, TEN_BY_HAND
from .policies import SHIPPED_RULES
from .pools import can_run, running_pool
from support.pool.driver import Pool, wait_for
from support.pool.exports import CONFIG, KEY

JOBS, ROUNDS = 2000, 5
SUBMIT = f"""
executable = /bin/true
hold = true
accounting_group = tag7
request_memory = 1GB
+Program = "p7"
queue {JOBS}
"""
CASES = {  # the policy, the same by hand, and the entries of the table of tags
    "Ten mixed rules": (TEN, TEN_BY_HAND, 10),
    "The ten, with a table of 65,000 entries": (TEN, TEN_BY_HAND, 65_000),
    "The ten, with `stamp: true`": (TEN + "stamp: true\n", TEN_BY_HAND, 10),
    "100 rules, of which one matches": (HUNDRED, HUNDRED_BY_HAND, 1),
    "The shipped policy": (SHIPPED_RULES, "", 1),
}


def schedd(bench: Bench, _: int) -> None:
    if not (titles := list(filter(bench.wants, CASES))):
        return
    if not can_run("The schedd"):
        return
    with running_pool(bench, "schedd") as pool:
        _measure(pool, titles)


def _measure(pool: Pool, titles: list[str]) -> None:
    pool.write("job.sub", SUBMIT, "alice")
    pool.write("/etc/condor-submit-shim/projects.map", "* alice one,two\n")
    pid = pool.run("pgrep -fx 'condor_schedd( -f)?'").stdout.strip()
    process = Path(f"/proc/{pool.process.pid}/root") / pool.path.relative_to("/") / "proc" / pid

    def per_job(policy: str, by_hand: str, *programs: str) -> list[float]:
        """Microseconds, for a submission by each program."""
        pool.write(f"{CONFIG}/60-by-hand.conf", by_hand)
        pool.policy(policy)
        _cost(process, pool, "condor_reconfig -daemon schedd")
        return [statistics.median(_submit(process, pool, it) for _ in range(ROUNDS)) for it in programs]

    table = Table("At the schedd, µs a job", "By hand", "Past the shim", "Times", "Through it", "Times")
    (bare,) = per_job("rules:", "", "condor_submit_real")
    table.row("No transform", f"{bare:.0f}", "", "", "", "")
    for title in titles:
        policy, by_hand, entries = CASES[title]
        pool.write("/etc/condor-submit-shim/tags.txt", "tag7\n" + "".join(f"t{n}\n" for n in range(entries)))
        (theirs,) = per_job("rules:", by_hand, "condor_submit_real") if by_hand else (0,)
        cells = [f"{theirs:.0f}" if theirs else ""]
        for ours in per_job(KEY + policy, "", "condor_submit_real", "condor_submit"):
            cells += [f"{ours:.0f}", f"{ours / theirs:.1f}" if theirs else ""]
        table.row(title, *cells)


def _submit(process: Path, pool: Pool, program: str) -> float:
    seconds = _cost(process, pool, f"{program} job.sub", "alice")
    pool.run("condor_rm -all")
    wait_for(lambda: not pool.run("condor_q -allusers -af ProcId").stdout)
    return seconds / JOBS * 1e6


def _cost(process: Path, pool: Pool, script: str, user: str = "root") -> float:
    """The processor seconds that the schedd spends, from rest to rest."""
    before = _at_rest(process)
    pool.run(script, user)
    return _at_rest(process) - before


def _at_rest(process: Path) -> float:
    def spent() -> float:
        return int((process / "schedstat").read_text().split()[0]) / 1e9

    def has_rested() -> bool:
        before = spent()
        time.sleep(0.2)
        return spent() - before < 0.002

    wait_for(has_rested)
    return spent()
