"""The policies in examples/ pass their own tests, and the real binary agrees with those."""

import json

import pytest
import workspace
from harness import ME, admin

from condor_submit_shim.admin.compiler.loading import load_policy
from condor_submit_shim.classad import bindings
from condor_submit_shim.submission.submitter import Submitter

POLICIES = sorted(workspace.ROOT.glob("examples/*/policy.yaml"))


@pytest.mark.parametrize("policy", POLICIES, ids=lambda path: path.parent.name)
def test_each_case_against_the_real_binary(each_site, monkeypatch, policy):
    assert admin("check", "--strict", policy).status == 0
    assert admin("install", "--bindir", each_site.bin, "--policy", policy).status == 0
    cases = [case for case in load_policy(policy.read_bytes(), str(policy)).cases if case.refused is None]
    each_site.script("search", "dagman", "count", "fit", "reco", "pilot", "assemble")
    for case in cases:
        (defaults := each_site.root / ".config/condor-submit-shim/defaults").parent.mkdir(
            parents=True, exist_ok=True
        )
        defaults.write_text(case.defaults)
        monkeypatch.setattr(Submitter, "current", lambda case=case: Submitter(case.user, case.groups))
        monkeypatch.setattr(
            "condor_submit_shim.admin.commands.explain.callers_environment",
            lambda case=case: each_site.env | case.env,
        )
        each_site.write("job.sub", case.submit + "\n")
        report = json.loads(admin("explain", "--json", "--", *case.arguments, "job.sub").out)
        assert not [note for note in report["notes"] if "cannot know" in note["message"]]
        ad = each_site.dry_run(*report["command"][1:], bare=True).ad
        for name, (_, text) in case.expect.items():
            actual, expected = (
                str(bindings.parse_expression(it)) for it in (ad.get(name, "undefined"), text)
            )
            if name == "Environment":  # HTCondor puts the variables into an order of its own
                actual, expected = sorted(actual.strip('"').split()), sorted(expected.strip('"').split())
            # Where a job's own accounting is right as it is, the real binary puts in the real login.
            assert actual in (expected, str(expected).replace(case.user, ME.user)), f"{case.name}: {name}"
    assert cases
