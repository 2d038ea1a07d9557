"""install, uninstall, reload and doctor."""

import json
import os
import shutil
import subprocess
import sys

import pytest
import workspace
from harness import SHIPPED, admin, assert_tagged

JOB = "executable = a\nqueue\n"
OLD = workspace.VERSIONS[0]


def listing(directory):
    return {
        path.name: os.readlink(path) if path.is_symlink() else path.read_bytes()
        for path in directory.iterdir()
    }


def upgrade(site, version=OLD):
    """What a package manager does to the launcher."""
    site.front.unlink()
    site.front.symlink_to(workspace.htcondor(version) / "condor_submit")


def as_json(*words):
    result = admin(*words, "--json")
    return result.status, json.loads(result.out)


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
    site.policy.write_text("version: 1\nrulez: []\n")
    result = admin("install", "--policy", site.policy)
    assert result.status == 1 and f"{site.policy}:2: unknown key rulez" in result.err
    assert listing(site.bin) == before


def test_reload_puts_an_edit_in_force(site):
    site.install().write_policy("rules: [{name: r, set: {+New: 1}}]")
    assert site.submit(JOB).values("New") == [None]
    assert admin("reload").status == 0
    assert site.submit(JOB).values("New") == [1]


def test_after_an_upgrade_install_keeps_the_new_binary(site):
    upgrade(site.install())
    site.policy.write_text("half an edit")
    assert admin("install").status == 1  # and yet the launcher is back, with the policy in force
    result = site.submit(JOB)
    assert_tagged(result)
    assert OLD in result.ad["CondorVersion"]


def test_after_an_upgrade_uninstall_keeps_the_new_binary(site):
    upgrade(site.install())
    assert admin("uninstall").status == 0
    assert listing(site.bin) == {"condor_submit": str(workspace.htcondor(OLD) / "condor_submit")}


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
def test_killed_at_any_step_it_leaves_a_working_condor_submit(site, command):
    site.write_policy("rules: [{name: r, set: {+X: 1}}]")
    install = ["install", "--bindir", site.bin, "--policy", site.policy]
    words = ["uninstall", "--bindir", site.bin] if command == "uninstall" else install
    for step in range(100):
        if command == "upgraded":  # from another version, so that the host's facts change too
            upgrade(site)
        if command != "install":
            assert admin(*install).status == 0
        if command == "upgraded":
            upgrade(site, workspace.VERSIONS[-1])
        done = subprocess.run(
            [sys.executable, "-c", KILLED, str(step), site.bin, *words], capture_output=True
        )
        assert site.submit(JOB).status == 0
        assert admin(*words).status == admin("uninstall").status == 0
        assert listing(site.bin) == {"condor_submit": str(site.real)}
        if done.returncode != 9:
            break
    assert (done.returncode, step > 5) == (0, True)


def replace_real(site, content=None):
    (real := site.bin / "condor_submit_real").unlink()
    if content:
        shutil.copy(content, real) if content == site.real else real.symlink_to(content)


def shadow_it(site):
    site.script("first/condor_submit")
    os.environ["PATH"] = f"{site.work / 'first'}:{os.environ['PATH']}"


AILMENTS = {
    "has been overwritten": (upgrade, "install"),
    "is shadowed by": (shadow_it, "in PATH"),
    "is missing": (replace_real, "reinstall HTCondor"),
    "is stale or broken": (
        lambda site: replace_real(site, site.real),
        "reinstall HTCondor",
    ),  # cut off from its library
    "version has changed": (
        lambda site: replace_real(site, workspace.htcondor(OLD) / "condor_submit"),
        "reload",
    ),
    "DEFAULT_UNIVERSE has changed": (
        lambda site: os.environ.update(CONDOR_CONFIG=str(site.write("config", "DEFAULT_UNIVERSE = local"))),
        "reload",
    ),
    "it is invalid": (lambda site: site.policy.write_text("rules: ["), "mend it"),
    "not yet in force": (lambda site: site.write_policy("mode: observe"), "reload"),
    "missing or damaged": (lambda site: site.state.write_text("x"), "reload"),
    "others can write": (lambda site: site.policy.chmod(0o666), "chmod go-w"),
    "users cannot read": (lambda site: site.state.chmod(0o600), "chmod a+rX"),
    "takes no records": (lambda site: site.install("audit: /dev/full"), "set `audit`"),
    "no file can be created": (lambda site: site.install(f"audit: {site.root}/no/{{user}}"), "install -d"),
}


@pytest.mark.parametrize("cause", AILMENTS)
def test_doctor(site, cause):
    site.install()
    healthy = admin("doctor")
    assert healthy.status == 0, healthy.out
    harm, remedy = AILMENTS[cause]
    harm(site)
    result = admin("doctor", "--bindir", site.bin)
    assert result.status == 1 and remedy in result.out.partition(cause)[2].partition("remedy:")[2], result.out
    status, answer = as_json("doctor", "--bindir", site.bin)
    found = [it for it in answer["checks"] if cause in it["message"] and remedy in it["remedy"]]
    assert (status, answer["ok"], found[0]["ok"]) == (1, False, False)


