import pytest

from support.harness import PLATFORMS

TESTED = (
    "version: 2"
    + PLATFORMS
    + """
rules:
  - {name: a, accounting: {group: "g_{group}", requested: if-member}, set: {request_memory: 1GB}}
  - {name: b, mode: observe, builds: {arm: "{executable}.arm", windows: "{executable}.exe"}}
tests:
  - user: u
    groups: [one, two]
    files: [p.arm, p.exe]
"""
)
JOB = 'submit: "executable = p\\n{}\\nqueue g in (g_two g_two)"'


@pytest.mark.parametrize(
    ("line", "good", "bad", "message"),
    [
        (
            "accounting_group = $(g)",
            "expect: {AcctGroup: g_two}",
            "expect: {AcctGroup: g_one}",
            'and it is "g_two"',
        ),
        ("", "expect: {RequestMemory: 1024, X: null}", "expect: {RequestMemory: '1024'}", "and it is 1024"),
        (
            "+X = 1 + $(Cluster)",
            "expect: {+X: {expr: 1+1}}",
            "expect: {X: null}",
            "expected X to be undefined",
        ),
        ("", "runs: {arm: p.arm, windows: p.exe}", "runs: {arm: p.arm}", "and it runs as"),
        ("accounting_group = x", "refused: may not charge", "expect: {X: 1}", "the submission is refused"),
        ("", "warns: []", "refused: true", "expected a refusal, and got none"),
        (
            "requirements = Arch == Linux",
            "warns: unquoted-platform",
            "warns: []",
            "expected warnings from []",
        ),
    ],
)
def test_a_policys_own_tests_pass_and_fail(site, monkeypatch, line, good, bad, message):
    monkeypatch.setenv("PATH", "")  # they need no condor_submit
    policy = f"{TESTED}    {JOB.format(line)}\n    "
    assert "Tests passed: 1" in site.check(policy + good).out
    failed = site.check(policy + bad)
    assert failed.status == 1 and "test failed" in failed.err and message in failed.err
