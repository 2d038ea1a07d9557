import shutil
import subprocess

from condor_submit_shim.admin.installation.launcher import PACKAGE, Launcher


def test_the_cache_is_used_only_while_it_is_whole_and_current(site):
    launcher = Launcher.read(site.install().front)
    launcher.package = site.root / "library"
    package = shutil.copytree(
        PACKAGE, launcher.package / PACKAGE.name, ignore=shutil.ignore_patterns("__pycache__")
    )
    site.front.write_bytes(launcher.script())
    launcher.warm()
    (cache,) = package.glob("__pycache__/preload.*.cache")

    def imports_one_by_one():
        command = [launcher.python, "-IS", "-X", "importtime", site.front, "-help"]
        return "condor_submit_shim.decide" in subprocess.run(command, capture_output=True, text=True).stderr

    assert not imports_one_by_one()
    whole = cache.read_bytes()
    cache.write_bytes(whole[:1000])
    assert imports_one_by_one()

    cache.write_bytes(whole)
    source = package / "rules" / "actions" / "provenance.py"
    source.write_text(source.read_text().replace('"SubmitHost"', '"Upgraded"'))
    assert site.submit("executable = a\nqueue\n").ad.value("Upgraded")
