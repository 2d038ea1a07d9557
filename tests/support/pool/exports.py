"""What the tests of the export share."""

import contextlib
import re

from support.harness import Ad
from support.pool.driver import wait_for

BINDINGS = "python3 /srv/submit.py"
CONFIG = "/etc/condor/config.d"
KEY = f"export: {{to: {CONFIG}}}\n"


def bindings_client(pool):
    pool.write(
        "/srv/submit.py",
        """
        import sys, htcondor2
        text = open(sys.argv[-1]).read()
        print(htcondor2.Schedd().submit(htcondor2.Submit(text)).cluster(), end=".")
        """,
    )


@contextlib.contextmanager
def awaiting_reconfig(pool):
    """condor_reconfig only sends the signal. Once it has come, the schedd takes no job until it is through."""

    def reloads():
        return (pool.path / "var/log/condor/SchedLog").read_text().count("Got SIGHUP")

    before = reloads()
    yield
    wait_for(lambda: reloads() > before)


def reconfigure(pool):
    with awaiting_reconfig(pool):
        pool.run("condor_reconfig")


def put_in_force(pool, policy):
    """A policy that changes the export."""
    with awaiting_reconfig(pool):
        pool.policy(policy)


def ads_of(pool, cluster, count=1):
    """Its jobs, with their expressions as written. They are taken out of the queue."""

    def in_queue():
        blocks = pool.run(f"condor_q -allusers -long {cluster}").stdout.strip().split("\n\n")
        return blocks if blocks[0] and len(blocks) >= count else None

    ads = [Ad(re.findall(r"(?m)^(\w+) = (.*)$", block)) for block in wait_for(in_queue)]
    pool.run(f"condor_rm {cluster}")
    return sorted(ads, key=lambda ad: ad.value("ProcId"))
