"""The `export` key's files. tests/pool/test_in_step.py has a schedd that reads them."""

import json

import pytest

from condor_submit_shim.admin.installation import files
from condor_submit_shim.admin.schedd import configuration
from condor_submit_shim.admin.schedd.layout import Transform

from support.harness import admin

JOB = "executable = a\nqueue\n"
OURS = [configuration.USERS_FILE, configuration.TRANSFORM_FILE]


def policy(folder, tag=1):
    key = f"export: {{to: {folder}}}\n" if folder else ""
    return f"version: 2\n{key}rules: [{{name: tag, set: {{+Tag: {tag}}}}}]\n"


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def reload(site, *text):
    site.write_policy(text)
    return admin("reload", "--bindir", site.bin, "--json")


@pytest.fixture
def folder(site):
    """With an export in it, beside a file of the site's own."""
    (folder := site.root / "config.d").mkdir()
    (folder / "10-site.conf").write_text("A = 1\n")
    site.install(policy(folder))
    assert sorted(contents(folder)) == ["10-site.conf", *OURS]
    return folder


def test_an_edit_reaches_the_export_and_a_schedd_that_is_down_is_a_warning(site, folder):
    result = reload(site, policy(folder, 2))
    assert (result.status, json.loads(result.out)["changed"]) == (0, True)
    assert "warning: the schedd was not told" in result.err
    assert b"SET Tag 2" in contents(folder)[configuration.TRANSFORM_FILE]
    again = reload(site, policy(folder, 2))
    assert (json.loads(again.out)["changed"], again.err) == (False, "")


def test_taking_the_key_out_takes_the_export_and_the_mark_away(site, folder):
    assert site.submit(JOB).ad.value("SubmitShim") == "applied"
    assert reload(site, policy(None)).status == 0
    assert (list(contents(folder)), site.submit(JOB).ad.value("SubmitShim")) == (["10-site.conf"], None)


def test_uninstall_takes_the_export_away(site, folder):
    assert admin("uninstall", "--bindir", site.bin).status == 0
    assert (list(contents(folder)), list(contents(site.bin))) == (["10-site.conf"], ["condor_submit"])


def test_the_export_moves_with_the_key(site, folder):
    (other := site.root / "other.d").mkdir()
    assert reload(site, policy(other)).status == 0
    assert (list(contents(folder)), sorted(contents(other))) == (["10-site.conf"], OURS)


def test_a_file_that_is_not_ours_is_neither_replaced_nor_removed(site, folder):
    (theirs := folder / configuration.TRANSFORM_FILE).write_text("B = 2\n")
    result = reload(site, policy(folder, 2))
    assert result.status == 1 and f"{theirs} is not a file that we wrote; move it away" in result.err
    assert admin("uninstall", "--bindir", site.bin).status == 0
    assert contents(folder) == {"10-site.conf": b"A = 1\n", theirs.name: b"B = 2\n"}


def assert_both_ends_stay(site, folder, text, complaint):
    before = contents(folder)
    result = reload(site, text)
    assert result.status == 1 and complaint in result.err, result.err
    assert (contents(folder), site.submit(JOB).ad.value("Tag")) == (before, 1)


def test_a_folder_that_is_not_there_fails_the_reload(site, folder):
    assert_both_ends_stay(site, folder, policy(folder / "nowhere", 2), "nowhere is not a directory")


@pytest.mark.parametrize("name", [*OURS, ".condor_submit.compiled"])
def test_a_file_that_cannot_be_written_fails_the_reload(site, folder, monkeypatch, name):
    def write(path, content, *more, real=files.write, **options):
        if path.name == name:
            raise OSError(28, "No space left on device", str(path))
        real(path, content, *more, **options)

    monkeypatch.setattr(files, "write", write)
    edited = policy(folder, 2).replace("set:", "match: {group: '*'}, set:")  # so that both files change
    assert_both_ends_stay(site, folder, edited, "No space left on device")


@pytest.mark.parametrize("line", ["SET Tag (", "if true", "FROBNICATE Tag"])
def test_a_transform_that_htcondor_does_not_take_fails_the_reload(site, folder, monkeypatch, line):
    monkeypatch.setattr(
        configuration, "transforms_of", lambda _: [Transform("Shim_tag", "", ["false"], [line])]
    )
    assert_both_ends_stay(site, folder, policy(folder, 2), "HTCondor does not take the transform")


def test_a_transform_that_takes_an_operand_from_the_job_is_accepted(site, folder):
    site.install(f"export: {{to: {folder}}}", "rules: [{name: r, set: {+N: {expr: '{job.+N} + 1'}}}]")
    assert "SET N" in (folder / "50-condor-submit-shim.conf").read_text()
