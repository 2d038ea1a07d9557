"""With the `export` key, one policy is in force at both ends, and goes away at both."""

import json
import re
import textwrap

import pytest

from condor_submit_shim.admin.installation.site import DEFAULT_POLICY

from support.agreement import assert_rightly_undecided, exported_rules, generated
from support.cases import check_each
from support.harness import PLATFORMS, undecided_in
from support.pool.driver import PARKED, wait_for
from support.pool.exports import (
    BINDINGS,
    CONFIG,
    KEY,
    ads_of,
    bindings_client,
    put_in_force,
    reconfigure,
)
from support.topics import HEAD, TOPICS
from support.transforms import differences

RULES = """
rules:
  - {name: tag, set: {+Tag: 1}}
  - {name: must, mandatory: true, set: {+Must: 1}}
  - {name: no-false, mandatory: true, match: {executable: "false"}, refuse: not that}
"""
JOB = PARKED + "executable = /bin/true\n{}\nqueue\n"
# Of one submission and no other.
FLEETING = {"clusterid", "globaljobid", "qdate", "enteredcurrentstatus", "servertime", "submitclusterid"}
NUMBERED = (
    "Out",
    "Args",
    "Arguments",
    "Project",
    "JobBatchName",
    "Same",
)  # they may hold the cluster's number


@pytest.fixture(scope="module")
def pool(pool):
    bindings_client(pool)
    yield pool
    pool.policy("rules:")
    reconfigure(pool)


def exported(root):
    return {path.name: path.read_bytes() for path in (root.path / CONFIG[1:]).glob("*condor-submit-shim*")}


def values(pool, names, lines="", **options):
    (ad,) = ads_of(pool, pool.submit(JOB.format(lines), **options))
    return [ad.value(name) for name in names.split()]


def failures(root):
    return [
        line
        for line in root.run("condor-submit-shim doctor", check=False).stdout.splitlines()
        if "FAIL" in line
    ]


def test_the_mark_says_which_rules_are_left_to_the_schedd(pool):
    put_in_force(pool, KEY + RULES)
    ways = [{}, {"words": "--no-shim"}, {"program": "condor_submit_real"}, {"program": BINDINGS}]
    found = [values(pool, "SubmitShim Tag Must", **way) for way in ways]
    assert found == [["applied", 1, 1], ["opted-out", None, 1], [None, 1, 1], [None, 1, 1]]
    assert failures(pool) == []


@pytest.mark.parametrize("policy", [f"mode: observe\n{KEY}{RULES}", RULES], ids=["observe", "no key"])
def test_rolling_back_reaches_the_schedd(pool, policy):
    put_in_force(pool, KEY + RULES.replace("1}}", "2}}"))
    put_in_force(pool, policy)
    assert values(pool, "Tag Must", "executable = /bin/false", program=BINDINGS) == [None, None]
    assert values(pool, "SubmitShim") == [None]
    assert (bool(exported(pool)), failures(pool)) == (KEY in policy, [])


def test_doctor_sees_an_export_that_is_overridden_stale_or_short_of_accounts(pool):
    put_in_force(pool, KEY + RULES.replace("1}}", "3}}"))
    transform = f"{CONFIG}/50-condor-submit-shim.conf"
    for harm, repair, complaint in [
        (
            f"echo JOB_TRANSFORM_NAMES = Other >{CONFIG}/99",
            f"rm {CONFIG}/99",
            "JOB_TRANSFORM_NAMES leaves it out",
        ),
        (
            f"echo SCHEDD.SUBMIT_REQUIREMENT_NAMES = >{CONFIG}/99",
            f"rm {CONFIG}/99",
            "SUBMIT_REQUIREMENT_NAMES",
        ),
        (
            f"echo JOB_TRANSFORM_Shim_must = SET A 1 >{CONFIG}/99",
            f"rm {CONFIG}/99",
            f"overridden in {CONFIG}/99",
        ),
        (f"sed -i 's/Tag 3/Tag 4/' {transform}", "condor-submit-shim reload", "is stale"),
        (f"rm {transform}", "condor-submit-shim reload", "is missing"),
        ("useradd erin", "userdel erin", "lacks accounts that exist now: erin"),
    ]:
        pool.run(harm)
        found = failures(pool)
        pool.run(repair)
        assert len(found) == 1 and complaint in found[0], found
    assert failures(pool) == []


