"""Real jobs explain themselves, whichever way they came in."""

import json
import re

import pytest

from support.pool.driver import PARKED, wait_for
from support.pool.exports import BINDINGS, CONFIG, KEY, bindings_client, put_in_force, reconfigure

POLICY = """
stamp: true
rules:
  - {name: charge, mandatory: true, accounting: {group: "group_{group}"}}
  - name: memory-cap
    mandatory: true
    match: {job: {request_memory: {above: 4GB}}}
    set: {request_memory: 4GB}
    warn: "The memory was lowered to 4GB."
  - {name: fancy, match: {has: +Fancy}, require: TARGET.HasFancy}
  - {name: no-long, mode: observe, match: {job: {+Class: long}}, refuse: No long jobs.}
"""
JOB = "executable = /bin/true\n{}\nqueue\n"
LARGE = PARKED + 'request_memory = 9GB\n+Class = "long"'
REMOTE = "remote@ap1.example.org"


@pytest.fixture(scope="module")
def pool(pool):
    bindings_client(pool)
    put_in_force(pool, KEY + POLICY)
    yield pool
    put_in_force(pool, "rules:")


@pytest.fixture(autouse=True)
def _empty_queue(pool):
    pool.run("condor_rm -all", check=False)
    wait_for(lambda: not pool.run("condor_q -allusers -af ClusterId").stdout)


def ask(pool, words, user="root"):
    return json.loads(pool.run(f"condor-submit-shim {words} --json", user, check=False).stdout)


def done_to(story):
    return {
        it["rule"]: [(c["key"], c["before"], c["after"]) for c in it["changes"]]
        + [note["message"] for note in it["warnings"] + it["refusals"]]
        for it in story["rules"]
    }


def submit_node(pool, lines):
    """As DAGMan does it without the shim."""
    pool.write("node.sub", JOB.format(lines), "alice")
    pool.write("one.dag", "JOB A node.sub\n", "alice")
    pool.run("condor_submit_dag -force -no_submit one.dag; condor_submit_real one.dag.condor.sub", "alice")
    return wait_for(lambda: pool.jobs('DAGNodeName == "A"', where=["q -allusers"]))[0]["ClusterId"]


def test_each_way_in_tells_the_same_story(pool):
    clusters = {
        "shim": pool.submit(JOB.format(LARGE)),
        "real-binary": pool.submit(JOB.format(LARGE), program="condor_submit_real"),
        "bindings": pool.submit(JOB.format(LARGE), program=BINDINGS),
        "dag": submit_node(pool, LARGE),
    }
    for way, cluster in clusters.items():
        story = ask(pool, f"explain --job {cluster}.0", "alice")
        done = done_to(story)
        assert (story["way"], story["in_force"], story["unmet"]) == (way, True, [])
        assert done.pop("charge") == [("accounting_group", None, "group_physics")] or way == "dag"
        assert done == {
            "memory-cap": [("request_memory", "9GB", "4GB"), "The memory was lowered to 4GB."],
            "no-long": ["No long jobs."],
        }
    report = ask(pool, "report --queue")
    ways = {"shim": 1, "opted-out": 0, "bindings": 1, "dag": 1, "real-binary": 2, "other": 0}
    assert (report["ways"], report["unmet"], report["observed"][0]["jobs"]) == (ways, [], 4)

    pool.write("/srv/new.yaml", "version: 2\n" + POLICY.replace("4GB}", "16GB}"))
    lifted = [it for it in ask(pool, "diff /srv/new.yaml --queue")["differences"] if it["kind"] == "value"]
    assert [(it["before"], it["after"], it["jobs"]) for it in lifted] == [("4GB", "(the job's own)", 4)]


