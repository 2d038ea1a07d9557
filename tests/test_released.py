"""What a release left on a host keeps working. Each folder in released/ holds one release's files."""

import shutil
from pathlib import Path

import pytest

from condor_submit_shim.admin.installation.launcher import Launcher

RELEASES = sorted((Path(__file__).parent / "released").iterdir())


@pytest.mark.parametrize("release", RELEASES, ids=lambda path: path.name)
@pytest.mark.parametrize("reloaded", [False, True])
def test_an_old_policy_launcher_and_compiled_copy(site, release, reloaded):
    site.install((release / "policy.yaml").read_text()).script("a.aarch64")
    script = (release / "launcher").read_text()
    for name, path in vars(Launcher.read(site.front)).items():
        script = script.replace(f"@{name}@", str(path))
    site.front.write_text(script)
    if not reloaded:
        shutil.copy(release / "compiled", site.state)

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
