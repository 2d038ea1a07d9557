"""Real jobs, on a real pool."""

import json
import re

import pytest

from support.pool.driver import wait_for

POLICY = r"""
platforms:
  windows: {opsys: WINDOWS, arch: X86_64}
  arm: {opsys: LINUX, arch: aarch64, require: 'TARGET.Name != "x"'}
  linux: {opsys: LINUX, arch: X86_64}
rules:
  - {name: accounting, mandatory: true, accounting: {group: "group_{group}", requested: if-member}}
  - {name: provenance, provenance: true}
  - name: povray
    match: {executable: povray}
    builds: {windows: "{executable}.exe", arm: "{executable}.arm", linux: "{executable}.x86"}
  - {name: marked, require: TARGET.Marked =!= false}
"""
HOST, REMOTE = "ap1.example.org", "remote@ap1.example.org"
TRUE = "executable = /bin/true\n"


@pytest.fixture(scope="module")
def pool(pool):
    pool.policy(POLICY)
    for user in ("alice", "bob", "carol.jones"):
        for name in (
            "povray.exe",
            "povray.arm",
            "povray.x86",
            "other",
            "my dir/povray.x86",
            "my dir/povray.arm",
        ):
            pool.write(name, f'#!/bin/sh\necho {name} "$@"\nsleep ${{NAP:-0}}\n', user)
    return pool


def assert_tagged(ads, charged="group_physics.alice"):
    assert ads
    for ad in ads:
        assert (ad["AccountingGroup"], ad["SubmitHost"]) == (charged, HOST)
        assert (ad["SubmitClusterID"], ad["SubmitProcID"]) == (ad["ClusterId"], ad["ProcId"])


def trace(pool, words):
    return json.loads(pool.run(f"condor-submit-shim trace --json {words}", "alice").stdout)["jobs"]


def test_the_linux_build_runs_and_the_right_group_is_charged(pool):
    job = "executable = {}\noutput = out\nshould_transfer_files = yes\nenvironment = NAP=3\n{}\nqueue\n"
    jobs = {
        "alice": ("povray", "", "group_physics.alice"),
        "bob": ("my dir/povray", "accounting_group = group_render", "group_render.bob"),
        "carol.jones": ("povray", "", "group_render.carol.jones"),
    }
    clusters = {user: pool.submit(job.format(*it[:2]), user) for user, it in jobs.items()}
    for user, (program, _, charged) in jobs.items():
        assert_tagged(pool.finished(f"ClusterId == {clusters[user]}"), charged)
        assert pool.run("cat out", user).stdout == f"{program}.x86\n"
        assert f"{charged}@" in pool.run("condor_userprio -allusers -af Name").stdout


@pytest.mark.parametrize("limit", ["", "max_materialize = 1"])
@pytest.mark.parametrize("suffix", ["", ".-"], ids=["by variable", "by number"])
def test_rows_that_differ(pool, limit, suffix):
    cluster = pool.submit(
        f"""
        executable = $Fn(p)
        arguments = $(Process)
        output = $(executable).$(Process).$(Cluster)
        should_transfer_files = yes
        {limit}
        queue p in [1:] (other{suffix} other{suffix} povray{suffix} other{suffix})
        """
    )
    ads = pool.finished(f"ClusterId == {cluster}", 3)
    assert_tagged(ads)
    assert ["WINDOWS" in ad["Requirements"] for ad in ads] == [False, True, False]
    assert [ad["Requirements"].count("Marked") for ad in ads] == [1, 1, 1]
    outputs = pool.run(f"cat other.0.{cluster} povray.1.{cluster} other.2.{cluster}", "alice").stdout
    assert outputs == "other 0\npovray.x86 1\nother 2\n"


@pytest.mark.parametrize(
    ("command", "count"),
    [
        (f"printf '{TRUE}queue\\n' | {{}}", 1),
        (f"printf '{TRUE}' | {{}} -queue 2", 2),
        ("printf 'executable = $(p)\\n' | {} -queue p in other /bin/true", 2),
        ("{} executable=/bin/true -queue 1", 1),
        (f"printf '{TRUE}queue\\n' > s.sub; {{}} -spool s.sub", 1),
    ],
)
def test_every_way_in(pool, command, count):
    ours, bare = (pool.run(command.format(it), "alice") for it in ("condor_submit", "condor_submit_real"))
    cluster = int(ours.stdout.split()[-1].rstrip("."))
    as_next = [re.sub(rf" {cluster}\b(?! job)", f" {cluster + 1}", it) for it in (ours.stdout, ours.stderr)]
    assert as_next == [bare.stdout, bare.stderr]
    ads = wait_for(lambda: len(found := pool.jobs(f"ClusterId == {cluster}")) == count and found)
    assert_tagged(ads)


def test_a_spooled_job_names_the_first_platform_that_has_a_build(pool):
    pool.write("only/povray.x86", "#!/bin/sh\n", "alice")
    cluster = pool.submit("executable = only/povray\nqueue\n", words=f"-remote {HOST}")
    (ad,) = wait_for(lambda: pool.jobs(f"ClusterId == {cluster} && JobStatus == 4"))
    assert ad["ExitCode"] == 0 and ad["Cmd"].endswith("povray.x86")


def test_condor_run(pool):
    assert pool.run("condor_run 'echo ran'", "bob").stdout == "ran\n"
    assert_tagged(pool.finished('Owner == "bob" && regexp("condor_run", Cmd)'), "group_physics.bob")


