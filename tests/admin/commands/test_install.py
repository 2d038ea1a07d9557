"""`install` and `uninstall`."""

import os
import subprocess
import sys

import pytest

import workspace
from support.harness import OTHER_VERSION, SHIPPED, admin, assert_tagged

JOB = "executable = a\nqueue\n"


def listing(directory):
    return {
        path.name: os.readlink(path) if path.is_symlink() else path.read_bytes()
        for path in directory.iterdir()
    }


def test_install_and_uninstall_are_repeatable(site):
    before = listing(site.bin)
    installed = listing(site.install().bin)
    assert listing(site.install().bin).keys() == installed.keys()
    assert installed["condor_submit_real"] == str(site.real)
    assert_tagged(site.submit(JOB))
    assert admin("uninstall").status == admin("uninstall").status == 0
    assert listing(site.bin) == before and site.policy.exists()


def test_an_absent_policy_is_created_for_all_to_read(site):
    policy = site.root / "etc" / "p.yaml"
    umask = os.umask(0o077)
    try:
        assert admin("install", "--policy", policy).status == 0
    finally:
        os.umask(umask)
    assert policy.read_text() == SHIPPED
    modes = [path.stat().st_mode & 0o777 for path in (policy.parent, policy, site.state, site.front)]
    assert modes == [0o755, 0o644, 0o644, 0o755]


def test_an_invalid_policy_installs_nothing(site):
    before = listing(site.bin)
    site.policy.write_text("version: 2\nrulez: []\n")
    result = admin("install", "--policy", site.policy)
    assert result.status == 1 and f"{site.policy}:2: unknown key rulez" in result.err
    assert listing(site.bin) == before


def test_after_an_upgrade_install_keeps_the_new_binary(site):
    site.install().upgrade()
    site.policy.write_text("half an edit")
    assert admin("install").status == 1  # and yet the launcher is back, with the policy in force
    result = site.submit(JOB)
    assert_tagged(result)
    assert OTHER_VERSION in result.ad["CondorVersion"]


def test_after_an_upgrade_uninstall_keeps_the_new_binary(site):
    site.install().upgrade()
    assert admin("uninstall").status == 0
    assert listing(site.bin) == {"condor_submit": str(workspace.htcondor(OTHER_VERSION) / "condor_submit")}


def test_a_hand_written_wrapper_is_set_aside_and_given_back(site):
    site.front.rename(site.bin / "condor_submit_real")
    site.front.write_text('#!/bin/sh\nexec condor_submit_real "$@"\n')
    site.front.chmod(0o755)
    before = listing(site.bin)
    assert_tagged(site.install().submit(JOB))
    assert admin("uninstall").status == 0 and listing(site.bin) == before


@pytest.mark.parametrize("wreck", ["empty", "link", "gone"])
def test_a_wrecked_launcher_never_replaces_the_real_binary(site, wreck):
    site.install().front.unlink()
    if wreck == "empty":
        site.front.touch()
    elif wreck == "link":
        site.front.symlink_to("condor_submit_real")
    assert_tagged(site.install().submit(JOB))
    assert admin("uninstall").status == 0
    assert listing(site.bin) == {"condor_submit": str(site.real)}


def test_shadow(site, monkeypatch):
    before, shadow = listing(site.bin), site.root / "local" / "bin"
    site.write_policy(SHIPPED)
    assert admin("install", "--shadow", shadow, "--policy", site.policy).status == 0
    assert "shadowed by" in admin("doctor", "--bindir", shadow).out
    monkeypatch.setenv("PATH", f"{shadow}:{site.env['PATH']}")
    assert (
        admin("install", "--shadow", shadow).status == admin("reload").status == admin("doctor").status == 0
    )
    site.front = shadow / "condor_submit"
    assert_tagged(site.submit(JOB))
    assert admin("install", "--shadow", site.bin).status == 1
    assert admin("uninstall").status == 0
    assert (listing(shadow), listing(site.bin)) == ({}, before)


KILLED = """
import os, sys
from condor_submit_shim.admin import cli
left = int(sys.argv[1])
def hook(event, arguments):
    global left
    if event in ("os.rename", "os.link", "os.remove", "os.chmod", "open") and sys.argv[2] in str(arguments[:2]):
        if event != "open" or arguments[1] == "x":
            if not left:
                os._exit(9)
            left -= 1
sys.addaudithook(hook)
sys.exit(cli.main(sys.argv[3:]))
"""


@pytest.mark.parametrize("command", ["install", "upgraded", "uninstall"])
@pytest.mark.slow
def test_killed_at_any_step_it_leaves_a_working_condor_submit(site, command):
    site.write_policy("rules: [{name: r, set: {+X: 1}}]")
    install = ["install", "--bindir", site.bin, "--policy", site.policy]
    words = ["uninstall", "--bindir", site.bin] if command == "uninstall" else install
    for step in range(100):
        if command == "upgraded":  # from another version, so that the host's facts change too
            site.upgrade()
        if command != "install":
            assert admin(*install).status == 0
        if command == "upgraded":
            site.upgrade(site.real)
        done = subprocess.run(
            [sys.executable, "-c", KILLED, str(step), site.bin, *words], capture_output=True
        )
        assert site.submit(JOB).status == 0
        assert admin(*words).status == admin("uninstall").status == 0
        assert listing(site.bin) == {"condor_submit": str(site.real)}
        if done.returncode != 9:
            break
    assert (done.returncode, step > 5) == (0, True)


def test_errors_name_the_way_out(site, monkeypatch):
    assert "--bindir takes the directory" in admin("install", "--bindir", site.work).err
    assert "run `condor-submit-shim install" in admin("reload").err
    monkeypatch.setenv("PATH", str(site.work))
    assert "there is no condor_submit on PATH" in admin("install").err
