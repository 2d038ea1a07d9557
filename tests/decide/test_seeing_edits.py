"""`sees: edited`: a rule's conditions and its `default` see what earlier rules have done."""

import pytest

from support.harness import admin

CLASSES = """
rules:
  - {name: class, FIRST default: {+Class: short}}
  - {name: limit, sees: SEES, LATER match: {job: {+Class: short}}, set: {+Limit: 3600}}
"""
JOBS = 'executable = a\n+Class = $(c)\nqueue c from (\n"short"\n"long"\n)\n'


def policy(sees="edited", first="", later=""):
    return CLASSES.replace("SEES", sees).replace("FIRST", first).replace("LATER", later)


@pytest.mark.parametrize(("sees", "limit"), [("edited", 3600), ("submitted", None)])
def test_conditions(each_site, sees, limit):
    each_site.install(policy(sees))
    assert each_site.submit("executable = a\nqueue\n").ad.value("Limit") == limit
    assert each_site.submit(JOBS).values("Limit") == [3600, None]


def test_its_default_leaves_what_an_earlier_rule_gave(site):
    site.install(
        """
        rules:
          - {name: first, match: {executable: a}, set: {+Queue: fast}}
          - {name: second, sees: edited, default: {+Queue: usual}}
        """
    )
    queues = [site.submit(f"executable = {it}\nqueue\n").ad.value("Queue") for it in "ab"]
    assert queues == ["fast", "usual"]


def test_an_enforced_rule_does_not_see_an_observed_one(site):
    site.install(policy(first="mode: observe,"))
    assert site.submit("executable = a\nqueue\n").ad.value("Limit") is None


def test_a_mandatory_rule_sees_the_same_after_an_opt_out(site):
    site.install(policy(later="mandatory: true,"))
    ad = site.submit("executable = a\nqueue\n", "--no-shim").ad
    assert (ad.value("Class"), ad.value("Limit")) == ("short", 3600)


def test_it_sees_an_added_clause_and_a_lowered_request(site):
    site.install(
        """
        rules:
          - {name: cap, match: {job: {request_memory: {above: 4GB}}}, set: {request_memory: 4GB}}
          - {name: system, require: TARGET.OpSysMajorVer == 9}
          - {name: large, sees: edited, match: {job: {request_memory: {above: 4GB}}}, refuse: Too large.}
          - name: named
            sees: edited
            match: {job: {requirements: {mentions: OpSysMajorVer}}}
            set: {+Named: true}
        """
    )
    assert site.submit("executable = a\nrequest_memory = 9GB\nqueue\n").ad.value("Named") is True


def test_explain_and_policy_tests_agree(site):
    test = 'tests: [{name: t, submit: "executable = a\\nqueue", expect: {Limit: 3600}}]'
    site.install(policy(), test)
    site.write("job.sub", "executable = a\nqueue\n")
    assert "now +Limit = 3600" in admin("explain", "--", "job.sub").out.replace("MY.", "+")
