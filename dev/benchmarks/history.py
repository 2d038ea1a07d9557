"""`report` and `diff` on a history of a million ads, against condor_history for the same attributes."""

import os
import random
import re
import subprocess
import sys
import time
from pathlib import Path

from .bench import AT_EXIT, Bench, Table
from .by_hand import TEN

ADS = 1_000_000
POLICY = "version: 2\nstamp: true\n" + TEN


def write_history(bench: Bench, launcher: Path) -> None:
    """Clusters of 1 to 200 jobs, of 500 users. A third came from the bindings, with a memory of their own."""
    Path("job.sub").write_text("executable = other\naccounting_group = tag7\nrequest_memory = 99GB\nqueue\n")
    ads = [bench.run([program, "-dry-run", "-", "job.sub"])[1] for program in (launcher, bench.real)]
    shared = re.compile(r"(?m)^(?!ClusterId|ProcId|Owner|Submit\w+ID|JobSubmitMethod)(\w+) ?= ?(.*)$")
    stamped, plain = ("".join(f"{it[0]} = {it[1]}\n" for it in shared.findall(ad)) for ad in ads)
    generator, count, cluster = random.Random(1), 0, 0
    with open("history", "w") as history:
        while count < ADS:
            cluster, owner = cluster + 1, f"user{generator.randrange(500)}"
            text = stamped + "JobSubmitMethod = 0\n"
            if generator.random() < 1 / 3:
                memory = f"RequestMemory = {generator.randrange(100_000)}"
                text = re.sub(r"RequestMemory = \d+", memory, plain) + "JobSubmitMethod = 2\n"
            for proc in range(min(generator.randint(1, 200), ADS - count)):
                ids = f'ClusterId = {cluster}\nProcId = {proc}\nOwner = "{owner}"\n'
                origin = f"SubmitClusterID = {cluster}\nSubmitProcID = {proc}\n"
                history.write(f"{text}{origin}{ids}*** {' '.join(ids.splitlines())} CompletionDate = 0\n")
                count += 1


def timed(command: list, environment: dict[str, str]) -> tuple[float, str]:
    start = time.perf_counter()
    done = subprocess.run(
        command, env=environment, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True
    )
    return time.perf_counter() - start, done.stderr


def history(bench: Bench, _: int) -> None:
    commands = {
        "`report --history`": ["report", "--history", "--policy", "old.yaml"],
        "`diff --history`": ["diff", "new.yaml", "--history", "--policy", "old.yaml"],
    }
    if not (titles := list(filter(bench.wants, commands))):
        return
    files = {"tags.txt": "tag7\n", "projects.map": "* root one,two\n"}
    files |= {"old.yaml": POLICY, "new.yaml": POLICY.replace("64GB", "32GB")}
    for name, text in files.items():
        Path(name).write_text(text)
    write_history(bench, bench.install(POLICY, files))
    environment = bench.environment | {"_CONDOR_HISTORY": str(bench.root / "history")}
    environment["PATH"] = f"{bench.real.parent}:{environment['PATH']}"
    table = Table(f"{ADS:,} ads", "`condor_history`, s", "Ours, s", "Ratio", "Peak MiB")
    for title in titles:
        code = f"{AT_EXIT}\nimport condor_submit_shim.admin.__main__"
        ours, said = timed([sys.executable, "-c", code, *commands[title], "--verbose"], environment)
        attributes = re.search(r"-attributes\W+([\w,]+)", said)[1]
        bare, _ = timed(["condor_history", "-long", "-attributes", attributes], environment)
        peak = int(said.split("VmHWM:")[1].split()[0]) / 1024
        table.row(title, f"{bare:.1f}", f"{ours:.1f}", f"{ours / bare:.2f}", f"{peak:.0f}")
    os.remove("history")
