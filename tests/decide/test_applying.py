"""The order of rules, and observe mode."""

import json

import pytest

from support.by_hand import text_of
from support.harness import whole

JOB = "executable = a\nqueue\n"


def test_an_observed_warning_is_recorded_and_not_shown(site):
    site.install("rules: [{name: r, mode: observe, warn: careful, options: -spool}]")
    result = site.on_terminal(JOB)
    assert (result.err, result.ad["JobStatus"]) == ("", "1")
    assert site.records[-1]["warnings"] == ["would warn: careful [r]", "would give the options: -spool [r]"]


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


@pytest.mark.parametrize("order", [1, -1], ids=["before", "after"])
@pytest.mark.parametrize(
    ("own", "route"),
    [
        ("", {"universe": "local"}),
        ("universe = local\n", {"universe": "vanilla"}),
        ("", {"universe": "grid", "grid_resource": "batch slurm"}),
        ("universe = grid\ngrid_resource = batch slurm\n", {"grid_resource": "batch pbs"}),
        ("", {"nice_user": "true"}),
        ("nice_user = true\n", {"nice_user": "false"}),
    ],
)
def test_a_job_is_treated_for_where_the_rules_send_it(site, own, route, order):
    placing = {
        "name": "placing",
        "require": "TARGET.HasX",
        "provenance": True,
        "accounting": {"group": "site"},
    }
    site.install(f"rules: {json.dumps([placing])}")
    expected = whole(site.submit(own + text_of(route) + JOB).ad)
    site.install(f"rules: {json.dumps([{'name': 'routing', 'set': route}, placing][::order])}")
    assert whole(site.submit(own + JOB).ad) == expected
