"""Real DAGs. Each takes many seconds, so all are started side by side, and the tests look at the outcome."""

import re

import pytest

from support.pool.driver import wait_for

POLICY = """
platforms: {linux: {opsys: LINUX, arch: X86_64}, arm: {opsys: LINUX, arch: aarch64}}
rules:
  - {name: seen, set: {+Seen: 1}}
  - {name: limit, match: {has: +Limited}, default: {allowed_job_duration: 3600}}
  - {name: dags, match: {user: bob, universe: scheduler}, accounting: {group: dags, requested: keep}}
  - name: nodes
    mandatory: true
    match: {user: bob, universe: vanilla}
    accounting: {group: "group_{group}", requested: if-member}
  - {name: povray, match: {executable: povray}, builds: {linux: povray.x86, arm: povray.arm}, warn: Mind this.}
  - {name: banned, mandatory: true, match: {has: +Banned}, refuse: Not here.}
"""
TRUE = "executable = /bin/true\n"
EVERYTHING = {
    "main.dag": r"""
        JOB plain plain.sub
        JOB vars vars.sub
        VARS vars a="x  'y z' \"\"q" b="before" +X="\"s\""
        VARS vars APPEND c="after $(b)"
        PRIORITY vars 3
        JOB rows rate=0.1/rows.sub
        JOB retried test.sub
        VARS retried test="$(RETRY) = 1"
        RETRY retried 2
        JOB rescued test.sub
        VARS rescued test="-e mended"
        SPLICE part part.dag DIR part
        SUBDAG EXTERNAL inner inner.dag
        SUBDAG EXTERNAL inline inline.dag
        PARENT plain vars CHILD rescued
        FINAL last plain.sub
        SCRIPT POST last /usr/bin/test $DAG_STATUS = 0
        """,
    "plain.sub": TRUE + "getenv = true\nqueue\n",
    "vars.sub": TRUE + 'arguments = "$(a) $(b) $(JOB)"\nb = file\nc = file\n+C = "$(c)"\nqueue\n',
    "rate=0.1/rows.sub": TRUE + "arguments = $(x)\nqueue x in (a b)\narguments = ignored\nqueue\n",
    "test.sub": "executable = /usr/bin/test\narguments = $(test)\nshould_transfer_files = no\nqueue\n",
    "part/part.dag": "JOB spliced ../plain.sub\n",
    "inner.dag": "JOB nested plain.sub\n",
    "inline.dag": f"JOB inlined {{\n{TRUE}}}\n",
}
BOBS = {
    "plain.sub": TRUE + "queue\n",
    "povray.sub": "executable = povray\noutput = out\nshould_transfer_files = yes\n+Limited = 1\nqueue\n",
    "povray.x86": "#!/bin/sh\necho x86\n",
    "povray.arm": "#!/bin/sh\necho arm\n",
    "given.dag": "JOB given povray.sub\nSUBDAG EXTERNAL deep deep.dag\nSET_JOB_ATTR Limited = 1\n",
    "deep.dag": "JOB deeper plain.sub\n",
    "asked.dag": "JOB asked plain.sub\n",
    "out.dag": "JOB out plain.sub\n",
    "banned.dag": 'JOB banned plain.sub\nVARS banned +Banned="1"\nCONFIG once\n',
    "once": "DAGMAN_MAX_SUBMIT_ATTEMPTS = 1\n",
    "own.dag": "JOB own plain.sub\nCONFIG direct\n",
    "direct": "DAGMAN_USE_DIRECT_SUBMIT = true\n",
    "shadow.dag": "JOB shadow plain.sub\n",
    "shadow.yaml": "version: 2\naudit: none\nrules: [{name: s, set: {+Shadow: 1}}]",
}
WAYS = {"direct": "condor_submit_real", "shim": "condor_submit"}
# Of the time and the place in the queue; and the way in, which is meant to differ.
INCIDENTAL = ("QDate", "EnteredCurrentStatus", "ClusterId", "GlobalJobId", "DAGManJobId", "JobSubmitMethod")


@pytest.fixture(scope="module")
def pool(pool):
    def run_both_ways():
        for way, program in WAYS.items():
            written = (
                "rm -f main.dag.condor.sub main.dag.lib.* main.dag.dagman.log; condor_submit_dag -no_submit"
            )
            pool.run(f"cd dags/{way}; {written} main.dag; {program} main.dag.condor.sub", "alice")
        wait_for(lambda: not pool.jobs('regexp("/dags", Iwd)', where=["q -allusers"]), seconds=200)

    pool.policy(POLICY)
    for user, folder, files in [*(("alice", way, EVERYTHING) for way in WAYS), ("bob", ".", BOBS)]:
        for name, text in files.items():
            pool.write(f"dags/{folder}/{name}", text, user)
    pool.run(
        """
        cd dags
        for name in given banned own; do condor_submit_dag $name.dag; done
        condor_submit_dag -append 'accounting_group = group_render' asked.dag
        for name in out shadow; do condor_submit_dag -no_submit $name.dag; done
        condor_submit --no-shim out.dag.condor.sub
        condor-submit-shim install --shadow "my bin" --policy shadow.yaml
        "my bin/condor_submit" shadow.dag.condor.sub
        """,
        "bob",
    )
    run_both_ways()
    pool.run("touch dags/{direct,shim}/mended", "alice")
    run_both_ways()
    return pool


