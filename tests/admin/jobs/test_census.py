"""`report --ads`. pool/test_records.py asks real schedds."""

import pytest

from support.harness import ME, admin, admin_json
from support.job_ads import POLICY, as_long, from_bindings, queued


def report(site, *ads, words=()):
    status, answer = admin_json("report", "--ads", site.write("ads.txt", as_long(ads)), *words)
    assert status == 0
    return answer


def ids_by_rule(entries):
    return {it["rule"]: it["ids"] for it in entries}


def test_the_ways_in(site):
    site.install(POLICY)
    ads = [queued(site), queued(site, "", "--no-shim"), from_bindings(site)]
    ads += [queued(site, bare=True, method=it) for it in (1, 0, 100)]
    answer = report(site, *ads, queued(site))
    ways = {"shim": 2, "opted-out": 1, "bindings": 1, "dag": 1, "real-binary": 1, "other": 1}
    assert (answer["jobs"], answer["ways"], answer["users"]) == (7, ways, {ME.user: ways})
    past_it = ["3.0", "4.0", "5.0", "6.0"]
    assert ids_by_rule(answer["unmet"]) == {"charge": past_it, "system": past_it}


@pytest.mark.parametrize("stamp", ["true", "false"])
@pytest.mark.parametrize(
    "lines",
    [
        "request_memory = 9GB",
        "request_memory = TARGET.Memory",
        "accounting_group = theirs\naccounting_group_user = someone",
        '+AccountingGroup = "x.y"',
        "nice_user = true",
        "requirements = Red || Blue",
        "universe = scheduler",
    ],
)
def test_a_job_from_the_shim_meets_every_rule(site, stamp, lines):
    site.install(POLICY.replace("stamp: true", f"stamp: {stamp}"))
    answer = report(site, queued(site, lines))
    assert (answer["unmet"], answer["undecided"], answer["damaged"]) == ([], [], 0)


@pytest.mark.parametrize(
    ("edit", "rule"),
    [
        ({"RequestMemory": "9000"}, "cap"),
        ({"RequestMemory": "TARGET.Memory"}, "cap"),
        ({"AccountingGroup": '"other.bob"'}, "charge"),
        ({"Requirements": "true || TARGET.OpSysMajorVer == 9"}, "system"),
    ],
)
@pytest.mark.parametrize("lines", ["", "request_memory = 9GB"])
def test_a_later_edit_is_found(site, edit, rule, lines):
    site.install(POLICY)
    assert ids_by_rule(report(site, queued(site, lines, **edit))["unmet"]) == {rule: ["1.0"]}


def test_what_an_observed_rule_would_do_to_any_job(site):
    site.install(POLICY)
    ads = queued(site, '+Class = "long"'), from_bindings(site, '+Class = "long"'), queued(site)
    (entry,) = report(site, *ads)["observed"]
    assert (entry["rule"], entry["would"], entry["ids"]) == ("no-long", "refuse", ["1.0", "2.0"])


def test_a_forged_mark_or_stamp_is_counted_and_not_believed(site):
    site.install(POLICY)
    marked = from_bindings(site, '+SubmitShim = "applied"')
    answer = report(site, marked, queued(site, SubmitShimChanges='"nonsense"'), queued(site))
    assert (answer["forged"]["ids"], answer["ways"]["bindings"]) == (["1.0", "2.0"], 1)


def test_a_rule_that_an_ad_cannot_decide_is_listed_apart(site):
    site.install("rules: [{name: r, mandatory: true, match: {env: {SITE: x}}, refuse: Not from there.}]")
    answer = report(site, queued(site))
    assert ([it["rule"] for it in answer["undecidable"]], answer["unmet"]) == (["r"], [])


def test_text_from_ads_stays_text_on_a_terminal(site):
    site.install(POLICY)
    ad = from_bindings(site, Owner='"eve\x1b[2J"', AccountingGroup='"a\x1b]0;x\x07.b"')
    printed = admin("report", "--ads", site.write("ads.txt", as_long([ad]))).out
    assert "eve" in printed and all(line.isprintable() for line in printed.split("\n"))
