"""What earlier releases left on a host. Each folder in released/ holds one release's files."""

import shutil
import subprocess

from condor_submit_shim.admin.installation.launcher import Launcher

import workspace

RELEASED = workspace.ROOT / "tests" / "released"
LAUNCHER = RELEASED / "2.0.0" / "launcher.direct"


def use_launcher(site, sample=LAUNCHER):
    """In place of the site's own, with the same paths."""
    script = sample.read_text()
    for name, path in vars(Launcher.read(site.front)).items():
        script = script.replace(f"@{name}@", str(path))
    site.front.write_text(script)


def restore(site, release, reloaded):
    shutil.copytree(release, site.root, dirs_exist_ok=True)
    site.install((release / "policy.yaml").read_text()).script("a.aarch64")
    use_launcher(site)
    if not reloaded:
        for path in site.bin.glob(f"{site.state.name}*"):
            path.unlink()
        for path in release.glob("compiled*"):
            shutil.copy(path, f"{site.state}{path.suffix}")


def unpack_source(folder):
    """Of release 2.0.0."""
    folder.mkdir()
    subprocess.run(["tar", "-xf", RELEASED / "2.0.0" / "source.tar.xz"], cwd=folder, check=True)
    return folder
