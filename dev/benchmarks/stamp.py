"""What `stamp: true` adds to the schedd's job log, for one cluster of like jobs."""

import re

from .bench import Bench, Table
from .by_hand import TEN
from .pools import can_run, running_pool
from support.pool.exports import KEY, put_in_force

JOBS = 10_000
SUBMIT = (
    f"executable = /bin/true\nhold = true\naccounting_group = tag7\nrequest_memory = 99GB\nqueue {JOBS}\n"
)
WAYS = {"Stamp: through the shim": "condor_submit", "Stamp: past it": "condor_submit_real"}


def stamp(bench: Bench, _: int) -> None:
    if not (titles := list(filter(bench.wants, WAYS))):
        return
    if not can_run("The stamp"):
        return
    with running_pool(bench, "stamp") as pool:
        pool.write("/etc/condor-submit-shim/projects.map", "* alice one,two\n")
        pool.write("/etc/condor-submit-shim/tags.txt", "tag7\n")
        put_in_force(pool, f"{KEY}stamp: true\n{TEN}")
        log = pool.path / pool.run("condor_config_val JOB_QUEUE_LOG").stdout.strip()[1:]
        table = Table(f"{JOBS:,} jobs", "Job log without the stamp, KiB", "The stamp, KiB", "Percent more")
        for title in titles:
            cluster = pool.submit(SUBMIT, program=WAYS[title])
            lines = re.findall(rf"(?m)^\d+ 0?{cluster}\..*\n", log.read_text())
            ours = sum(len(line) for line in lines if " SubmitShim" in line)
            rest = sum(map(len, lines)) - ours
            table.row(title, f"{rest / 1024:,.0f}", f"{ours / 1024:,.1f}", f"{100 * ours / rest:.2f}")
