"""What it costs to send a DAG's nodes through the shim, on the test pool."""

import os
import time

from .bench import Bench, Table
from .policies import SHIPPED_RULES
from .pools import can_run, running_pool
from support.pool.driver import PARKED, Pool, wait_for

NODES = 1000


def dag(bench: Bench, _: int) -> None:
    if not bench.wants(title := f"A DAG of {NODES:,} nodes"):
        return
    if not can_run("The DAG"):
        return
    with running_pool(bench, "dag") as pool:
        pool.write("node.sub", f"executable = /bin/true\n{PARKED}queue\n", "alice")
        table = Table(title, "Until the last node is queued, s", "Processor time, s")
        for way in ("direct", "shim"):
            pool.policy(SHIPPED_RULES.replace("dag_nodes: shim", f"dag_nodes: {way}"))
            table.row(f"`dag_nodes: {way}`", *(f"{seconds:.1f}" for seconds in _submit(pool, f"{way}.dag")))


def _submit(pool: Pool, name: str) -> tuple[float, float]:
    """The seconds that it takes, and those that DAGMan and its children spend."""
    pool.write(name, "".join(f"JOB n{number} node.sub\n" for number in range(NODES)), "alice")
    log = pool.path / f"home/alice/{name}.nodes.log"
    start = time.monotonic()
    pool.run(f"condor_submit_dag {name}", "alice")
    wait_for(lambda: log.exists() and log.read_text().count("Job submitted") == NODES, seconds=900)
    seconds = time.monotonic() - start
    ticks = pool.run("cut -d ' ' -f 14-17 /proc/$(pgrep -x condor_dagman)/stat").stdout.split()
    pool.run("condor_rm -all")
    wait_for(lambda: not pool.run("condor_q -allusers -af ProcId").stdout)
    return seconds, sum(map(int, ticks)) / os.sysconf("SC_CLK_TCK")