def test_doctor_sees_a_stale_export_that_was_made_by_hand(root):
    root.run(f"dpkg -i {root.build('deb')}")
    root.write(DEFAULT_POLICY, f"version: 2\naudit: none\n{RULES}")
    root.run(f"condor-submit-shim reload; condor-submit-shim export --out {CONFIG}")
    assert failures(root) == []
    root.run(f"echo 'mode: observe' >> {DEFAULT_POLICY}; condor-submit-shim reload")
    assert len(found := failures(root)) == 1 and "is stale" in found[0]
    root.run("dpkg --purge condor-submit-shim")
    assert len(exported(root)) == 2  # the admin put them there


@pytest.mark.parametrize("removal", ["dpkg --purge condor-submit-shim", "dpkg --remove condor-submit-shim"])
def test_a_schedd_that_is_down_is_a_warning_and_the_export_goes_with_the_package(root, removal):
    root.write("/srv/policy", f"version: 2\n{KEY}{RULES}")
    root.run(f"dpkg -i {root.build('deb')}; cat /srv/policy > {DEFAULT_POLICY}")
    assert "warning: the schedd was not told" in root.run("condor-submit-shim reload").stderr
    assert len(exported(root)) == 2
    root.run(removal)
    assert exported(root) == {}


def test_a_sites_own_transform_and_requirement_keep_working(pool):
    own = "JOB_TRANSFORM_NAMES = $(JOB_TRANSFORM_NAMES) {0}\nJOB_TRANSFORM_{0} = EVALSET {0} Tag ?: 0\n"
    pool.write(
        f"{CONFIG}/10-site",
        own.format("Before")
        + 'SUBMIT_REQUIREMENT_NAMES = Site\nSUBMIT_REQUIREMENT_Site = Must =?= 1 && Bad =!= true\nSUBMIT_REQUIREMENT_Site_REASON = "bad job"\n',
    )
    pool.write(f"{CONFIG}/90-site", own.format("After"))
    try:
        put_in_force(pool, KEY + RULES.replace("Tag: 1", "Tag: 5"))
        assert values(pool, "Before Tag After", program=BINDINGS) == [0, 5, 5]
        assert values(pool, "Tag After", "max_materialize = 1", program=BINDINGS) == [5, 5]
        for lines, message in (("+Bad = true", "bad job"), ("executable = /bin/false", "not that")):
            pool.write("job.sub", JOB.format(lines), "alice")
            assert message in pool.run("condor_submit_real job.sub", "alice", check=False).stderr
        assert failures(pool) == []
    finally:
        pool.run(f"rm {CONFIG}/?0-site")
        reconfigure(pool)


def test_a_factorys_jobs_are_decided_once_each(pool):
    rules = """
    rules:
      - {name: second-run, match: {has: +Tag}, set: {+Twice: true}}
      - {name: tag, set: {+Tag: 1}, append: {arguments: [-x]}, require: Ours}
      - {name: big, match: {job: {+Size: {above: 5}}}, set: {+Big: "{job.+Size}"}, warn: big job}
      - {name: huge, match: {job: {+Size: {above: 50}}}, refuse: too big}
    """
    put_in_force(pool, KEY + rules.replace("\n    ", "\n"))
    job = PARKED + "executable = /bin/true\narguments = a\n+Size = $(n)\nmax_materialize = 9\nqueue n in {}\n"
    ads = ads_of(pool, pool.submit(job.format("7 1 9"), program="condor_submit_real"), 3)
    assert [ad.value("Big") for ad in ads] == [7, None, 9]
    for ad in ads:
        assert (ad.value("Twice"), ad.value("Arguments"), ad["Requirements"].count("Ours")) == (
            None,
            "a -x",
            1,
        )

    ads = ads_of(pool, pool.submit(job.format("7 99 1"), program="condor_submit_real"), 3)
    assert [ad.value("PeriodicHoldReason") for ad in ads] == [None, "Refused: too big [huge]", None]
    assert [bool(ad.runs(Ours=True)) for ad in ads] == [True, False, True]

    pool.write("job.sub", job.format("99 1"), "alice")
    assert "too big [huge]" in pool.run("condor_submit_real job.sub", "alice", check=False).stderr
    pool.write("job.sub", job.format("7"), "alice")
    assert "big job [big]" in pool.run("condor_submit_real job.sub; condor_rm -all", "alice").stderr


