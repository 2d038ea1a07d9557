"""The policies in examples/ pass their own tests, and the real binary agrees with those."""

import json
import subprocess
import sys

import pytest

from condor_submit_shim.admin.compiler.judge import Judge
from condor_submit_shim.admin.compiler.loading import load_policy
from condor_submit_shim.admin.compiler.policy_tests import failures
from condor_submit_shim.classad import bindings
from condor_submit_shim.policy.model import Policy
from condor_submit_shim.submission.submitter import Submitter

import workspace
from support.harness import ME, Ad, admin

EXAMPLES = workspace.ROOT / "examples"
each_policy = pytest.mark.parametrize(
    "policy", sorted(EXAMPLES.glob("*/policy.yaml")), ids=lambda path: path.parent.name
)


@each_policy
def test_each_case_against_the_real_binary(each_site, monkeypatch, policy):
    assert admin("check", "--strict", policy).status == 0
    assert admin("install", "--bindir", each_site.bin, "--policy", policy).status == 0
    cases = [case for case in load_policy(policy.read_bytes(), str(policy)).cases if case.refused is None]
    each_site.script("search", "dagman", "count", "fit", "reco", "pilot", "assemble", "simulate")
    (defaults := each_site.root / ".config/condor-submit-shim/defaults").parent.mkdir(parents=True)
    plain = each_site.submit("executable = a\nqueue\n", bare=True).ad
    for case in cases:
        defaults.write_text(case.defaults)
        monkeypatch.setattr(Submitter, "current", lambda case=case: Submitter(case.user, case.groups))
        monkeypatch.setattr(
            "condor_submit_shim.admin.commands.explain.callers_environment",
            lambda case=case: each_site.env | case.env,
        )
        each_site.write("job.sub", case.submit + "\n")
        report = json.loads(admin("explain", "--json", "--", *case.arguments, "job.sub").out)
        assert not [note for note in report["notes"] if "cannot know" in note["message"]]
        result = each_site.dry_run(*report["command"][1:], bare=True)
        assert result.status == 0 or "spawn condor_ssh_to_job" in result.err  # -interactive tries it even so
        (ad,) = result.ads
        for name, text in ((key.removeprefix("+"), it.expression) for key, it in case.expect.items()):
            text = plain.get(name, text) if text == "undefined" else text  # HTCondor may have a default
            actual, expected = (
                str(bindings.parse_expression(it)) for it in (ad.get(name, "undefined"), text)
            )
            if name == "Requirements":  # HTCondor's own clauses follow
                assert actual.startswith(f"({expected}) && "), case.name
            elif name == "Environment":  # HTCondor puts the variables into an order of its own
                assert sorted(actual.strip('"').split()) == sorted(expected.strip('"').split()), case.name
            else:  # where a job's own accounting is right as it is, the real binary puts in the real login
                assert actual in (expected, expected.replace(case.user, ME.user)), f"{case.name}: {name}"
    assert cases


@each_policy
def test_without_any_one_rule_a_case_fails(policy):
    """But for what a policy's tests cannot see: a program's answer, and what `getenv` copies."""
    loaded = load_policy(policy.read_bytes(), str(policy))
    for rule in loaded.data["rules"]:
        if "run" not in [name for name, *_ in rule["actions"]] and rule["name"] != "whole-environment":
            others = Policy(loaded.data | {"rules": [it for it in loaded.data["rules"] if it is not rule]})
            assert any(failures(others, case, Judge()) for case in loaded.cases), rule["name"]


def test_the_whole_environment(each_site):
    policy = EXAMPLES / "campus/policy.yaml"
    assert admin("install", "--bindir", each_site.bin, "--policy", policy).status == 0
    job = 'executable = a\n+WantOS = "el9"\n+DiskLoad = "low"\n+MaxHours = 1\ngetenv = false\nqueue\n'
    report = json.loads(admin("explain", "--json", "--", each_site.write("job.sub", job)).out)
    ad = each_site.dry_run(*report["command"][1:], bare=True, env={"COLOUR": "red"}).ad
    assert "COLOUR=red" in ad.value("Environment")


def test_the_parts_of_an_images_name():
    ad = Ad(Scheme='split("osdf:///birds/r", ":")[0]', Host='split("docker://hub.example.org/a/b", "/")[2]')
    assert (ad.value("Scheme"), ad.value("Host")) == ("osdf", "hub.example.org")


def test_submissions_take_turns(site):
    command = json.dumps([sys.executable, str(EXAMPLES / "programs/one-at-a-time")])
    site.install(f"version: 2\nrules: [{{name: r, run: {{command: {command}, timeout: 100}}}}]")
    site.record_instead()
    (site.bin / "condor_submit_real").write_text(
        "#!/bin/sh\necho in >> turns; sleep 0.5; echo out >> turns\n"
    )
    site.write("job.sub", "executable = a\nqueue\n")
    running = [subprocess.Popen([site.front, "-dry-run", "/dev/null", "job.sub"]) for _ in range(3)]
    assert [it.wait(120) for it in running] == [0, 0, 0]
    assert (site.work / "turns").read_text().split() == ["in", "out"] * 3
