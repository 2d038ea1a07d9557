"""Each condition, on a job that it matches and on one that it does not."""

import pytest

from support.harness import ME

JOB = "executable = a\nqueue\n"
GRID = "universe = grid\ngrid_resource = batch slurm\n"


@pytest.mark.parametrize(
    ("condition", "matching", "other"),
    [
        (f"match: {{user: '{ME.user[:-1]}?', executable: a}}", "", "executable = b"),
        (f"match: {{group: [x, {ME.group}]}}, unless: {{executable: b}}", "", "executable = b"),
        ("unless: {user: '*', executable: b}", "", "executable = b"),
        ("match: {universe: vanilla}", "", "universe = docker\ndocker_image = x"),
        ("match: {universe: container}", "docker_image = x", "universe = docker\ndocker_image = x"),
        ("match: {universe: Local}", "universe = LOCAL", "universe = vanilla"),
        ("match: {grid_type: batch}", GRID, "grid_resource = batch slurm"),
        ("match: {executable: '/bin/*'}", "executable = /bin/sh", ""),
        ("match: {executable: '[s]h'}", "executable = /bin/sh", ""),
        ("match: {has: request_gpus}", "RequestGPUs = 1", "request_gpus ="),
        ("match: {has: +Project}", 'MY.project = "x"', "project = x"),
        ("match: {has: 'request_g*'}", "RequestGPUs = 1", "request_cpus = 1"),
        ("match: {has: 'request_g*'}", "+RequestGPUs = 1", "+RequestCpus = 1"),
        ("match: {has: '+Want*'}", "+WantFoo = true", "+Foo = true"),
    ],
)
def test_conditions(site, condition, matching, other):
    site.install(f"rules: [{{name: r, {condition}, set: {{+Matched: true}}}}]")
    seen = [site.submit(f"executable = a\n{lines}\nqueue\n").values("Matched") for lines in (matching, other)]
    assert seen == [[True], [None]]


def test_the_schedd_is_the_one_that_was_named(site):
    site.install("rules: [{name: r, match: {schedd: 'far*'}, refuse: not there}]").record_instead()
    site.write("job.sub", JOB)
    assert [site.run(*words, "job.sub").status for words in ([], ["-n", "FAR1"], ["-r", "far2"])] == [0, 1, 1]


def test_a_job_without_a_universe_has_the_pools_default(site, monkeypatch):
    monkeypatch.setenv("CONDOR_CONFIG", str(config := site.write("config", "DEFAULT_UNIVERSE = local\n")))
    site.install("rules: [{name: r, match: {universe: local}, set: {+Matched: true}}]")
    assert site.submit(JOB, env={"CONDOR_CONFIG": str(config)}).values("Matched") == [True]
