import subprocess

import pytest

from condor_submit_shim.admin.installation import draining

from support.harness import admin

JOB = "executable = a\nqueue\n"


@pytest.mark.slow
def test_no_submission_fails_while_the_shim_comes_and_goes(site):
    site.install().write("job.sub", JOB)
    loop = "while [ ! -e stop ]; do condor_submit -dry-run /dev/null job.sub || exit; done"
    users = [
        subprocess.Popen(["sh", "-c", loop], stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)
        for _ in range(6)
    ]
    for _ in range(8):
        assert admin("uninstall", "--bindir", site.bin).status == 0
        site.install()
    site.write("stop", "")
    assert [(user.communicate()[1], user.returncode) for user in users] == [(b"", 0)] * 6
    assert site.records


def test_a_submission_that_waits_for_stdin_outlives_an_uninstall(site, monkeypatch):
    monkeypatch.setattr(draining, "_PATIENCE_SECONDS", 1)
    site.install()
    user = subprocess.Popen(
        [site.front, "-dry-run", "-", "-"], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    )
    user.stdin.write("#" * 200_000 + "\n")  # more than a pipe holds, so the shim is reading by now
    assert admin("uninstall", "--bindir", site.bin).status == 0
    assert "SubmitHost=" in user.communicate(JOB)[0] and user.returncode == 0
