"""`report --prometheus`, with Prometheus's own promtool as the judge."""

import subprocess

import pytest

import roots
from support.harness import ME, admin
from support.job_ads import POLICY, as_long, from_bindings, queued

pytestmark = pytest.mark.pool  # promtool is in the pool's root
ODD_RULE = r"""  - {name: 'a "b" \ é', mandatory: true, set: {+Odd: 1}, warn: Private words.}"""


def checked(result):
    promtool = ["/usr/sbin/chroot", roots.pool(), "/usr/bin/promtool", "check", "metrics"]
    verdict = subprocess.run(promtool, input=result.out, text=True, capture_output=True)
    assert (result.status, verdict.returncode, verdict.stderr) == (0, 0, "")
    samples = dict(line.rsplit(" ", 1) for line in result.out.splitlines() if not line.startswith("#"))
    assert all(name.startswith("condor_submit_shim_") for name in samples)
    assert f'"{ME.user}"' not in result.out and "Private" not in result.out
    return {name.removeprefix("condor_submit_shim_"): int(count) for name, count in samples.items()}


def test_of_jobs(site):
    site.install(POLICY + ODD_RULE)
    ads = site.write("ads.txt", as_long([queued(site, '+Class = "long"'), from_bindings(site)]))
    samples = checked(admin("report", "--ads", ads, "--prometheus"))
    assert samples['jobs{source="ads",way="bindings"}'] == 1
    assert samples[r'unmet_jobs{source="ads",rule="a \"b\" \\ é"}'] == 1
    assert samples['unmet_jobs{source="ads",rule="cap"}'] == 0
    assert samples['observed_jobs{source="ads",rule="no-long",would="refuse"}'] == 1


def test_of_audit_records(site):
    site.install(POLICY + ODD_RULE).record_instead()
    site.write("job.sub", "executable = a\nqueue 3\n")
    site.run("job.sub")
    samples = checked(admin("report", "--prometheus"))
    assert (samples['submissions{event="handed-over"}'], samples["submitted_jobs"]) == (1, 3)
