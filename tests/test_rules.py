"""Matching, `set`, `default`, `require`, `refuse` and observe mode, job by job."""

import fnmatch
import random

import pytest
from harness import GROUP, ME, TAGS

from condor_submit_shim.base import globs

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


def test_globs_agree_with_fnmatch():
    generator = random.Random(1)
    for _ in range(5000):
        pattern = "".join(
            generator.choices(["a", "b", "*", "?", "[ab]", "[!a]", "[a-c]", "["], k=generator.randint(0, 4))
        )
        text = "".join(generator.choices("abc[", k=generator.randint(0, 4)))
        assert globs.matches(text, pattern) == fnmatch.fnmatchcase(text, pattern), (text, pattern)


def test_values_keep_their_types(each_site):
    each_site.install(
        r"""
        submit_host: ap1.example.org
        rules:
          - name: r
            set:
              +Text: 'say "$(hi)" \ {{user}} on {host}'
              +Digits: "007"
              +Number: 7
              +Real: 0.5
              +Yes: true
              +Sum: {expr: Number + 1}
              log: "{user}.$(Cluster).log"
              should_transfer_files: YES
        """
    )
    ad = each_site.submit(JOB).ad
    assert ad.value("Text") == 'say "$(hi)" \\ {user} on ap1.example.org'
    assert [ad.value(name) for name in ("Digits", "Number", "Real", "Yes", "Sum")] == ["007", 7, 0.5, True, 8]
    assert ad.value("UserLog").endswith(f"/{ME.user}.1.log") and ad.value("ShouldTransferFiles") == "YES"


@pytest.mark.parametrize(
    ("lines", "words"),
    [
        ("request_memory = 1\nqueue", []),
        ("RequestMemory = 1\nqueue", []),
        ("+RequestMemory = 1\nqueue", []),
        ("m = 1\nrequest_memory = $(m)\nqueue", []),
        ("queue request_memory in (1)", []),
        ("SUBMIT.request_memory = 1\nqueue", []),
        ("queue", ["-a", "request_memory = 1"]),
    ],
)
def test_set_beats_every_spelling_and_default_yields_to_it(each_site, lines, words):
    for action, expected in (("set", 2048), ("default", 1)):
        each_site.install(f"rules: [{{name: r, {action}: {{request_memory: 2GB}}}}]")
        result = each_site.submit(f"executable = a\n{lines}\n", *words)
        assert (result.values("RequestMemory"), result.err) == ([expected], "")
    assert each_site.submit(JOB).values("RequestMemory") == [2048]


def test_the_later_rule_wins_and_each_sees_the_job_as_written(site):
    site.install(
        """
        rules:
          - {name: one, set: {+X: 1, executable: b}, require: A =!= 1}
          - {name: two, match: {executable: a}, set: {+X: 2}, require: B =!= 1}
          - {name: three, match: {has: +X}, set: {+X: 3}}
          - {name: four, require: A =!= 1}
        """
    )
    ad = site.submit("output = $(executable).out\n" + JOB).ad
    assert (ad.value("X"), ad.value("Out"), ad.runs()) == (2, "a.out", {"linux": "b"})
    assert ad["Requirements"].count("A =!= 1") == 1 and not ad.runs(A=1) and not ad.runs(B=1)


@pytest.mark.parametrize(
    "theirs",
    [
        "requirements = Red || Blue",
        "+Requirements = Red || Blue",
        "r = Red || Blue\nrequirements = $(r)",
        "requirements = Red ) || ( Blue",
        "requirements @=end\nRed ||\nBlue\n@end",
        "include command : echo requirements = member(true, {Red, Blue})",
    ],
)
def test_the_users_requirements_survive(each_site, theirs):
    each_site.install("rules: [{name: r, require: TARGET.Ours =?= true}]")
    result = each_site.submit(f"{theirs}\nexecutable = a\nuniverse = vanilla\nqueue\nqueue\n")
    for ad in result.ads:
        assert ad["Requirements"].count("Ours") == 1
        assert "linux" in ad.runs(Ours=True, Red=True, Blue=False)
        assert not ad.runs(Ours=False, Red=True, Blue=True) and not ad.runs(Ours=True, Red=False, Blue=False)
    assert len(result.ads) == 2


