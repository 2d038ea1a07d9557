"""`report`. tests/pool/test_auditing.py has the lines of a real rsyslog and journal, and logrotate."""

import gzip
import json
import os
import pty
import subprocess
import sys
import time

import pytest

from condor_submit_shim.admin.auditing.summary import Summary

from support.harness import ME, admin

TOOL = [sys.executable, "-m", "condor_submit_shim.admin", "report"]
POLICY = """
version: 2
checks: {unquoted-platform: warn}
rules:
  - {name: tag, set: {+Tag: 1}, options: [-terse]}
  - {name: hint, match: {executable: b}, warn: "would refuse: only a figure of speech"}
  - {name: "no [b]", match: {executable: b}, refuse: "b is retired [see the wiki]"}
  - {name: soon, mode: observe, match: {executable: other}, refuse: "Use a, not {job.executable}."}
  - {name: trial, mode: observe, set: {+Trial: 1}, warn: trying}
  - {name: unsure, match: {job: {+X: 1}}, set: {+Y: 1}}
"""


def row(users=1, **counts):
    columns = ("matched", "changed", "warned", "refused", "would_change", "would_refuse")
    return dict.fromkeys(columns, 0) | counts | {"users": users}


def line(user="alice", age=0, **fields):
    stamp = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(time.time() - age))
    record = {"timestamp": stamp, "event": "handed-over", "user": user, "host": "ap1", "file": "-"}
    record |= {"rules": ["r"], "changes": [], "warnings": [], "jobs": None, "dry_run": False, "policy": None}
    return json.dumps(record | fields) + "\n"


def report(*words):
    result = admin("report", "--json", *words)
    assert result.status == 0, result.err
    return json.loads(result.out)


def test_what_the_shim_has_recorded(site):
    site.install(POLICY).record_instead()
    for job, *words in (
        ("executable = a\nqueue 3",),
        ("executable = a\nrequirements = Arch == Linux\nqueue",),
        ("executable = b\nqueue",),
        ("queue executable in (other other a)",),
        ("executable = a\n+X = $RANDOM_INTEGER(1,2)\nqueue",),
        ("executable = b\nqueue", "--no-shim"),
        ("executable = b\nqueue", "-dry-run", "-"),
    ):
        site.run(*words, site.write("job.sub", job + "\n"))
    answer = report()
    counts = [answer[it] for it in ("submissions", "jobs", "jobs_unknown", "dry_runs", "unreadable")]
    assert counts == [6, 9, 1, 1, 0]
    assert answer["events"] == {"handed-over": 3, "opted-out": 1, "refused": 1, "fault": 1}
    assert answer["rules"] == {
        "tag": row(matched=5, changed=5),
        "hint": row(matched=1, warned=1),
        "no [b]": row(matched=1, refused=1),
        "soon": row(matched=1, would_refuse=1),
        "trial": row(matched=5, would_change=5),
        "unquoted-platform": row(warned=1),
    }
    assert (answer["opt_outs"], answer["policies"]) == ({ME.user: 1}, {site.records[0]["policy"]: 6})
    said = {(it["rule"], it["outcome"]): it["messages"] for it in answer["details"]}
    assert said["no [b]", "refused"] == {"b is retired [see the wiki]": 1}
    assert said["soon", "would_refuse"] == {"Use a, not other.": 1}
    assert said["trial", "would_warn"] == {"trying": 5}
    text = admin("report").out
    assert "unsure could not be decided for 1 submission, from 1 user:" in text
    assert f"Users opted out for 1 submission, from 1 user:\n  {ME.user} (1)" in text


def test_the_question_before_enforcing_a_rule(site):
    fields = {"timestamp": "2026-01-31T09:30:00Z", "jobs": 2}
    would = [
        line(f"u{n}", warnings=["would refuse: Too large. [r]"], kinds=["note"], **fields) * n
        for n in range(1, 8)
    ]
    site.write("audit", "".join(would) + line(rules=["other"], **fields) + "torn\n")
    assert admin("report", "audit", "--rule", "r").out.splitlines()[:13] == [
        "28 submissions that met r in audit.",
        "From 2026-01-31 09:30 to 2026-01-31 09:30 UTC: 7 users, 56 jobs.",
        "Events: 28 handed-over, 0 opted-out, 0 refused, 0 fault.",
        "Not counted: 1 damaged line.",
        "",
        "                                          would   would",
        "rule  matched  changed  warned  refused  change  refuse  users",
        "r          28        0       0        0       0      28      7",
        "",
        "r would have refused 28 submissions, from 7 users:",
        "  u7 (7), u6 (6), u5 (5), u4 (4), u3 (3), and 2 more",
        "  28 x Too large.",
        "",
    ]
    assert report("audit", "--user", "u3")["rules"] == {"r": row(matched=3, would_refuse=3)}
    assert admin("report", "audit", "--rule", "x").out.startswith("No submissions that met x in audit.")


