"""What a mandatory rule reads from an earlier rule is mandatory too."""

import pytest

from support.harness import whole

POLICY = """
tables: {classes: {short: 3600, long: 86400}, kinds: {a: long}}
rules:
  - {name: kind, match: {has: +Sorted}, default: {+Kind: a}}
  - {name: by-kind, match: {has: +Sorted}, set: {+JobClass: "{kinds[job.+Kind]}"}}
  - {name: class, default: {+JobClass: short, +Other: 1}, warn: classified}
  - {name: extra, set: {+Extra: 1}}
  - {name: time, mandatory: true, match: {executable: a}, set: {+MaxRuntime: "{classes[job.+JobClass]}"}}
  - {name: late, set: {+JobClass: late}}
"""


@pytest.mark.parametrize(
    ("program", "lines", "gets"),
    [
        ("a", "", '+JobClass = "short"\n+MaxRuntime = 3600'),
        ("a", '+JobClass = "long"', "+MaxRuntime = 86400"),
        ("b", "", ""),
    ],
)
def test_it_holds_for_those_who_opt_out_and_nothing_else_does(site, program, lines, gets):
    result = site.install(POLICY).submit(f"executable = {program}\n{lines}\nqueue\n", "--no-shim")
    assert whole(result.ad) == site.alone(program, f"{lines}\n{gets}")
    assert "warning" not in site.records[-1].get("kinds", [])


def test_so_does_what_that_rule_reads(site):
    ad = (
        site.install(POLICY)
        .submit('executable = a\n+Sorted = 1\n+JobClass = "short"\nqueue\n', "--no-shim")
        .ad
    )
    assert (ad.value("Kind"), ad.value("MaxRuntime"), ad.value("Extra")) == ("a", 86400, None)


def test_an_observed_rule_brings_in_no_other(site):
    site.install(POLICY.replace("mandatory: true", "mandatory: true, mode: observe"))
    assert whole(site.submit("executable = a\nqueue\n", "--no-shim").ad) == site.alone("a", "")


@pytest.mark.parametrize(("program", "status"), [("a", 1), ("b", 0)])
def test_doubt_about_it_refuses_the_job(site, program, status):
    site.install("""
        rules:
          - {name: size, match: {job: {request_memory: {above: 4GB}}}, set: {+Size: big}}
          - {name: queue, mandatory: true, match: {executable: a}, set: {+Queue: "{job.+Size|user}"}}
    """)
    assert site.submit(f"executable = {program}\nrequest_memory = TARGET.Memory\nqueue\n").status == status


@pytest.mark.parametrize(("queue", "values"), [("queue x in 5", [1]), ("queue MY.X in 5", None)])
def test_a_queue_variable_in_an_unread_description_does_not_beat_it(site, queue, values):
    site.install("rules: [{name: r, mandatory: true, set: {+X: 1}}]")
    result = site.submit(f"executable = a\nif $RANDOM_CHOICE(true)\nendif\n{queue}\n")
    assert (result.values("X") if values else result.status) == (values or 1)