def test_requirements_that_are_empty_or_differ_by_row(each_site):
    each_site.install("rules: [{name: r, require: Ours =?= true}]")
    for lines in ("requirements =", "requirements = $(none)"):
        assert each_site.submit(f"{lines}\n{JOB}").ad.runs(Ours=True) == {"linux": "a"}
    for lines in ("requirements = $(r)\nqueue r in (Red Blue)", "queue requirements in (Red Blue)"):
        ads = each_site.submit(f"executable = a\n{lines}\n").ads
        assert [bool(ad.runs(Ours=True, Red=True, Blue=False)) for ad in ads] == [True, False]
        assert not ads[0].runs(Red=True)


@pytest.mark.parametrize("lines", [GRID, "universe = local\n", "universe = scheduler\n"])
def test_jobs_that_match_no_machine_keep_their_requirements(site, lines):
    site.install(
        "platforms: {w: {opsys: WINDOWS, arch: X86_64}}\nrules: [{name: r, require: X, run_on: w, builds: {w: b}}]"
    )
    site.write("job.sub", lines + JOB)
    assert site.same_as_bare("job.sub", changed=set()).status == 0


def test_a_later_if_sees_the_users_values(each_site):
    each_site.install("rules: [{name: r, set: {+X: 1}}]")
    result = each_site.submit(f"{JOB}if defined MY.X\narguments = fooled\nendif\nqueue\n")
    assert result.values("X") == [1, 1] and "fooled" not in str(result.ads)


def test_default_under_a_part_that_cannot_be_read(each_site):
    each_site.install("rules: [{name: r, default: {+X: 1, +Y: 1}}]")
    ad = each_site.submit(f"include command : echo +X = 2\n{JOB}").ad
    assert (ad.value("X"), ad.value("Y")) == (2, 1)


def test_a_forwarded_job_keeps_its_origin(site):
    site.install().write("job.sub", f'+SubmitHost = "far"\n+SubmitClusterID = 9\n{JOB}')
    ad = site.same_as_bare("job.sub", changed=TAGS - {"SubmitHost", "SubmitClusterID", "SubmitProcID"}).ad
    assert (ad.value("SubmitHost"), ad.value("AcctGroup")) == ("far", GROUP)


def test_a_refusal_queues_none_of_the_jobs(site):
    site.install("rules: [{name: no-b, match: {executable: b}, refuse: 'b is retired, {user}'}]")
    result = site.submit("executable = $(p)\nqueue p in (a b)\n")
    assert (result.status, result.out, result.ads) == (1, "", [])
    assert result.err == f"condor_submit: refused: b is retired, {ME.user} [no-b]\n"
    assert site.records[-1]["event"] == "refused"
    assert site.submit(f"{JOB}executable = b\nqueue p matching nothing*\n").status == 0


def test_observe_changes_and_refuses_nothing(site):
    rules = (
        "rules: [{name: s, set: {+X: 1}}, {name: r, refuse: 'no'}, {name: e, mode: enforce, set: {+Y: 2}}]"
    )
    site.install("mode: observe\nchecks: {unquoted-platform: fix}", rules)
    site.write("job.sub", "requirements = Arch == Linux\n" + JOB)
    assert site.same_as_bare("job.sub", changed={"Y"}).values("Y") == [2]
    record = site.records[-1]
    assert [(it["key"], it["observed"]) for it in record["changes"]] == [
        ("+Y", False),
        ("+X", True),
        ("requirements", True),
    ]
    assert record["event"] == "handed-over" and "would refuse: no [r]" in record["warnings"]