def test_errors_name_the_way_out(site, monkeypatch):
    assert "--bindir takes the directory" in admin("install", "--bindir", site.work).err
    assert "run `condor-submit-shim install" in admin("reload").err
    monkeypatch.setenv("PATH", str(site.work))
    assert "there is no condor_submit on PATH" in admin("install").err


def test_doctors_json(site, monkeypatch):
    site.install()
    status, answer = as_json("doctor")
    assert (status, answer["ok"]) == (0, True)
    assert answer["checks"][0] == {"name": "launcher", "ok": True, "message": "ok", "remedy": None}
    assert [f"ok    {it['name']}" for it in answer["checks"]] == admin("doctor").out.splitlines()
    monkeypatch.setenv("PATH", str(site.work))
    status, answer = as_json("doctor")
    assert (status, answer["ok"], answer["checks"][0]["remedy"]) == (
        1,
        False,
        "name its directory with --bindir",
    )


LARGE = "version: 2\ntables: {names: work/names.txt}\nrules: [{name: r, unless: {job: {+X: {in: names}}}, warn: m}]"


def with_a_large_table(site):
    site.write("names.txt", "".join(f"name{number}\n" for number in range(5000)))
    site.write_policy(LARGE)
    return ["install", "--policy", site.policy]


def test_with_nothing_to_do_nothing_is_written(each_site):
    def stamps():
        return {path: (path.lstat().st_ino, path.lstat().st_mtime_ns) for path in each_site.bin.iterdir()}

    install = with_a_large_table(each_site)
    status, first = as_json(*install)
    before = stamps()
    assert (status, first["changed"], first["failure"], len(before)) == (0, True, None, 5)
    assert as_json(*install) == as_json("reload") == (0, first | {"changed": False})
    assert stamps() == before
    each_site.submit(JOB)
    assert each_site.records[-1]["policy"] == first["policy"]


def test_an_export_counts_as_a_change(site):
    (folder := site.root / "config.d").mkdir()
    site.install(f"version: 2\nexport: {{to: {folder}}}\nrules: [{{name: r, set: {{+X: 1}}}}]")
    assert as_json("reload")[1]["changed"] is False
    min(folder.iterdir()).unlink()
    assert [as_json("reload")[1]["changed"] for _ in "12"] == [True, False]


def table_file(site):
    return next(site.bin.glob("*.table-*"))


DRIFTS = {
    "an edit": lambda site: site.write_policy(LARGE + "\nmode: observe"),
    "an edited table": lambda site: site.write("names.txt", "one\n"),
    "a setting": lambda site: site.configure("DEFAULT_UNIVERSE = local"),
    "a damaged copy": lambda site: site.state.write_text("x"),
    "a closed copy": lambda site: site.state.chmod(0o600),
    "a damaged table": lambda site: table_file(site).write_text("x"),
    "a closed table": lambda site: table_file(site).chmod(0o600),
    "a lost sink": lambda site: site.state.with_name(site.state.name + ".audit").unlink(),
}
LAUNCHER_DRIFTS = {
    "an upgrade": lambda site: upgrade(site, workspace.VERSIONS[-1]),
    "a closed launcher": lambda site: site.front.chmod(0o700),
}


@pytest.mark.parametrize("drift", DRIFTS | LAUNCHER_DRIFTS)
def test_whatever_has_drifted_is_changed_once(site, drift):
    assert admin(*with_a_large_table(site)).status == 0
    (DRIFTS | LAUNCHER_DRIFTS)[drift](site)
    command = "reload" if drift in DRIFTS else "install"
    assert [as_json(command)[1]["changed"] for _ in "12"] == [True, False]
    assert admin("doctor").status == 0


@pytest.mark.parametrize("command", ["install", "reload", "check"])
def test_a_failure_is_json_too(site, command):
    site.install().policy.write_text("version: 2\nrulez: []\n")
    status, answer = as_json(command)
    ((file, line, message),) = (it.values() for it in answer["errors"])
    assert (status, file, line, answer["warnings"]) == (1, str(site.policy), 2, [])
    assert "unknown key rulez" in message and answer["ok" if command == "check" else "changed"] is False
    assert_tagged(site.submit(JOB))


def test_checks_json_has_warnings(site):
    site.write("p.yaml", "version: 2\nrules:\n  - {name: r, set: {max_retires: 1}}\n")
    status, answer = as_json("check", "p.yaml")
    assert (status, answer["ok"], answer["errors"]) == (0, True, [])
    message = "max_retires is no submit command; did you mean max_retries?"
    assert answer["warnings"] == [{"file": "p.yaml", "line": 3, "message": message}]
    status, strict = as_json("check", "p.yaml", "--strict")
    assert (status, strict["ok"], strict["warnings"]) == (1, False, answer["warnings"])
    assert "--against takes a folder" in as_json("check", "p.yaml", "--against", "nowhere")[1]["failure"]