def test_a_spooled_job_is_judged_by_its_own_names_and_is_not_held(pool):
    rules = """
        rules:
          - {name: home, mandatory: true, match: {job: {output: {under: /tmp}}}, refuse: not there}
          - {name: extra, append: {transfer_input_files: [/etc/hostname]}}
    """
    put_in_force(pool, KEY + textwrap.dedent(rules))
    pool.write("job.sub", "executable = /bin/true\noutput = /tmp/out\nqueue\n", "alice")
    assert "not there [home]" in pool.run("condor_submit_real -spool job.sub", "alice", check=False).stderr
    cluster = pool.submit("executable = /bin/true\nqueue\n", words="-spool", program="condor_submit_real")
    wait_for(lambda: pool.jobs(f"ClusterId == {cluster} && JobStatus == 4"))
    pool.run(f"condor_rm {cluster}", check=False)


def test_an_added_input_does_not_replace_a_file_in_the_users_folder(pool):
    pool.run("mkdir -p data; echo own > data/group", "alice")
    rule = "{name: extra, mandatory: true, append: {transfer_input_files: [/etc/group, /etc/shells]}}"
    put_in_force(pool, f"{KEY}rules: [{rule}]")
    job = "executable = /bin/cat\narguments = group shells\noutput = seen\nshould_transfer_files = YES\n"
    for program in ("condor_submit", BINDINGS):
        cluster = pool.submit(job + "transfer_input_files = data/\nqueue\n", program=program)
        pool.finished(f"ClusterId == {cluster}")
        assert pool.run("cat seen", "alice").stdout == "own\n" + pool.run("cat /etc/shells").stdout


def test_an_added_folder_does_not_replace_a_file_of_the_users(pool):
    pool.run("mkdir -p site; echo own > one; echo site > site/one; echo site > site/two", "alice")
    rule = "{name: extra, mandatory: true, append: {transfer_input_files: [site/]}}"
    put_in_force(pool, f"{KEY}rules: [{rule}]")
    job = "executable = /bin/cat\narguments = one two\noutput = seen\nshould_transfer_files = YES\n"
    for program in ("condor_submit", BINDINGS):
        cluster = pool.submit(job + "transfer_input_files = one\nqueue\n", program=program)
        pool.finished(f"ClusterId == {cluster}")
        assert pool.run("cat seen", "alice").stdout == "own\nsite\n"


def test_a_group_that_a_pattern_has_not_matched_is_empty(pool):
    patterns = r"patterns: {names: {'/^x(y)?$/': 'v\1w', '/^(a)$|^(b)$/i': 'v\1-\2w'}}"
    put_in_force(pool, f"{KEY}{patterns}\nrules: [{{name: r, set: {{+Name: '{{names[job.+Key]}}'}}}}]")
    for key, name in {"x": "vw", "xy": "vyw", "A": "vA-w", "b": "v-bw"}.items():
        for program in ("condor_submit", "condor_submit_real"):
            assert values(pool, "Name", f'+Key = "{key}"', program=program) == [name]


def test_a_cap_holds_for_retries_at_both_ends(pool):
    cap = "{name: cap, match: {job: {request_memory: {above: 4GB}}}, set: {request_memory: 4GB}}"
    put_in_force(pool, f"{KEY}rules: [{cap}]")
    lines = "request_memory = 1GB\nretry_request_memory = 8GB, 200GB"
    names = "RequestMemory TransformOnEvict TransformBody_RequestMemory RetryRequestMemory"
    at_the_schedd = values(pool, names, lines, program="condor_submit_real")
    assert at_the_schedd == values(pool, names, lines)
    assert at_the_schedd == values(pool, names, lines.replace("8GB, 200GB", "4GB"), words="--no-shim")


