"""The order of rules, and observe mode."""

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
