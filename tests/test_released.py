"""What a release left on a host keeps working. Each folder in released/ holds one release's files."""

import shutil
from pathlib import Path

import pytest

from condor_submit_shim.admin.installation.launcher import Launcher

RELEASES = sorted((Path(__file__).parent / "released").iterdir())


def use_launcher(site, sample):
    """In place of the site's own, with the same paths."""
    script = sample.read_text()
    for name, path in vars(Launcher.read(site.front)).items():
        script = script.replace(f"@{name}@", str(path))
    site.front.write_text(script)


def restore(site, release, reloaded):
    shutil.copytree(release, site.root, dirs_exist_ok=True)
    site.install((release / "policy.yaml").read_text()).script("a.aarch64")
    use_launcher(site, release / "launcher")
    if not reloaded:
        for path in site.bin.glob(f"{site.state.name}*"):
            path.unlink()
        for path in release.glob("compiled*"):
            shutil.copy(path, f"{site.state}{path.suffix}")


@pytest.mark.parametrize("release", RELEASES, ids=lambda path: path.name)
@pytest.mark.parametrize("reloaded", [False, True])
def test_an_old_policy_launcher_and_compiled_copy(site, release, reloaded):
    restore(site, release, reloaded)
    ad = site.submit("executable = a\narguments = Z:\\x\nrequirements = OpSys == Linux\nqueue\n").ad
    names = ("AcctGroup", "SubmitHost", "Text", "Sum", "RequestMemory", "Args")
    assert [ad.value(name) for name in names] == [
        "fixed",
        "ap1.example.org",
        "on ap1.example.org",
        2,
        1024,
        "/z/x",
    ]
    assert ad.runs() == {"arm": "a.aarch64"}
    assert "no longer" in site.submit("executable = b\nqueue\n").err


@pytest.mark.parametrize("release", RELEASES[1:], ids=lambda path: path.name)
@pytest.mark.parametrize("reloaded", [False, True])
def test_what_came_with_format_2(site, release, reloaded):
    restore(site, release, reloaded)
    job = """
        executable = a
        request_memory = 8GB
        request_cpus = 4
        notify_user = someone
        +Class = "day"
        +Image = "old/x"
        +Tag = "tag{}"
        queue
    """
    result = site.submit(job.format(209), env={"NAMED": "1", "WIDTH": "7"})
    names = ("Runtime", "RequestMemory", "Environment", "NotifyUser", "Image", "Named")
    assert [result.ad.value(name) for name in names] == [86400, 4096, "WIDE=7", None, "new/x", True]
    assert "Dry-Run" not in result.out  # -terse
    assert "tag210 is no tag [tag]" in site.submit(job.format(210)).err
