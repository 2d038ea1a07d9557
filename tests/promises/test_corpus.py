"""Real people's submit files, given with --corpus."""

import json
import subprocess
import sys

from condor_submit_shim.classad.quoting import unquote
from condor_submit_shim.job import stamp

from support.harness import TAGS, admin

CARRIERS = {"BatchExtraSubmitArgs", "ArcApplication", "GceMetadata", "EC2TagNames"}
CARRIERS |= {f"{prefix}{name}" for prefix in ("remote_", "EC2Tag") for name in TAGS}


def pytest_generate_tests(metafunc):
    files = sorted(metafunc.config.getoption("--corpus").glob("files/*.sub"))
    metafunc.parametrize("files", [files[start::4] for start in range(4)], ids=range(4))


def staged(site, files):
    for file in files:
        directory = site.work / file.stem
        subprocess.run([sys.executable, "-IS", file.parent.parent / "stage.py", file, directory], check=True)
        yield directory


def test_the_shim_adds_its_tags_and_changes_nothing_else(each_site, files):
    each_site.install()
    accepted = 0
    for directory in staged(each_site, files):
        result = each_site.same_as_bare("job.sub", cwd=directory, changed=TAGS | CARRIERS)
        for ad in result.ads if result.status == 0 else []:
            assert ad.keys() >= TAGS - {stamp.WARNINGS, stamp.UNDECIDED, stamp.OBSERVED}, directory.name
            assert ad.value("AccountingGroup") == f"{ad.value('AcctGroup')}.{ad.value('AcctGroupUser')}"
            accepted += 1
    assert accepted


def test_explain_predicts_the_changes(site, files, monkeypatch):
    site.install()
    predicted = 0
    for directory in staged(site, files):
        monkeypatch.chdir(directory)
        bare, ours = (site.dry_run("job.sub", cwd=directory, bare=it) for it in (True, False))
        report = json.loads(admin("explain", "--json", "--", "job.sub").out)
        assert (ours.status, report["refusals"]) == (bare.status, []), directory.name
        if bare.status or not bare.ads:
            assert len(ours.ads) == len(bare.ads), directory.name
            continue
        changes = {it["key"][1:]: it["after"] for it in report["jobs"][0]["changes"] if it["key"][0] == "+"}
        before, after = bare.ads[0], ours.ads[0]
        made = {name for name in after if after[name] != before.get(name)}
        made -= {"SubmitShim", *stamp.ATTRIBUTES}  # they only record the changes
        assert made - CARRIERS == changes.keys() - CARRIERS, directory.name
        assert all(after[name] == text for name, text in changes.items() if unquote(text)), directory.name
        predicted += 1
    assert predicted
