"""Machines of several platforms, and the build that really runs on each."""

import pytest

from support.harness import SHIPPED
from support.pool.driver import POLICY, wait_for
from support.pool.exports import CONFIG

# All are this machine. Each further startd only says that it is another.
MACHINES = {
    "arm": 'Arch = "aarch64"',
    "level3": 'Microarch = "x86_64-v3"',
}
LEVELS = """
platforms:
  v4: {opsys: LINUX, arch: X86_64, require: Microarch == "x86_64-v4"}
  v3: {opsys: LINUX, arch: X86_64, require: Microarch == "x86_64-v3"}
rules:
  - {name: levels, builds: {v4: "{executable}.v4", v3: "{executable}.v3"}}
"""
JOB = "should_transfer_files = yes\noutput = ran.$(Process)\n{}\n"


def startd(name, attribute):
    key, own = attribute.partition(" ")[0], name.upper()
    return f"""
        {own} = $(STARTD)
        {own}_ARGS = -local-name {name}
        {own}.STARTD_NAME = {name}
        {own}.STARTD_LOG = $(LOG)/StartLog.{name}
        {own}.STARTD_ADDRESS_FILE = $(LOG)/.startd_address.{name}
        {own}.EXECUTE = /var/lib/condor/execute-{name}
        {own}.STARTD_ATTRS = {key} Kind
        {own}.{attribute}
        {own}.Kind = "{name}"
        DAEMON_LIST = $(DAEMON_LIST) {own}
        DC_DAEMON_LIST = $(DC_DAEMON_LIST) {own}
    """


def kinds(pool):
    return set(pool.run("condor_status -af Kind").stdout.split())


@pytest.fixture(scope="module")
def pool(pool):
    pool.write(f"{CONFIG}/60-platforms.conf", "".join(startd(*item) for item in MACHINES.items()))
    pool.run(
        f"install -d -o condor -g condor /var/lib/condor/execute-{{{','.join(MACHINES)}}}; condor_reconfig"
    )
    wait_for(lambda: kinds(pool) == {*MACHINES, "undefined"})
    yield pool
    pool.run(f"rm {CONFIG}/60-platforms.conf; condor_reconfig")
    wait_for(lambda: kinds(pool) == {"undefined"})


def ship(pool):
    pool.write(POLICY, SHIPPED)
    pool.run("condor-submit-shim reload")


def builds(pool, *names):
    pool.run("rm -f povray* ran.*", "alice")
    for name in names:
        pool.write(name, f"#!/bin/sh\necho {name}\n", "alice")


def run(pool, lines, count=1, words=""):
    """Each job's machine, and what its build printed."""
    cluster = pool.submit(JOB.format(lines), words=words)
    if words == "-spool":
        wait_for(lambda: [it["JobStatus"] for it in pool.jobs(f"ClusterId == {cluster}")] == [4] * count)
        pool.run(f"condor_transfer_data {cluster}; condor_rm {cluster} || true", "alice")
    ads = pool.finished(f"ClusterId == {cluster}", count)
    machines = [next((it for it in MACHINES if f"{it}@" in ad["LastRemoteHost"]), "x86") for ad in ads]
    return list(zip(machines, pool.run("cat ran.*", "alice").stdout.split()))


ON_EACH = 'requirements = Kind =?= $(kind)\nqueue kind in "arm" undefined'


@pytest.mark.parametrize(
    "executable", ["povray", "povray.$$(OpSys).$$(Arch)", "povray.$$(OpSys:x).$$([Arch])"]
)
def test_each_machine_runs_its_own_build(pool, executable):
    ship(pool)
    builds(pool, "povray.LINUX.X86_64", "povray.LINUX.aarch64")
    assert run(pool, f"executable = {executable}\n{ON_EACH}", 2) == [
        ("arm", "povray.LINUX.aarch64"),
        ("x86", "povray.LINUX.X86_64"),
    ]


def test_the_named_file_stays_the_build_for_its_own_platform(pool):
    ship(pool)
    builds(pool, "povray", "povray.WINDOWS.X86_64")
    assert run(pool, "executable = povray\nrequirements = isUndefined(Kind)\nqueue") == [("x86", "povray")]


def test_a_program_that_is_not_sent_is_not_renamed(pool):
    ship(pool)
    builds(pool, "povray", "povray.LINUX.X86_64")
    lines = "executable = /home/alice/povray\ntransfer_executable = false\nrequirements = isUndefined(Kind)\nqueue"
    assert run(pool, lines) == [("x86", "povray")]


def test_a_copy_in_the_spool_is_never_run_on_another_platform(pool):
    ship(pool)
    builds(pool, "povray.LINUX.X86_64", "povray.LINUX.aarch64")
    rows = 'requirements = Arch == "$(arch)" && Kind =!= "level3"\nqueue arch in X86_64 aarch64'
    assert run(pool, f"executable = povray\ncopy_to_spool = true\n{rows}", 2) == [
        ("x86", "povray.LINUX.X86_64"),
        ("arm", "povray.LINUX.aarch64"),
    ]


def test_a_spooled_job_gets_the_build_that_its_requirements_allow(pool):
    pool.policy(LEVELS)
    builds(pool, "povray.v4", "povray.v3")
    lines = 'executable = povray\nrequirements = Microarch == "x86_64-v3" && Kind =?= "level3"\nqueue'
    assert run(pool, lines, words="-spool") == [("level3", "povray.v3")]
