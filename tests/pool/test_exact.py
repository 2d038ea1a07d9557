"""Whole ads in a real schedd, which makes a job factory's jobs by itself; and what a real match makes of them."""

import pytest

from support.pool.driver import PARKED, wait_for, whole_ad

# What a rule sets, the same by hand, and the user's own lines.
CASES = {
    "arguments": (
        "set: {arguments: -v, accounting_group: gpu}",
        "arguments = -v\naccounting_group = gpu",
        "",
    ),
    "output": (
        "set: {output: 'o.$(e)', environment: A=1}",
        "output = o.$(e)\nenvironment = A=1",
        "getenv = HOME",
    ),
    "retries": ("set: {max_retries: 2, +Rank: 3}", "max_retries = 2\n+Rank = 3", ""),
    "exit": ("set: {+OnExitRemove: true}", "+OnExitRemove = true", "max_retries = 3"),
    "gpus": ("set: {request_gpus: 1}, require: Ours", "request_gpus = 1\nrequirements = (Ours)", ""),
    "require": ("require: Ours", "requirements = (Red) && (Ours)", "requirements = Red"),
    "memory": ("default: {request_memory: 2GB}", "request_memory = 2GB", ""),
}
JOB = PARKED + "executable = /bin/$(e)\n{}\nqueue e in {}\n"


def whole_ads(pool, cluster, count):
    ads = wait_for(
        lambda: len(found := pool.jobs(f"ClusterId == {cluster}", where=["q -allusers"])) == count and found
    )
    pool.run(f"condor_rm {cluster}")
    return list(map(whole_ad, ads))


@pytest.mark.parametrize("name", CASES)
def test_each_job_is_what_it_would_be_alone(pool, name):
    actions, by_hand, own = CASES[name]
    pool.policy(f"rules: [{{name: r, match: {{executable: 'true'}}, {actions}}}]")
    alone = {
        program: whole_ads(pool, pool.submit(JOB.format(lines, program), program="condor_submit_real"), 1)[0]
        for program, lines in (("true", f"{own}\n{by_hand}"), ("false", own))
    }
    for late in ("", "max_materialize = 9"):
        for programs in ("true false true", "false true false"):
            ads = whole_ads(pool, pool.submit(JOB.format(f"{own}\n{late}", programs)), 3)
            for ad, program in zip(ads, programs.split()):
                assert ad == alone[program], (late, programs, program)
    assert {record["event"] for record in pool.records("alice")[-4:]} == {"handed-over"}


@pytest.mark.parametrize(
    ("actions", "own", "by_hand"),
    [
        ("accounting: {group: ours}", "accounting_group = g$(x)", "accounting_group = ours"),
        ("set: {+JobPrio: 7}", "priority = $(x)", "priority = 7"),
        ("set: {priority: 7}", "prio = $(x)", "priority = 7"),
        ("set: {request_memory: 77}", "+RequestMemory = $(x)00", "request_memory = 77"),
        ("rewrite: {initialdir: {from: old, to: new}}", "initialdir = old$(x)", "initialdir = new$(x)"),
        (
            "append: {arguments: [a b]}",
            "arguments = $(x) $(Process)",
            "arguments = \"$(x) $(Process) 'a b'\"",
        ),
        ("rewrite: {output: {from: ':', to: _}}", "output = $(x):$(Step)", "output = $(x)_$(Step)"),
    ],
    ids=["accounting", "attribute", "spelling", "command", "initialdir", "arguments", "steps"],
)
def test_no_row_of_a_factory_escapes_a_rule(pool, actions, own, by_hand):
    pool.policy(f"rules: [{{name: r, mandatory: true, {actions}}}]")
    pool.run("mkdir -p old1 old2 new1 new2", "alice")
    job = PARKED + "executable = /bin/true\n+X = $(x)\n{}\nqueue 2 x in 1 2\n"
    expected = whole_ads(pool, pool.submit(job.format(by_hand), program="condor_submit_real"), 4)
    assert whole_ads(pool, pool.submit(job.format(f"{own}\nmax_idle = 50")), 4) == expected


def test_jobs_with_restated_attributes_and_hidden_mentions_run(pool):
    pool.run("grep -q :7778: /etc/group || echo 'x$$(OpSys):x:7778:alice' >> /etc/group")
    pool.policy(
        """
        rules:
          - {name: all, require: 'Memory > 1 && TARGET.HasFileTransfer', accounting: {group: "g_{group}"}}
          - {name: never, match: {executable: "false"}, require: 'TARGET.Memory < 0'}
          - name: first
            match: {executable: "true"}
            set: {arguments: -v, request_gpus: 1, request_fpgas: 1, max_retries: 2, transfer_output_files: none}
          - {name: name, match: {executable: echo}, set: {environment: "G={group}"}}
        """
    )
    pool.write(
        "job.sub",
        "executable = /bin/$(e)\noutput = $(e).out\ngetenv = false\nqueue e in true echo false\n",
        "alice",
    )
    become = "cd ~alice; setpriv --reuid alice --regid 7778 --init-groups"
    cluster = int(pool.run(f"{become} condor_submit -terse job.sub").stdout.split(".")[0])
    (ad,) = pool.finished(f"ClusterId == {cluster}")
    assert (ad["ProcId"], ad["ExitCode"], pool.run("cat echo.out", "alice").stdout) == (1, 0, "\n")
    assert "g_x$$(OpSys).alice@" in pool.run("condor_userprio -allusers -af Name").stdout
    assert [it["JobStatus"] for it in pool.jobs(f"ClusterId == {cluster}")] == [1, 4, 1]
    pool.run(f"condor_rm {cluster}")
