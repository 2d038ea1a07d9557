import shutil
import subprocess

import pytest

from condor_submit_shim.admin.installation.launcher import PACKAGE, Launcher

from support.released import use_launcher

POLICY = "rules: [{name: r, provenance: true, default: {+Given: 1}}]"


@pytest.fixture
def package(site):
    """A copy, which the site's launcher runs."""
    launcher = Launcher.read(site.install(POLICY).front)
    launcher.package = site.root / "library"
    ignore = shutil.ignore_patterns("__pycache__")
    package = shutil.copytree(PACKAGE, launcher.package / PACKAGE.name, ignore=ignore)
    site.front.write_bytes(launcher.script())
    launcher.warm()
    site.write("job.sub", "executable = a\nqueue\n")
    return package


def imported_plainly(site):
    command = [Launcher.read(site.front).python, "-IS", "-X", "importtime", site.front]
    done = subprocess.run([*command, "-dry-run", "-", "job.sub"], capture_output=True, text=True)
    assert "Given=1" in done.stdout
    return {it.partition(".")[2] for it in done.stderr.split() if it.startswith(f"{PACKAGE.name}.")}


@pytest.mark.parametrize(
    ("file", "module"),
    [("routine", "decide"), (f"{PACKAGE.name}.rules.actions.default", "rules.actions.default")],
)
@pytest.mark.slow
def test_a_damaged_file_is_not_used_and_a_reload_mends_it(site, package, file, module):
    (cache,) = package.glob(f"__pycache__/preload.*/{file}")
    assert not imported_plainly(site)
    cache.write_bytes(cache.read_bytes()[:100])
    assert module in imported_plainly(site)
    Launcher.read(site.front).warm()
    assert not imported_plainly(site)


@pytest.mark.parametrize(
    ("module", "old", "new"),
    [("provenance", '"SubmitHost"', '"Upgraded"'), ("default", "default(key,", 'default("MY.Upgraded",')],
)
def test_a_stale_file_is_not_used(site, package, module, old, new):
    source = package / "rules" / "actions" / f"{module}.py"
    source.write_text(source.read_text().replace(old, new))
    assert site.dry_run("job.sub").ad.value("Upgraded")


@pytest.mark.slow
def test_a_stale_loader_is_not_used(site, package):
    with (package / "preload.py").open("a") as source:
        source.write("# a later release\n")
    assert {"preload", "shim"} <= imported_plainly(site)


def test_the_released_launcher_uses_the_cache_and_does_without(site, package):
    use_launcher(site)
    assert not imported_plainly(site)
    shutil.rmtree(package / "__pycache__")
    assert "shim" in imported_plainly(site)
