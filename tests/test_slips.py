"""What an admin may well write, and would silently get something else for: `check` names it."""

import pytest

from condor_submit_shim.admin.compiler.loading import load_policy


def load(rule, version=2):
    return load_policy(f"version: {version}\ntables: {{t: [a]}}\nrules: [{{name: r, {rule}}}]".encode(), "p")


@pytest.mark.parametrize(
    "text", ["{ job.output }", "{job.+A | user}", '{job.+A|"none"}', '{t["a"]}', "{ user }", "{+A}", "{env.A"]
)
def test_a_misspelt_placeholder_is_an_error(text):
    (mistake,) = load(f"set: {{+X: 'a {text}'}}").mistakes
    assert mistake.message.startswith(f"{text} is no placeholder")
    assert load(f"set: {{+X: 'a {text}'}}", version=1).mistakes == []


def test_a_test_of_nothing_is_an_error():
    (mistake,) = load("refuse: m, match: {job: {request_memory: {}}}").mistakes
    assert mistake.message.startswith("request_memory has no test; give it a value")


@pytest.mark.parametrize(
    ("rule", "message"),
    [
        ("warn: m, match: {job: {request_memory: '> 4GB'}}", "> 4GB is a glob here; to compare, use above"),
        ("warn: m, match: {expr: request_memory > 5}", "undefined here; did you mean RequestMemory?"),
        ("warn: m, match: {job: {+A: {regex: '^{user}$'}}}", "{user} is plain text in a regular expression"),
        ("warn: m, match: {expr: RequestMemroy > 5}", "did you mean RequestMemory?"),
        ("warn: m, match: {job: {JobClass: x}}", "write +JobClass for the attribute"),
        ("set: {JobClass: x}", "write +JobClass for the attribute"),
        ("warn: m, match: {job: {file: {under: /x}}}", "for every path of the job, write files"),
        ("rewrite: {log: {from: (a), to: $1}}", "for a group, write \\1"),
    ],
)
def test_a_likely_slip_is_a_warning(rule, message):
    loaded = load(rule)
    (warning,) = loaded.warnings
    assert loaded.mistakes == [] and message in warning.message


@pytest.mark.parametrize(
    "rule",
    [
        """set: {+X: '{{job.output}} {{ user }} {"user": 1} { other } {+1}'}""",
        "require: 'member(X, { user }) && member(Y, { t })'",
        "warn: m, match: {expr: '{job.request_memory} > 5 && X == \"request_memory\"'}",
        "warn: m, match: {expr: RequestGpus > RequestFpgas && MY.JobClass == 1, job: {my_macro: x}}",
        "rewrite: {log: {from: 'a{2}', to: $1}}",
    ],
)
def test_what_only_looks_like_one_passes(rule):
    loaded = load(rule)
    assert (loaded.mistakes, loaded.warnings) == ([], [])


def test_a_glob_includes_no_leftovers(tmp_path):
    (tmp_path / "conf.d").mkdir()
    for name in ("a.yaml", "a.yaml~", "#a.yaml#", "a.yaml.rpmsave", "a.yaml.dpkg-old"):
        (tmp_path / "conf.d" / name).write_text("rules: [{name: r, warn: m}]")
    loaded = load_policy(b"version: 2\ninclude: conf.d/*", str(tmp_path / "policy.yaml"))
    assert (loaded.mistakes, len(loaded.data["rules"])) == ([], 1)