def test_generated_policies_agree_on_the_real_schedd(pool, seeds):
    pool.run("mkdir -p d1/d1; touch f1 f2 d1/f1 d1/f2 d1/d1/f2; cp /bin/true a", "alice")
    tables = HEAD["tables"] | {"projects": {"alice": ["one", "Two"]}, "homes": {"physics": "home"}}

    def left_out_of(rules):
        policy = {
            "platforms": HEAD["platforms"],
            "patterns": HEAD["patterns"],
            "tables": tables,
            "rules": rules,
        }
        text = "".join(f"{key}: {json.dumps(it)}\n" for key, it in policy.items())
        pool.policy(KEY + text.replace("WORK", "/home/alice"))
        reconfigure(pool)
        return re.findall(r"Not applied: (.*)", b"".join(exported(pool).values()).decode())

    def check(case):
        exported_rules(case.rules, left_out_of)
        pool.write("job.sub", "hold = true\n" + case.as_the_ad_shows_it(pool.version).description(), "alice")
        shim, real = (
            pool.run(f"{it} -terse job.sub", "alice", check=False)
            for it in ("condor_submit", "condor_submit_real")
        )
        assert_rightly_undecided(case, undecided_in(pool.records("alice")[-1]))
        if "cannot know" in shim.stderr and case.optional_rules_in(shim.stderr):
            assert any(it["mandatory"] for it in case.rules)  # which needs it, where a schedd skips it
            return
        assert shim.returncode == real.returncode, shim.stderr + real.stderr
        if shim.returncode:
            assert pool.records("alice")[-1]["event"] == "refused", shim.stderr
            return
        clusters = [it.stdout.split(".")[0] for it in (shim, real)]
        ours, theirs = (ads_of(pool, cluster) for cluster in clusters)
        assert len(ours) == len(theirs)
        for one, other in zip(ours, theirs):
            other = {
                name: re.sub(rf"(?<=[ .]){clusters[1]}\b", clusters[0], it) if name in NUMBERED else it
                for name, it in other.items()
            }
            assert {name: it for name, it in differences(one, other).items() if name not in FLEETING} == {}

    cases = [case for topic in TOPICS for seed in seeds[::14] for case in generated(seed, topic)]
    check_each(cases, check)


@pytest.mark.parametrize("client", ["condor_submit_real", f"PYTHONPATH=/opt/bindings {BINDINGS}"])
def test_run_on_unties_the_jobs_of_old_and_new_clients(pool, client):
    """From 25.12, the clause that follows the ties is another one."""
    pool.policy(KEY + PLATFORMS + "rules: [{name: r, run_on: [arm, windows]}]")
    reconfigure(pool)
    for lines in ("", "request_disk = 0", "request_disk = 1GB\nrequirements = Memory > 1"):
        (ad,) = ads_of(pool, pool.submit(JOB.format(lines), program=client))
        assert (": 23." in ad["CondorVersion"]) == (pool.version < (24,) and "bindings" not in client)
        assert list(ad.runs(CondorVersion="$CondorVersion: 25.14.0 $")) == ["arm", "windows"], ad[
            "Requirements"
        ]


def test_a_large_table(pool):
    tags = "".join(f"Tag.{n} {n}\n" for n in range(65_000))
    pool.write("/srv/tags", tags + "it's/a$(b) 7\n")
    rules = """
    tables: {tags: /srv/tags}
    rules:
      - {name: known, unless: {job: {+Tag: {in: tags}}}, refuse: "{job.+Tag} is no tag"}
      - {name: cost, set: {+Cost: "{tags[job.+Tag]}"}}
    """
    put_in_force(pool, KEY + rules.replace("\n    ", "\n"))
    for tag in ("tag.64999", "it's/a$(DOLLAR)(b)"):
        costs = [
            values(pool, "Cost", f'+Tag = "{tag}"', program=it)
            for it in ("condor_submit", "condor_submit_real")
        ]
        assert costs[0] == costs[1] != [None]
    pool.write("job.sub", JOB.format('+Tag = "tag.65000"'), "alice")
    assert "tag.65000 is no tag" in pool.run(f"{BINDINGS} job.sub", "alice", check=False).stderr