def test_condor_c_is_traced_both_ways(pool):
    cluster = pool.submit(
        f"""
        universe = grid
        grid_resource = condor {REMOTE} 127.0.0.1
        executable = /bin/true
        +remote_Requirements = false
        queue 2
        """
    )
    there = wait_for(
        lambda: len(ads := pool.jobs(f"SubmitClusterID == {cluster} && JobStatus == 1", REMOTE)) == 2 and ads
    )
    assert sorted((ad["SubmitHost"], ad["SubmitProcID"]) for ad in there) == [(HOST, 0), (HOST, 1)]
    assert not any(ad.get(name) for ad in there for name in ("AccountingGroup", "AcctGroup", "AcctGroupUser"))
    remote_id = next(f"{ad['ClusterId']}.{ad['ProcId']}" for ad in there if ad["SubmitProcID"] == 1)

    def both_ways():
        (local,) = trace(pool, f"{cluster}.1")
        (found,) = trace(pool, f"--name {REMOTE} --from ap1 {cluster}.1")
        assert local["remote"]["job_id"] == found["job_id"] == remote_id
        assert trace(pool, f"--name {REMOTE} {remote_id}")[0]["origin"] == {
            "host": HOST,
            "job_id": f"{cluster}.1",
            "forwarded": True,
        }
        return local

    assert both_ways()["remote"]["state"] == "idle"
    pool.run(f"condor_hold -name {REMOTE} {remote_id} -reason 'on purpose'", "alice")
    assert "on purpose" in both_ways()["remote"]["hold_reason"]

    # A schedd that is stuck gives a partial result.
    stuck = pool.run(
        f"""
        pkill -STOP -f 'local-name [s]chedd2'; trap "pkill -CONT -f 'local-name [s]chedd2'" EXIT
        condor-submit-shim trace {cluster}.1
        """
    )
    assert remote_id in stuck.stdout and f"the schedd {REMOTE} did not answer" in stuck.stderr

    pool.run(f"condor_rm {cluster}", "alice")
    pool.finished(f"ClusterId == {cluster}", 2)
    pool.finished(f"SubmitClusterID == {cluster}", 2, REMOTE)
    assert (both_ways()["source"], both_ways()["remote"]["state"]) == ("history", "removed")
    assert len(trace(pool, str(cluster))) == 2


def test_a_condor_c_job_that_ran_is_traced_from_its_log(pool):
    cluster = pool.submit(
        f"universe = grid\ngrid_resource = condor {REMOTE} 127.0.0.1\nlog = c.log\n{TRUE}queue\n"
    )
    pool.finished(f"ClusterId == {cluster}")
    (there,) = pool.finished(f"SubmitClusterID == {cluster}", schedd=REMOTE)
    for words in ("--log c.log", ""):
        (job,) = trace(pool, f"{words} {cluster}")
        assert (job["state"], job["remote"]["job_id"]) == ("completed", f"{there['ClusterId']}.0")
    unknown = pool.run("condor-submit-shim trace 99999", "alice", check=False)
    assert unknown.returncode == 1 and "there is no job 99999 in the queue or the history" in unknown.stderr


def test_a_batch_condor_job_keeps_its_first_origin(pool):
    cluster = pool.submit("universe = grid\ngrid_resource = batch condor\nexecutable = other\nqueue\n")
    (second,) = wait_for(lambda: pool.jobs(f"SubmitClusterID == {cluster} && JobUniverse == 5"))
    assert (second["SubmitHost"], second["SubmitProcID"]) == (HOST, 0) and second["ClusterId"] > cluster
    assert "Marked" in second["Requirements"]  # so it did pass through the shim again
    assert trace(pool, f"{cluster}.0")[0]["remote"]["job_id"] == f"{second['ClusterId']}.0"
    pool.run(f"condor_rm {cluster}", "alice", check=False)


def test_dask_jobqueue_runs_a_task(pool):
    pool.write(
        "task.py",
        """
        from dask_jobqueue import HTCondorCluster
        from distributed import Client

        with HTCondorCluster(
            cores=1, memory="1GB", disk="10MB", job_script_prologue=["export PYTHONPATH=/opt/client"],
            scheduler_options={"host": "127.0.0.1", "dashboard": False}, nanny=False,
        ) as cluster, Client(cluster) as client:
            cluster.scale(1)
            print(client.submit(pow, 6, 2).result(timeout=200))
        """,
        "carol.jones",
    )
    assert pool.run("PYTHONPATH=/opt/client python3 task.py", "carol.jones").stdout == "36\n"
    assert_tagged(
        wait_for(lambda: pool.jobs('regexp("distributed", Arguments ?: "")')), "group_render.carol.jones"
    )


ODD_USERS = {
    "no passwd entry": ("--reuid 54321 --regid 54321 --clear-groups", "group_54321.54321"),
    "no home": ("--reuid nobody --regid nogroup --clear-groups", "group_nogroup.nobody"),
    "odd group": ("--reuid alice --regid 7777 --clear-groups", 'group_it\'s_\\"odd\\".alice'),
}


@pytest.mark.parametrize("name", ODD_USERS)
def test_odd_users(pool, name):
    become, charged = ODD_USERS[name]
    pool.run("""grep -q :7777: /etc/group || echo 'it'"'"'s "odd":x:7777:' >> /etc/group""")
    result = pool.run(
        f"cd /tmp; env -u HOME setpriv {become} condor_submit -dry-run - /dev/null executable=/bin/true -q 1"
    )
    assert f'AccountingGroup="{charged}"' in result.stdout and result.stderr == ""
