"""Only the admin puts an edit in force, and can take it back."""

import json
import shutil

import pytest

from condor_submit_shim.admin import choosing
from condor_submit_shim.admin.compiler.loading import Loaded
from condor_submit_shim.policy.findings import Problem

from support.harness import admin, admin_json
from support.released import RELEASED, restore

JOB = "executable = a\nqueue\n"
POLICY = """
include: work/conf.d/*
tables: {t: work/t.txt}
rules: [{name: r, mode: enforce, mandatory: true, set: {+Main: %d, +Table: "{t[job.executable]}"}}]
"""


def write(site, edition, entries=300):
    site.write_policy(POLICY % edition)
    site.write("t.txt", f"a {edition}\n" + "".join(f"key{n} caf\xe9\n" for n in range(entries - 1)))
    site.write(f"conf.d/{edition}.yaml", f"rules: [{{name: r{edition}, set: {{+Included: {edition}}}}}]")


def in_force(site):
    """The edition of each file."""
    ad = site.submit(JOB).ad
    return [ad.value(name) for name in ("Main", "Table", "Included")]


def kept_file(site):
    return site.state.with_name(site.state.name + ".source")


@pytest.fixture
def edited(site):
    """Edition 2 is in force, after edition 1, and the files hold a draft."""
    write(site, 1)
    assert admin("install", "--policy", site.policy).status == 0
    write(site, 2)
    assert admin("reload").status == admin("reload").status == 0
    write(site, 3)
    return site


def test_a_refresh_learns_the_host_anew_and_leaves_the_draft_alone(edited):
    assert admin("reload", "--refresh") == admin("reload", "--refresh", "--bindir", edited.bin)
    assert admin("reload", "--refresh").out == ""
    edited.configure("DEFAULT_UNIVERSE = local")
    assert "reload --refresh" in admin("doctor").out
    assert admin_json("reload", "--refresh")[1]["changed"] and in_force(edited) == [2, 2, 2]
    report = admin("doctor").out
    assert report.count("FAIL") == 1 and "differs from the policy in force" in report


def test_previous_goes_back_and_forth_without_any_file(edited):
    edited.policy.write_text("rules: [")
    shutil.rmtree(edited.work / "conf.d")
    (edited.work / "t.txt").unlink()
    for edition in (1, 2, 1):
        status, answer = admin_json("reload", "--previous")
        assert (status, admin("reload", "--refresh").status, in_force(edited)) == (0, 0, [edition] * 3)
        assert edited.records[-1]["policy"] == answer["policy"]
    assert edited.policy.read_text() == "rules: ["


def test_the_first_policy_has_none_before_it(site):
    site.install()
    result = admin("reload", "--previous")
    assert result.status == 1 and "no earlier policy is kept" in result.err


def test_the_emergency_stop_holds_until_a_plain_reload(edited):
    for words in (["reload", "--observe"], ["reload", "--refresh"], ["install", "--refresh"]):
        assert (admin(*words).status, in_force(edited)) == (0, [None] * 3)
    assert all(change["observed"] for change in edited.records[-1]["changes"])
    assert "`reload --observe` has stopped it" in admin("doctor").out
    assert "only observes" in admin("reload", "--previous").out and in_force(edited) == [None] * 3
    assert admin("reload").status == 0 and in_force(edited) == [3, 3, 3]
    assert admin("reload", "--previous").status == 0 and in_force(edited) == [1, 1, 1]


def test_all_three_reach_the_schedd_and_the_stop_cannot_fail(site):
    def exported():
        return "".join(path.read_text() for path in folder.iterdir())

    (folder := site.root / "config.d").mkdir()
    users = site.write("users", "root\n")
    for word in ("first", "second"):
        site.install(f"export: {{to: {folder}, users: {users}}}\nrules: [{{name: r, refuse: {word}-word}}]")
    site.policy.write_text("rules: [")
    assert admin("reload", "--previous").status == 0 and "first-word" in exported()
    min(folder.iterdir()).unlink()
    assert admin_json("reload", "--refresh")[1]["changed"] and "first-word" in exported()
    assert admin("reload", "--observe").status == 0 and "first-word" not in exported()
    users.unlink()
    assert "the export is removed" in admin("reload", "--observe").err and exported() == ""