# No Windows HTCondor runs here. These attributes are as its submit_utils.cpp makes them.
FROM_WINDOWS = r"""
+CondorPlatform = "$CondorPlatform: x86_64_Windows10 $"
+WindowsMajorVersion = 10
+Requirements = (TARGET.Arch == "X86_64") && (TARGET.OpSys == "WINDOWS") && (TARGET.Disk >= RequestDisk) && (TARGET.Memory >= RequestMemory) && (TARGET.HasFileTransfer)
"""
WINDOWS_POLICY = r"""
platforms: {linux: {opsys: LINUX, arch: X86_64}}
rules:
  - name: windows
    paths: {'\\files\home': /home, 'H:': /home/alice}
    run_on: [linux]
"""


def windows_home(pool):
    pool.write("win/bin/join.sh", '#!/bin/sh\ncat part.txt "$1" > joined.txt; cat joined.txt\n', "alice")
    pool.run(
        "cd win; rm -rf out; mkdir -p data out; echo sent > data/part.txt; echo shared > 'data/my notes.txt'; chmod 755 ~",
        "alice",
    )


def test_a_job_from_windows_runs_on_linux(pool):
    put_in_force(pool, KEY + WINDOWS_POLICY)
    windows_home(pool)
    job = r"""
executable = /bin/true
should_transfer_files = yes
+Cmd = "\\FILES\home\alice\win\bin\join.sh"
+Iwd = "H:\win\out"
+UserLog = "H:\win\out\job.log"
+Out = "job.out"
+TransferOut = true
+TransferInput = "H:\win\data\part.txt"
+Arguments = "'\\files\home\alice\win\data\my notes.txt'"
"""
    cluster = pool.submit(job + FROM_WINDOWS + "queue\n", program="condor_submit_real")
    assert pool.finished(f"ClusterId == {cluster}")[0]["ExitCode"] == 0
    assert pool.run("cat win/out/job.out win/out/joined.txt", "alice").stdout == "sent\nshared\n" * 2
    wait_for(lambda: "Job terminated" in pool.run("cat win/out/job.log", "alice").stdout)


@pytest.mark.parametrize("has_initialdir", [False, True])
def test_a_dag_from_windows_runs_on_linux(pool, has_initialdir):
    """DAGMan itself looks for an initialdir, so such nodes must go through the shim."""
    through_shim = "  - {name: dags, match: {universe: scheduler}, append: {environment: {_CONDOR_DAGMAN_USE_DIRECT_SUBMIT: 'false'}}}\n"
    put_in_force(
        pool, KEY + WINDOWS_POLICY + (through_shim if has_initialdir else "  - {name: tag, set: {+Tag: 1}}\n")
    )
    windows_home(pool)
    node = r"""
executable = \\files\home\alice\win\bin\join.sh
arguments = "'H:\win\data\my notes.txt'"
should_transfer_files = yes
transfer_input_files = H:\win\data\part.txt
output = H:\win\out\$(JOB).out
log = H:\win\out\nodes.log
"""
    pool.write("win/out/node.sub", node + "initialdir = H:\\win\\out\n" * has_initialdir + "queue\n", "alice")
    pool.write("win/out/w.dag", "JOB A node.sub\r\nJOB B node.sub\r\nPARENT A CHILD B\r\n", "alice")
    made = pool.run(
        "cd win/out; condor_submit_dag -no_submit w.dag >/dev/null; cat w.dag.condor.sub", "alice"
    ).stdout
    arguments = next(line for line in made.splitlines() if line.startswith("arguments"))
    windows = "\n".join(
        [
            arguments.replace("w.dag", r"H:\win\out\w.dag"),
            r'+Iwd = "H:\win\out"',
            r'+UserLog = "H:\win\out\dagman.log"',
        ]
    )
    cluster = pool.submit(
        made.replace("\nqueue", f"\n{windows}{FROM_WINDOWS}queue").replace(
            " && (TARGET.HasFileTransfer)", ""
        ),
        program="condor_submit_real",
    )
    assert pool.finished(f"ClusterId == {cluster}")[0]["ExitCode"] == 0, pool.run(
        "cat win/out/*dagman.out", "alice"
    ).stdout[-3000:]
    assert pool.run("cat win/out/A.out win/out/B.out", "alice").stdout == "sent\nshared\n" * 2