def as_submitted(pool, folder):
    """Each node's ads, try by try. The queue's own log has them as they were before they ran."""
    nodes = {}
    for transaction in (pool.path / "var/spool/condor/job_queue.log").read_text().split("\n106"):
        ads = {job: {} for job in re.findall(r"(?m)^101 (\S+)", transaction)}
        for job, name, text in re.findall(r"(?m)^103 (\S+) (\S+) (.*)$", transaction):
            if job in ads and name not in INCIDENTAL:
                text = re.sub(r'(main\.dag\+|DAGManJobId =\?= |^"(?=\d+\.0"))\d+', r"\1N", text)
                ads[job][name] = text.replace(folder, "/FOLDER")
        cluster = next((ad for job, ad in ads.items() if job.endswith(".-1")), {})
        if "DAGNodeName" in cluster and "/FOLDER" in cluster["Iwd"]:
            jobs = [cluster | ad for ad in ads.values() if "ProcId" in ad and ad is not cluster]
            nodes.setdefault(cluster["DAGNodeName"].strip('"'), []).extend(jobs)
    return nodes


def without_dagmans_own(ad):
    """What `getenv` copies of DAGMan's own process, and the name of its file for an inline description."""
    own = r"\b(_CONDOR_ANCESTOR_\d+|_CONDOR_JOB_AD|CONDOR_(ID|PARENT_ID|SECURITY_SESSION))=\S+"
    ad = ad | {"Environment": re.sub(own, "", ad.get("Environment", ""))}
    return ad | {"JobSubmitFile": ""} if ad["DAGNodeName"] == '"inlined"' else ad


def test_nodes_are_as_in_a_direct_run_but_for_the_policy(pool):
    direct, shim = (as_submitted(pool, f"/home/alice/dags/{way}") for way in WAYS)
    tries = dict.fromkeys(("plain", "vars", "part+spliced", "inner", "nested", "inline", "inlined"), 1)
    tries |= dict.fromkeys(("rows", "retried", "rescued", "last"), 2)
    assert {name: len(ads) for name, ads in shim.items()} == tries
    for name in tries:
        for ad in shim[name]:
            stays_direct = name == "inlined" and pool.version < (24, 1)
            assert ad.pop("Seen", None) == (None if stays_direct else "1")
            if ad["JobUniverse"] == "7":  # a sub-DAG
                ours = r"_CONDOR_DAGMAN_(USE_DIRECT_SUBMIT|CONDOR_SUBMIT_EXE)=\S+ "
                ad["Environment"] = re.sub(ours, "", ad["Environment"])
        assert list(map(without_dagmans_own, shim[name])) == list(map(without_dagmans_own, direct[name]))
    managers = pool.jobs('regexp("alice/dags", Iwd) && isUndefined(DAGNodeName)')
    assert [ad["ExitCode"] for ad in managers] == [1, 1, 0, 0]


def node(pool, name):
    (ad,) = pool.jobs(f'Owner == "bob" && DAGNodeName == "{name}"')
    return ad


def test_a_node_runs_its_build_and_its_user_is_warned(pool):
    assert pool.run("cat dags/out", "bob").stdout == "x86\n"
    log = pool.run("cat dags/given.dag.dagman.out", "bob").stdout
    assert "From submit: condor_submit: warning: Mind this. [povray]" in log


def test_a_refused_node_fails_and_its_user_is_told(pool):
    assert not pool.jobs('DAGNodeName == "banned"')
    assert "refused: Not here. [banned]" in pool.run("cat dags/banned.dag.dagman.out", "bob").stdout


def test_only_a_group_that_the_user_gave_dagman_is_a_nodes_request(pool):
    charged = [node(pool, name)["AccountingGroup"] for name in ("given", "deep", "deeper", "asked")]
    assert charged == ["group_physics.bob", "dags.bob", "group_physics.bob", "group_render.bob"]


def test_a_limit_holds_for_the_node_and_not_for_its_dag(pool):
    (manager,) = pool.jobs(f"ClusterId == {node(pool, 'given')['DAGManJobId']}")
    assert (manager["Limited"], manager["ExitCode"]) == (1, 0) and "AllowedJobDuration" not in manager
    assert node(pool, "given")["AllowedJobDuration"] == 3600


def test_an_opt_out_holds_for_the_nodes(pool):
    assert "Seen" not in node(pool, "out") and node(pool, "out")["AccountingGroup"] == "group_physics.bob"


def test_a_dag_that_stays_direct_is_recorded(pool):
    notes = [note for user in ("alice", "bob") for it in pool.records(user) for note in it["warnings"]]
    assert "Seen" not in node(pool, "own")
    assert any("submitted directly: its configuration file /home/bob/dags/direct" in it for it in notes)
    assert any("submitted directly: inline.dag has inline" in it for it in notes) == (pool.version < (24, 1))


def test_nodes_go_through_a_shadow_install(pool):
    assert node(pool, "shadow")["Shadow"] == 1
