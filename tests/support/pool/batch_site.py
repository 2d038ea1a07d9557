"""The pool again, with Slurm, Grid Engine, ARC and a directory service beside it."""

import json
from pathlib import Path

import roots
from support.pool.driver import Pool

SERVICES = Path(__file__).with_name("services.sh")


class BatchSite(Pool):
    def __init__(self, path):
        super().__init__(path, roots.batch())
        self.started = set()

    def needs(self, service):
        """Start one of those in services.sh, unless it is running."""
        if service not in self.started:
            self.write("services.sh", SERVICES.read_text())
            # A daemon that kept our pipe open would keep us waiting.
            self.run(f"./services.sh {service} >{service}.log 2>&1 || {{ cat {service}.log; false; }}")
            self.started.add(service)
        return self

    def trace(self, words, user="alice"):
        """The one job that it finds. On a busy machine, a scheduler that is well may be slow."""
        report = json.loads(self.run(f"condor-submit-shim trace --json --timeout 60 {words}", user).stdout)
        (job,) = report["jobs"]
        return job | {"warnings": report["warnings"]}
