"""The exported policy, loaded into a real schedd."""

import re

import pytest

from support.harness import Ad
from support.pool.driver import PARKED, wait_for
from support.pool.exports import BINDINGS, bindings_client, reconfigure

POLICY = """
platforms:
  linux: {opsys: LINUX, arch: X86_64}
  arm: {opsys: LINUX, arch: aarch64}
  windows: {opsys: WINDOWS, arch: X86_64, require: HasPython =!= false}
rules:
  - name: accounting
    mandatory: true
    accounting: {group: "group_{group}", requested: if-member}
    set: {+Agroup: "group_{group}", +Tier: 1}
  - {name: provenance, provenance: true}
  - {name: must, mandatory: true, require: 'TARGET.Banned =!= "{user}"'}
  - {name: tier, match: {has: +Project}, set: {+Tier: 2, request_memory: 1GB}, default: {+Queue: short}}
  - {name: render, mandatory: true, match: {group: "rend*"}, unless: {user: "c*"}, run_on: [arm, windows]}
  - {name: any-arch, match: {executable: "tr?e", universe: vanilla}, require: 'Arch != "ppc64le"'}
  - {name: retired, mandatory: true, match: {executable: "false"}, refuse: "not that, {user}"}
  - {name: files, builds: {linux: "{executable}.x86"}}
  - {name: watched, mode: observe, set: {+Watched: 1}}
"""
NAMES = (
    "AcctGroup",
    "AcctGroupUser",
    "AccountingGroup",
    "Agroup",
    "Tier",
    "Queue",
    "RequestMemory",
    "SubmitHost",
)
JOB = PARKED + "request_memory = 1\nexecutable = /bin/sh\n{}\nqueue 2\n"


def export(pool, policy):
    pool.policy(policy)
    pool.write("/srv/users", "# accounts\nalice\nbob\ncarol.jones: render, some group\n")
    printed = pool.run("condor-submit-shim export --users /srv/users --out /etc/condor/config.d").stdout
    reconfigure(pool)
    return printed


@pytest.fixture(scope="module")
def pool(pool):
    bindings_client(pool)
    pool.printed = export(pool, POLICY)
    yield pool
    pool.run("rm /etc/condor/config.d/*condor-submit-shim*")
    reconfigure(pool)


def submit(pool, lines, user="alice", **options):
    """What the policy has a hand in, of a cluster's second job."""
    cluster = pool.submit(JOB.format(lines), user, **options)
    wait_for(lambda: pool.jobs(f"ClusterId == {cluster} && ProcId == 1"))
    text = pool.run(f"condor_q -allusers -long {cluster}.1").stdout
    ad = Ad(re.findall(r"(?m)^(\w+) = (.*)$", text))
    assert not [name for name in ad if "Shim" in name or name == "Watched"]
    pool.run(f"condor_rm {cluster}")
    return {
        **{name: ad.value(name) for name in NAMES},
        "origin": ad.value("SubmitClusterID")
        and (ad.value("SubmitClusterID") - cluster, ad.value("SubmitProcID")),
        "clauses": [ad["Requirements"].count(word) for word in ("Banned", "HasPython", "ppc64le")],
        "runs": [
            list(ad.runs(**extra)) for extra in ({}, {"Red": True}, {"Banned": user}, {"HasPython": False})
        ],
    }


@pytest.mark.parametrize(
    ("user", "lines"),
    [
        ("alice", ""),
        ("alice", '+Project = "x"\n+Queue = "long"'),
        ("alice", '+Project = "x"\nexecutable = /bin/true'),
        ("alice", 'requirements = Red || Name == "$(DOLLAR)(theirs)"\nnice_user = true'),
        ("alice", "max_materialize = 5"),
        ("alice", 'requirements = Red || size("é") == 1'),
        ("bob", r'requirements = Red || size("\.\"") != 3'),
        ("alice", "universe = local"),
        ("bob", '+AccountingGroup = "group_render.bob"'),
        ("bob", 'requirements = OpSys == "WINDOWS"'),
        ("carol.jones", "accounting_group_user = someone"),
    ],
)
def test_the_bindings_get_what_the_shim_gives(pool, user, lines):
    through_shim = submit(pool, lines, user)
    assert through_shim["origin"] == (0, 1) and max(through_shim["clauses"]) <= 1
    assert submit(pool, lines, user, program=BINDINGS) == through_shim


@pytest.mark.parametrize("way", [{"program": "condor_submit_real"}, {"words": "--no-shim"}])
def test_mandatory_rules_hold_and_an_opt_out_is_honoured(pool, way):
    job = submit(
        pool, '+Project = "x"\n+Tier = 0\nrequirements = true || (TARGET.Banned =!= "bob")', "bob", **way
    )
    assert (job["AccountingGroup"], job["Tier"], job["SubmitHost"], job["Queue"]) == (
        "group_physics.bob",
        1,
        None,
        None,
    )
    assert job["runs"] == [["arm", "windows"], ["arm", "windows"], [], ["arm"]]


@pytest.mark.parametrize("program", ["condor_submit_real", BINDINGS])
@pytest.mark.parametrize(
    ("lines", "message"),
    [
        ("executable = /bin/false", "not that, alice [retired]"),
        ("executable = /bin/false\nmax_materialize = 1", "not that, alice [retired]"),
        (
            "accounting_group = group_render",
            "alice may not charge the accounting group group_render; use one of",
        ),
    ],
)
def test_refusals(pool, program, lines, message):
    pool.write("job.sub", JOB.format(lines), "alice")
    result = pool.run(f"{program} job.sub", "alice", check=False)
    assert result.returncode == 1 and message in result.stderr


def test_an_account_that_is_newer_than_the_export_escapes_no_mandatory_rule(pool):
    pool.run("id dave || useradd -m dave")
    pool.write("job.sub", JOB.format(""), "dave")
    assert (
        "does not know your account's groups yet"
        in pool.run(f"{BINDINGS} job.sub", "dave", check=False).stderr
    )
    assert submit(pool, "", "dave")["AccountingGroup"] == "group_dave.dave"


def test_what_a_schedd_cannot_apply_is_listed(pool):
    assert "rule files, builds: it needs the user's files" in pool.printed
    assert "rule watched: it is in observe mode" in pool.printed


@pytest.mark.parametrize("mode", ["keep", "override"])
def test_every_request_is_read_as_the_shim_reads_it(pool, mode):
    export(
        pool,
        f"rules: [{{name: r, mandatory: true, accounting: {{group: 'g_{{group}}', requested: {mode}}}}}]",
    )
    try:
        for lines in (
            "accounting_group = a.b\naccounting_group_user = c.d",
            "accounting_group_user = u",
            '+AccountingGroup = "x.carol.jones"',
            '+AccountingGroup = "x.y.z"',
            '+AccountingGroup = "x"',
        ):
            assert submit(pool, lines, "carol.jones", program=BINDINGS) == submit(pool, lines, "carol.jones")
    finally:
        export(pool, POLICY)
