"""Each job of a generated submission gets the rules that match it, and nothing else changes."""

import os
import re

import pytest

from support import generators
from support.cases import check_each
from support.harness import whole


def test_generated_submissions(each_site, seeds):
    generators.prepare(each_site.install(generators.POLICY))
    check_each([generators.case(f"every job {seed}") for seed in seeds], lambda case: check(each_site, case))


@pytest.mark.several_queues
def test_what_a_later_job_inherits_without_us_stays(each_site):
    text = "executable = $(prog)\nqueue prog in b povray\noutput = out\nqueue prog in a\n"
    check(generators.prepare(each_site.install(generators.POLICY)), generators.Case(text, []))


def check(site, case):
    bare = site.submit(case.text.encode(), *case.words, bare=True)
    ours = site.submit(case.text.encode(), *case.words)
    if case.has(r"matching none\*"):  # for no job, a line of ours may replace a line that would be unused
        for line in re.findall(r"WARNING: the line '(?:requirements|concurrency_limits) = .*\n", bare.err):
            bare.err = bare.err if line in ours.err else bare.err.replace(line, "")
    assert (ours.status, ours.out, ours.err) == (bare.status, bare.out, bare.err)
    if bare.status == 0:
        assert bool(site.undecided) == (site.records[-1]["event"] == "fault")
        for _, message in site.undecided:
            case.assert_has_cause_for(message)
        assert len(ours.ads) == len(bare.ads)
        undecided = {name for name, _ in site.undecided}
        for before, after in zip(bare.ads, ours.ads):
            if "on_error" in undecided:  # the description is unread, and each of these rules needs it
                assert after == before
            else:
                compare(before, after, undecided)


def runs(ad, **machine):
    return ad.runs(MemoryUsage=1, **machine)


def compare(before, after, undecided):
    """A change of a rule that is on record as undecided may be missing from a job, but is never on another."""
    program, universe = os.path.basename(before.value("Cmd")), before.value("JobUniverse")
    expected = {"SubmitHost": after["SubmitHost"], "SubmitClusterID": before["ClusterId"]}
    expected["SubmitProcID"] = before.get("ProcId", "0")

    def gets(rule, shows):
        return shows or rule not in undecided

    for rule, matches, changes in [
        ("flagged", "flag" in whole(before), {"Flagged": "true"}),
        ("local", universe == 12, {"Local": "true", "JobPrio": "5"}),
        ("b", program == "b", {"RequestMemory": "77", "ConcurrencyLimits": '"b"'}),
    ]:
        expected |= {key: it for key, it in changes.items() if matches and gets(rule, after.get(key) == it)}
    if program == "b" and universe == 5 and gets("b", "HasB" in after["Requirements"]):
        assert after["Requirements"].count("HasB") == 1 and runs(after, HasB=False) == {}
        assert runs(after, HasB=True) == runs(before)
        expected["Requirements"] = after["Requirements"]
    if program == "povray" and universe == 5 and gets("povray", "$$" in after["Cmd"]):
        assert runs(after) == {"linux": "povray.x86", "arm": "povray.arm"}
        expected |= {name: after[name] for name in ("Requirements", "Cmd")}
    ours, theirs = whole(after), whole(before) | whole(expected)
    assert ours == theirs, f"DIFF {sorted(set(ours.items()) ^ set(theirs.items()))}"
