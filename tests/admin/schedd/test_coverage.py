"""The admin is told which rules the schedd gets."""

import pytest

from support.harness import PLATFORMS, admin, admin_json

RULES = """
rules:
  - {name: whole, mandatory: true, match: {job: {request_memory: {above: 4GB}}}, set: {request_memory: 4GB}}
  - {name: part, FLAGS set: {+A: 1}, builds: {linux: "{executable}.x86"}}
  - {name: none, match: {env: {SITE: x}}, set: {+B: 1}}
"""


def policy(site, flags="", export=True):
    site.write_policy((PLATFORMS, RULES.replace("FLAGS", flags), f"export: {{to: {site.root}}}" * export))
    return site.policy


def test_every_command_says_the_same(site):
    site.install(PLATFORMS, RULES.replace("FLAGS", ""))
    answers = [admin_json(command)[1]["coverage"] for command in ("check", "reload", "doctor")]
    answers.append(admin_json("install", "--bindir", site.bin, "--policy", site.policy)[1]["coverage"])
    assert answers[1:] == answers[:-1]
    assert [
        (it["rule"], it["mandatory"], it["schedd"], [gap["what"] for gap in it["left_out"]])
        for it in answers[0]
    ] == [
        ("whole", True, "whole", []),
        ("part", False, "part", ["builds"]),
        ("none", False, "none", ["the rule"]),
    ]
    assert "1 whole, 1 in part, 1 not at all" in (printed := admin("check").out)
    assert "can still edit request_memory" in printed


@pytest.mark.parametrize(
    ("flags", "export", "status"),
    [
        ("mandatory: true,", True, 1),
        ("mandatory: true, at_schedd: false,", True, 0),
        ("mandatory: true,", False, 0),
        ("", True, 0),
    ],
)
def test_strict_fails_on_a_mandatory_rule_that_is_not_whole(site, flags, export, status):
    result = admin("check", "--strict", policy(site, flags, export))
    assert (result.status, "at_schedd: false" in result.err) == (status, bool(status))


def test_half_a_rule_that_would_do_harm_is_left_out(site):
    site.write_policy('rules: [{name: r, set: {+Site: "{env.SITE}"}, require: TARGET.Site == MY.Site}]')
    assert admin_json("check", site.policy)[1]["coverage"][0]["schedd"] == "none"


@pytest.mark.parametrize(
    "rule",
    [
        "unless: {job: {request_cpus: {at_least: 2, at_most: 8}}}, warn: W.",
        "match: [{job: {request_cpus: {above: 8}}}, {job: {request_cpus: {below: 1}}}], warn: W.",
        "set: {priority: 1}",
        "set: {+JobPrio: 1}",
        "rewrite: {+Project: {from: a, to: b}}",
        "default: {container_image: /cvmfs/x.sif}",
        "match: {job: {requirements: {mentions: OpSysMajorVer}}}, warn: W.",
    ],
)
def test_no_spelling_keeps_a_rule_from_the_schedd(site, rule):
    site.write_policy(f"rules: [{{name: r, {rule}}}]")
    assert admin_json("check", site.policy)[1]["coverage"][0]["left_out"] == []