@pytest.mark.parametrize("program", ["condor_submit", BINDINGS])
def test_each_job_of_a_factory_has_its_own_record(pool, program):
    job = PARKED + "executable = /bin/true\nrequest_memory = $(m)\nmax_idle = 9\nqueue m in 9GB 1GB 5GB\n"
    cluster = pool.submit(job, program=program)
    wait_for(lambda: len(pool.jobs(f"ClusterId == {cluster}")) == 3)
    stories = [done_to(ask(pool, f"explain --job {cluster}.{proc}")) for proc in range(3)]
    assert [it.get("memory-cap", [None])[0] for it in stories] == [
        ("request_memory", "9GB", "4GB"),
        None,
        ("request_memory", "5GB", "4GB"),
    ]
    assert [it["charge"] for it in stories] == [[("accounting_group", None, "group_physics")]] * 3


def test_an_owner_can_raise_a_request_which_is_reported_and_change_neither_account_nor_stamp(pool):
    cluster = pool.submit(JOB.format(LARGE))
    for attribute in ("AccountingGroup", "AcctGroup", "SubmitShimRules", "SubmitShimObserved"):
        assert pool.run(f"""condor_qedit {cluster}.0 {attribute} '"x"'""", "alice", check=False).returncode
    pool.run(f"condor_qedit {cluster}.0 RequestMemory 8192", "alice")
    assert "9GB -> 4GB; since edited to 8GB" in pool.run(f"condor-submit-shim explain --job {cluster}").stdout
    assert [(it["rule"], it["ids"]) for it in ask(pool, "report --queue")["unmet"]] == [
        ("memory-cap", [f"{cluster}.0"])
    ]


def test_an_idle_job_names_the_rule_that_no_machine_meets(pool):
    wait_for(lambda: pool.run("condor_status -af Name").stdout)
    cluster = pool.submit(JOB.format("+Fancy = 1"))
    printed = pool.run(f"condor-submit-shim explain --job {cluster}.0", "alice").stdout
    assert printed.endswith(
        "It is idle, and no machine meets the clause of the rule fancy: TARGET.HasFancy\n"
    )


def test_the_history_and_its_files(pool):
    cluster = pool.submit(JOB.format("request_memory = 5GB"), "bob")
    pool.finished(f"ClusterId == {cluster}")
    story = ask(pool, f"explain --job {cluster}.0", "bob")
    assert (story["source"], done_to(story)["memory-cap"][0]) == ("history", ("request_memory", "5GB", "4GB"))

    pool.run("condor_history -long > /srv/long; condor_history -json > /srv/json")
    sources = ["--history", "--ads /srv/long", "--ads /srv/json", "--ads $(condor_config_val HISTORY)"]
    first, *others = (ask(pool, f"report {source}") for source in sources)
    for report in others:
        assert (report["users"], report["damaged"]) == (first["users"], 0)
        assert [(it["rule"], it["jobs"]) for it in report["unmet"]] == [
            (it["rule"], it["jobs"]) for it in first["unmet"]
        ]
    assert first["jobs"] == len(pool.run("condor_history -af ClusterId").stdout.split())


def test_a_history_past_the_schedds_limit_is_read_on_or_the_limit_is_named(pool):
    clusters = [pool.submit(JOB.format(PARKED)) for _ in range(4)]
    for cluster in clusters:
        pool.run(f"condor_rm {cluster}")
        pool.finished(f"ClusterId == {cluster}")
    pool.write(f"{CONFIG}/90-limit.conf", "HISTORY_HELPER_MAX_HISTORY = 2\n")
    reconfigure(pool)
    try:
        for command in ("explain --job", "trace"):
            assert pool.run(f"condor-submit-shim {command} {clusters[0]}.0").stdout
            result = pool.run(f"condor-submit-shim {command} 99999.0 --name {REMOTE}", check=False)
            assert result.returncode and "HISTORY_HELPER_MAX_HISTORY" in result.stderr
        report = ask(pool, "report --history --name ap1.example.org")
        assert "only its 2 newest records" in report["problems"][0]
    finally:
        pool.run(f"rm {CONFIG}/90-limit.conf")
        reconfigure(pool)


