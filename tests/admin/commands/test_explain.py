import json
import os
import pty
import re
import subprocess
import sys

from support.harness import PLATFORMS, admin

RULES = """
rules:
  - name: memory
    match: {executable: a}
    set: {request_memory: 2GB}
  - name: others
    unless: {executable: a}
    mode: observe
    set: {+Other: true}
"""
JOB = "executable = $(p)\nrequest_memory = 1\nqueue 2 p in (a b a)\n"


def test_before_and_after_for_each_kind_of_job(site):
    site.install(RULES).write("job.sub", JOB)
    lines = admin("explain", "--", "job.sub").out.splitlines()
    assert lines[1:12] == [
        "",
        "4 jobs from job.sub:3, such as p = a",
        "  was request_memory = 1",
        "  now request_memory = 2GB  [memory at policy.yaml:5]",
        "  not others (policy.yaml:6): its `unless` holds (executable: a)",
        "",
        "2 jobs from job.sub:3, such as p = b",
        "  now +Other = true  [others at policy.yaml:9, observed only]",
        "  not memory (policy.yaml:3): executable is b, not a",
        "",
        "Command",
    ]
    assert site.records == []


def test_the_command_is_the_one_that_runs(site):
    site.install(RULES).record_instead()
    site.write("job.sub", JOB)
    report = json.loads(admin("explain", "--json", "--", "-a", "x = 1", "job.sub").out)
    assert report["command"] == [
        str(site.bin / "condor_submit_real"),
        *re.sub(r"/dev/fd/\d+", "/dev/fd/N", site.run("-a", "x = 1", "job.sub").out).split("\0")[:-1],
    ]
    assert list(report) == [
        *("policy", "user", "groups", "opted_out", "jobs"),
        *("warnings", "notes", "refusals", "command", "description"),
    ]
    assert report["jobs"][0]["changes"] == [
        {
            "key": "request_memory",
            "before": "1",
            "after": "2GB",
            "rules": [{"rule": "memory", "line": 5}],
            "unless": [],
            "observed": False,
        }
    ]


def test_another_policy_and_another_user(site):
    site.write(
        "p.yaml", f"version: 2{PLATFORMS}rules: [{{name: r, match: {{user: nobody}}, refuse: not you}}]"
    )
    site.write("job.sub", JOB)
    report = json.loads(
        admin("explain", "--policy", "p.yaml", "--user", "nobody", "--json", "--", "job.sub").out
    )
    assert (report["refusals"][0]["message"], report["command"]) == ("not you", None)
    assert (
        "no account named nobody-here" in admin("explain", "--policy", "p.yaml", "--user", "nobody-here").err
    )
    assert "name one with --policy" in admin("explain", "--", "job.sub").err


def test_colour_and_progress_only_on_a_terminal(site):
    site.install(RULES).write("job.sub", JOB)
    for words, mark in (
        (["explain", "job.sub"], b"\033[32m"),
        (["check", "--against", "."], b"1 of 1 files"),
    ):
        command = [sys.executable, "-m", "condor_submit_shim.admin", *words]
        ours, theirs = pty.openpty()
        subprocess.run(command, stdout=theirs, stderr=theirs, check=True)
        os.close(theirs)
        assert mark in os.read(ours, 1 << 16)
        assert mark not in subprocess.check_output(command, stderr=subprocess.STDOUT)