@pytest.mark.parametrize("lost", ["compiled", "compiled.table-*", "compiled.source"])
def test_a_refresh_mends_one_stored_file_from_the_others(edited, lost):
    for path in edited.bin.glob(f".condor_submit.{lost}"):
        path.write_bytes(path.read_bytes().replace(b"key7", b"kex7").replace(b"Main", b"Mein"))
    assert "missing or damaged" in admin("doctor").out
    assert admin("reload", "--refresh").status == 0 and in_force(edited) == [2, 2, 2]
    assert "missing or damaged" not in admin("doctor").out


def test_the_launcher_comes_back_without_the_draft(edited):
    edited.upgrade()
    assert "install --refresh" in admin("doctor").out
    assert admin("install", "--refresh").status == 0 and in_force(edited) == [2, 2, 2]


def test_a_policy_stays_in_force_when_a_later_release_rejects_its_source(edited, monkeypatch):
    monkeypatch.setattr(choosing, "load_policy", lambda *_: Loaded(mistakes=[Problem("t.txt", 7, "unclear")]))
    assert admin("reload", "--refresh").status == 0 and in_force(edited) == [2, 2, 2]
    assert "t.txt:7: unclear" in admin("reload", "--previous").err and in_force(edited) == [2, 2, 2]


@pytest.mark.parametrize("release", sorted(RELEASED.iterdir()), ids=lambda path: path.name)
@pytest.mark.parametrize("first", [["--refresh"], ["--observe"], []], ids=str)
def test_a_policy_that_an_earlier_release_put_in_force(site, release, first):
    # One build: the size of several is rounded as by the HTCondor of the last reload, and a sample's is older.
    job = 'executable = a\nrequirements = Arch == "aarch64"\n+Class = "day"\n+Tag = "tag209"\nqueue\n'
    restore(site, release, reloaded=False)
    before = site.submit(job).ad
    site.write_policy("rules: [{name: r, set: {+Draft: 1}}]")
    assert admin("reload", *first).status == 0
    assert (site.submit(job).ad == before) == (first == ["--refresh"])
    for _ in range(2):
        assert admin("reload").status == 0 and site.submit(job).ad.value("Draft") == 1
    for path in site.bin.glob("*.table-*"):
        path.unlink()
    assert admin("reload", "--previous").status == 0 and site.submit(job).ad == before


def test_the_kept_source_is_as_the_manual_says(edited):
    stored = json.loads(kept_file(edited).read_text())
    assert (stored["format"], stored["observe"], kept_file(edited).stat().st_mode & 0o777) == (
        1,
        False,
        0o600,
    )
    previous = stored["previous"]
    assert previous.keys() == {"policy", "digest", "files", "includes", "compiled"}
    assert previous["files"][previous["policy"]].startswith(POLICY % 1)
    assert previous["includes"] == {"work/conf.d/*": [str(edited.work / "conf.d/1.yaml")]}


@pytest.mark.parametrize(("entries", "warnings"), [(150, 0), (149, 1)])
def test_a_table_that_has_lost_more_than_half_gets_a_warning(edited, entries, warnings):
    write(edited, 3, entries)
    status, answer = admin_json("reload")
    found = [it for it in answer["warnings"] if f"it had 300, and has {entries}" in it["message"]]
    assert (status, len(found), in_force(edited)) == (0, warnings, [3, 3, 3])


@pytest.mark.parametrize(("name", "mode"), [("t.txt", 0o600), ("conf.d/3.yaml", 0o640), ("conf.d", 0o700)])
def test_a_private_file_is_not_copied_for_all_to_read(edited, name, mode):
    (edited.work / name).chmod(mode)
    result = admin("reload")
    assert (
        result.status == 1 and f"{edited.work / name}`" in result.err and "every user can read" in result.err
    )
    assert in_force(edited) == [2, 2, 2] and "every user can read" in admin("doctor").out