def test_a_job_that_is_gone_and_a_forged_stamp(pool):
    result = pool.run("condor-submit-shim explain --job 99999.0", check=False)
    assert result.returncode == 1 and "there is no job 99999.0" in result.stderr
    forged = PARKED + '+SubmitShim = "applied"\n+SubmitShimPolicy = "0123456789ab"\n+SubmitShimRules = "x"'
    cluster = pool.submit(JOB.format(forged), program=BINDINGS)
    assert "Its record is forged" in pool.run(f"condor-submit-shim explain --job {cluster}").stdout


@pytest.mark.parametrize("command", ["explain --job 1.0", "report --queue", "diff --queue", "check --pool"])
def test_daemons_that_are_down(root, command):
    root.run(f"dpkg -i {root.build('deb')}")
    result = root.run(f"condor-submit-shim {command}", check=False)
    assert "did not answer" in result.stderr and bool(result.returncode) == (command != "check --pool")


@pytest.mark.parametrize("program", ["condor_submit", "condor_submit_real"])
def test_the_stamp_is_small_and_splits_no_autocluster(pool, program):
    """A schedd writes what a transform sets into each job, and never into their cluster."""
    log = pool.path / pool.run("condor_config_val JOB_QUEUE_LOG").stdout.strip()[1:]
    cluster = pool.submit(JOB.format(LARGE).replace("queue", "queue 500"), program=program)
    written = re.findall(rf"(?m)^103 0?{cluster}\.(\S+) (SubmitShim.*)", log.read_text())
    assert {proc for proc, _ in written} == (
        {"-1"} if program == "condor_submit" else set(map(str, range(500)))
    )
    assert len("".join(line for proc, line in written if proc in ("-1", "0"))) < 1024

    other = pool.submit(JOB.format(LARGE.replace("9GB", "8GB")), program=program)
    ads = wait_for(
        lambda: (
            (it := pool.jobs(f"ProcId == 0 && ClusterId >= {cluster}"))
            and all("AutoClusterId" in ad for ad in it)
            and it
        )
    )
    assert [ad["ClusterId"] for ad in ads] == [cluster, other]
    assert (
        ads[0]["AutoClusterId"] == ads[1]["AutoClusterId"] and "SubmitShim" not in ads[0]["AutoClusterAttrs"]
    )


def test_check_holds_a_policy_against_the_machines(pool):
    wait_for(lambda: pool.run("condor_status -af Name").stdout)
    pool.write(
        "/srv/new.yaml",
        """\
        version: 2
        platforms: {linux: {opsys: LINUX, arch: X86_64}, arm: {opsys: LINUX, arch: ppc64le}}
        rules:
          - {name: fine, require: TARGET.HasFileTransfer && Memory > 1, default: {request_cpus: 2}}
          - {name: slip, require: TARGET.HasFileTransfr}
          - {name: never, require: TARGET.Cpus < 0}
          - {name: image, default: {container_image: /cvmfs/x.sif}}
        """,
    )
    found = {it["line"]: it["message"] for it in ask(pool, "check --pool /srv/new.yaml")["warnings"]}
    assert list(found) == [2, 5, 6, 7] and not ask(pool, "check /srv/new.yaml")["warnings"]
    assert "platform arm" in found[2] and found[5].endswith("did you mean HasFileTransfer?")


def test_the_probe_finds_a_transform_that_undoes_the_policy(pool):
    def probe():
        return next(it for it in ask(pool, "doctor --probe alice")["checks"] if it["name"] == "probe")

    assert probe()["ok"]
    undoing = (
        'JOB_TRANSFORM_NAMES = $(JOB_TRANSFORM_NAMES) Undo\nJOB_TRANSFORM_Undo = SET AccountingGroup "x"\n'
    )
    pool.write(f"{CONFIG}/zz-undo.conf", undoing)
    reconfigure(pool)
    try:
        assert "lacks AccountingGroup" in probe()["message"]
    finally:
        pool.run(f"rm {CONFIG}/zz-undo.conf")
        reconfigure(pool)
    wait_for(lambda: not pool.run("condor_q -allusers -af ClusterId").stdout)