DAMAGED = [
    line()[:50] + "\n",
    line()[:50] + line(),
    "not json\n",
    "[1]\n",
    "7\n",
    "{}\n",
    '{"a": ' + "[" * 100_000 + "\n",
    "\0" * 100 + "\udcff\n",
    "Jan  5 09:30:00 ap1 condor-submit-shim[7]: {\n",
    *(line(**{key: 5}) for key in ("user", "timestamp", "event", "rules", "changes", "warnings", "policy")),
    *(line(**{key: [5]}) for key in ("user", "event", "rules", "changes", "warnings", "jobs")),
    line(changes=[{"rule": 5, "observed": False}]),
]
OTHERS = """
Jan  5 09:30:00 ap1 sudo: alice : COMMAND=/usr/bin/condor-submit-shim reload
2026-01-05T09:30:00.1+01:00 ap1 app[1]: {"timestamp": "now"}
      and its second line
-- Boot 1234 --
"""


def test_damaged_lines_are_counted_and_others_lines_are_not(site):
    content = (
        "\ufeff" + line().replace("\n", "\r\n") + OTHERS + line().join(DAMAGED) + "a.jsonl:" + line().strip()
    )
    site.write("audit", content.encode(errors="surrogateescape"))
    answer = report("audit")
    assert (answer["submissions"], answer["unreadable"]) == (len(DAMAGED) + 1, len(DAMAGED))


def test_every_users_file_and_the_rotated_ones(site):
    site.install(f"audit: '{site.work}/log [1]/{{user}}.jsonl'")
    for name in ("alice.jsonl", "alice.jsonl.1", "b.o.b.jsonl-20260131", "notes.txt", "alice.jsonl.bak"):
        site.write(f"log [1]/{name}", line())
    site.write("log [1]/alice.jsonl.2.gz", gzip.compress(line().encode() * 2))
    site.write("log [1]/alice.jsonl.3.gz", gzip.compress(line().encode())[:-4])
    os.mkfifo("log [1]/pipe.jsonl")
    os.symlink("alice.jsonl", "log [1]/twice.jsonl")
    answer = report()
    assert (answer["submissions"], answer["unreadable"], len(answer["sources"])) == (6, 1, 5)
    assert [it.split("/")[-1][:23] for it in answer["problems"]] == [
        "alice.jsonl.3.gz: read ",
        "pipe.jsonl: not a regul",
    ]
    assert report("log [1]")["submissions"] == 8


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_stdin(pack):
    output = subprocess.check_output([*TOOL, "--json", "-"], input=pack(line().encode() * 3))
    assert json.loads(output)["submissions"] == 3


def test_since(site):
    site.write("audit", "".join(line(age=it) for it in (10, 1000, 10_000, 100_000, 1_000_000, 10_000_000)))
    yesterday = time.strftime("%Y-%m-%d %H:%M", time.gmtime(time.time() - 86400))
    spans = {"60s": 1, "30m": 2, "12H": 3, "7 days": 4, "2w": 5, "90000w": 6, "2001-01-01": 6, yesterday: 3}
    assert {it: report("audit", "--since", it)["submissions"] for it in spans} == spans
    for wrong in ("7", "6M", "1y", "soon", "9" * 30 + "d", "2026-13-01"):
        done = subprocess.run([*TOOL, "audit", "--since", wrong], capture_output=True, text=True)
        assert done.returncode == 2 and f"--since: {wrong} " in done.stderr


def test_errors_name_the_way_out(site):
    assert "is not the shim, so no policy is in force; name the files" in admin("report").err
    assert "there is no file nowhere" in admin("report", "nowhere").err
    for sink, message in {
        "none": "nothing is recorded",
        "/dev/null": "not a regular",
        "/no/a": "is missing",
    }.items():
        site.install(f"audit: {sink}")
        result = admin("report")
        assert (result.status, result.out) == (1, "") and message in result.err
    site.install("rules: []")
    assert admin("report").out == "No submissions in 0 files.\n"


def test_it_fits_a_terminal_and_no_text_steers_it(site):
    name, message = "a-long-name-" * 8, "\033[2J\n" + "word " * 100
    site.write(
        "audit",
        line("\033]0;", rules=[name, "r"], warnings=[f"{message} [{name}]"], kinds=["warning"])
        + line() * 12_000,
    )
    ours, theirs = pty.openpty()
    text = subprocess.check_output(
        [*TOOL, "audit"], stderr=theirs, text=True, env=site.env | {"COLUMNS": "80"}
    )
    assert max(map(len, text.splitlines())) <= 80 and "\033" not in text and "12,001" in text
    assert os.read(ours, 1 << 16) == b"\r\033[K10,000 lines read\r\033[K"


def test_endless_variety_costs_no_count_and_no_common_message():
    summary = Summary()
    lines = (
        line(rules=["r", f"r{n}"], warnings=[f"m{n % 2 and n} [r]"], kinds=["warning"]) for n in range(6000)
    )
    summary.add(map(json.loads, lines))
    tally = summary.tallies["r", "warned"]
    assert (tally.submissions, tally.messages["m0"], summary.submissions) == (6000, 3000, 6000)
    assert len(tally.messages) <= 1000
