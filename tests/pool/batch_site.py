"""The pool again, with Slurm, Grid Engine, ARC and a directory service beside it."""

import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import workspace

from tests.pool.driver import Pool

SERVICES = Path(__file__).with_name("services.sh")
HOST = "ap1.example.org"
PATIENT = "--timeout 60"  # on a busy machine, a scheduler that is well may take longer than the default


class BatchSite(Pool):
    def __init__(self, path):
        self.path = path
        subprocess.run(["cp", "-a", "--reflink=auto", workspace.batch_root().resolve(), path], check=True)

    def start_services(self, *names):
        self.write("services.sh", SERVICES.read_text())
        # A daemon that kept our pipe open would keep us waiting.
        script = "./services.sh {0} >{0}.log 2>&1 || {{ cat {0}.log; false; }}"
        with ThreadPoolExecutor() as threads:
            list(threads.map(self.run, map(script.format, names)))
