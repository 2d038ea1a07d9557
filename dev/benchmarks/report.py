"""`report` against a bare json.loads of each line, in processor time."""

import json
import os
import random
import subprocess
import sys
import time
from collections.abc import Iterator

from .bench import AT_EXIT, Bench, Table

RECORDS = 1_000_000
ROUNDS = 3
BARE = "import json, sys\nfor line in open(sys.argv[1]): json.loads(line)"
PREFIX = "2026-01-31T09:30:00.000000+00:00 ap1 condor-submit-shim[12345]: "


def records(share_with_message: float, more_rules: int) -> Iterator[dict[str, object]]:
    """Of the shipped policy and 20 more rules, for 2,000 users. No two messages are the same."""
    generator = random.Random(1)
    for number in range(RECORDS):
        user = f"user{generator.randrange(2000)}"
        rules = [f"rule{it}" for it in sorted(generator.sample(range(20), more_rules))]
        changes = [
            ("accounting", "accounting_group", "group_physics"),
            ("accounting", "+Agroup", '"group_physics"'),
        ]
        changes += [("provenance", "+SubmitHost", '"ap1.example.org"')]
        changes += [(rule, "request_memory", "2GB") for rule in rules]
        record = {
            "timestamp": time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(1_767_225_600 + 30 * number)),
            "event": "handed-over",
            "user": user,
            "host": "ap1.example.org",
            "file": f"/home/{user}/run{number}/job.sub",
            "rules": ["accounting", "provenance", *rules],
            "changes": [{"rule": it[0], "key": it[1], "value": it[2], "observed": False} for it in changes],
            "warnings": [],
            "jobs": generator.randint(1, 100),
            "dry_run": False,
            "policy": "0123456789ab",
        }
        if generator.random() < share_with_message:
            record |= {
                "warnings": [f"would refuse: run{number} asks for too much [{rules[0]}]"],
                "kinds": ["note"],
            }
        yield record


def cost(code: str, *words: str) -> tuple[float, float]:
    """Python's processor seconds and peak MiB. The peak in its rusage could be ours, from before its exec."""
    start = sum(os.times()[2:4])
    command = [sys.executable, "-c", f"{AT_EXIT}\n{code}", *words]
    status = subprocess.run(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, check=True).stderr
    return sum(os.times()[2:4]) - start, int(status.split(b"VmHWM:")[1].split()[0]) / 1024


def report(bench: Bench, _: int) -> None:
    work = {  # the share of records with a message, the rules that each matches, and each line's prefix
        "Report: a tenth with a message": (0.1, 1, ""),
        "Report: the same, as syslog lines": (0.1, 1, PREFIX),
        "Report: each with a message of its own": (1, 1, ""),
        "Report: each with any five more rules": (0.1, 5, ""),
    }
    table = Table(f"{RECORDS:,} records", "`json.loads`, s", "`report`, s", "Ratio", "Peak MiB")
    for title in filter(bench.wants, work):
        share, rules, prefix = work[title]
        with open("plain", "w") as plain, open("log", "w") as log:
            for line in map(json.dumps, records(share, rules)):
                print(line, file=plain)
                print(prefix + line, file=log)
        commands = ((BARE, "plain"), ("import condor_submit_shim.admin.__main__", "report", "log"))
        rounds = [[cost(*command) for command in commands] for _ in range(ROUNDS)]
        (bare, _), (ours, peak) = map(min, zip(*rounds))
        table.row(title, f"{bare:.1f}", f"{ours:.1f}", f"{ours / bare:.2f}", f"{peak:.0f}")
        os.remove("plain")
        os.remove("log")
