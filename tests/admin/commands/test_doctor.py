import os
import shutil
from pathlib import Path

import pytest

import workspace
from support.harness import OTHER_VERSION, Site, admin, admin_json


def test_doctor_says_when_htcondor_is_newer_than_any_tested(site):
    assert "newer than" not in admin("doctor", "--bindir", site.install().bin).out
    assert (
        "HTCondor 26.0.1 is newer than any tested version (25.14)"
        in admin("doctor", "--bindir", site.pretend_version(26, 0, 1).bin).out
    )


def replace_real(site, content=None):
    (real := site.bin / "condor_submit_real").unlink()
    if content:
        shutil.copy(content, real) if content == site.real else real.symlink_to(content)


def shadow_it(site):
    site.script("first/condor_submit")
    os.environ["PATH"] = f"{site.work / 'first'}:{os.environ['PATH']}"


def take_an_audit_file(site, make):
    site.install(f"audit: {site.root}/{{user}}.jsonl")
    make(site.root / "nobody.jsonl")


def close_a_table(site):
    site.install(f"tables: {{t: {list(range(300))}}}")
    next(site.bin.glob("*.table-*")).chmod(0o600)


AILMENTS = {
    "not a file of nobody's own": (lambda site: take_an_audit_file(site, Path.touch), "chown nobody"),
    "the records of nobody are lost": (lambda site: take_an_audit_file(site, Path.mkdir), "remove"),
    ".table-": (close_a_table, "chmod a+rX"),
    "has been overwritten": (Site.upgrade, "install"),
    "is shadowed by": (shadow_it, "in PATH"),
    "is missing": (replace_real, "reinstall HTCondor"),
    "is stale or broken": (
        lambda site: replace_real(site, site.real),
        "reinstall HTCondor",
    ),  # cut off from its library
    "version has changed": (
        lambda site: replace_real(site, workspace.htcondor(OTHER_VERSION) / "condor_submit"),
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
    status, answer = admin_json("doctor", "--bindir", site.bin)
    found = [it for it in answer["checks"] if cause in it["message"] and remedy in it["remedy"]]
    assert (status, answer["ok"], found[0]["ok"]) == (1, False, False)


def test_doctors_json(site, monkeypatch):
    site.install()
    status, answer = admin_json("doctor")
    assert (status, answer["ok"]) == (0, True)
    assert answer["checks"][0] == {"name": "launcher", "ok": True, "message": "ok", "remedy": None}
    checks = "".join(f"ok    {it['name']}\n" for it in answer["checks"])
    assert admin("doctor").out.startswith(checks + "There is no `export` key.")
    monkeypatch.setenv("PATH", str(site.work))
    status, answer = admin_json("doctor")
    assert (status, answer["ok"], answer["checks"][0]["remedy"]) == (
        1,
        False,
        "name its directory with --bindir",
    )
