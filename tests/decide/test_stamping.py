"""`stamp: true` in the shim. promises/test_one_meaning.py holds the schedd's stamp against it."""

import pytest

from condor_submit_shim.job import stamp

from support.harness import ME

POLICY = """
stamp: true
rules:
  - name: memory-cap
    match: {job: {request_memory: {above: 4GB}}}
    set: {request_memory: 4GB}
    warn: "request_memory = {job.request_memory} was lowered to 4GB."
  - {name: charge, default: {accounting_group: physics}}
  - {name: system, require: TARGET.OpSysMajorVer == 9}
  - {name: next, mode: observe, match: {has: +Project}, set: {+Project: one}, refuse: No projects.}
"""


def stamp_of(ad):
    return {name.removeprefix(stamp.PREFIX): ad.value(name) for name in stamp.ATTRIBUTES if ad.value(name)}


def test_a_job_carries_what_was_done_to_it(each_site):
    each_site.install(POLICY)
    ad = each_site.submit('executable = a\nrequest_memory = 9GB\n+Project = "x"\nqueue\n').ad
    assert stamp_of(ad) == {
        "Policy": each_site.records[-1]["policy"],
        "Rules": "memory-cap,charge,system,next",
        "Changes": "memory-cap: request_memory = 9GB -> 4GB | charge: accounting_group =  -> physics"
        " | system: requirements += TARGET.OpSysMajorVer == 9",
        "Warnings": "memory-cap: request_memory = 9GB was lowered to 4GB.",
        "Observed": 'next: +Project = "x" -> "one" | next: refusal: No projects.',
    }


def test_each_job_of_a_cluster_has_its_own(each_site):
    each_site.install(POLICY)
    result = each_site.submit("executable = a\nrequest_memory = $(m)\nqueue m in 9GB 1GB 5GB\n")
    assert result.values(stamp.RULES) == [
        "memory-cap,charge,system",
        "charge,system",
        "memory-cap,charge,system",
    ]
    assert [(it or "")[:32] for it in result.values(stamp.WARNINGS)] == [
        "memory-cap: request_memory = 9GB",
        "",
        "memory-cap: request_memory = 5GB",
    ]


def test_what_is_the_same_stays_in_the_clusters_ad(site):
    site.install(POLICY).submit("executable = a\nrequest_memory = 9GB\nqueue 3\n")
    assert (site.root / "ads").read_text().count(stamp.CHANGES) == 1


def test_there_is_none_by_default(site):
    site.install(POLICY.replace("stamp: true", ""))
    assert not [name for name in site.submit("executable = a\nqueue\n").ad if name.startswith(stamp.PREFIX)]


def test_nothing_private(site):
    site.install(
        """
        stamp: true
        rules:
          - name: r
            append: {arguments: [--hidden1], environment: {A: hidden2}}
            set: {+Copy: "{env.TOKEN}", +Words: "{job.arguments}"}
            warn: "You gave {job.arguments} and {env.TOKEN}."
          - {name: later, set: {+Again: "{job.+Copy}"}, require: 'TARGET.Key == "{env.TOKEN}"'}
          - {name: url, rewrite: {output_destination: {from: "^http:", to: "https:"}}}
        """
    )
    lines = (
        "arguments = hidden3\nenvironment = B=hidden4\noutput_destination = http://me:hidden5@example.org/"
    )
    ad = site.submit(f"executable = a\n{lines}\nqueue\n", env={"TOKEN": "hidden6"}).ad
    assert ad.value(stamp.RULES) == "r,later,url" and "hidden" not in str(stamp_of(ad))


@pytest.mark.parametrize(
    "value", ["a | b", "a -> b", "$$(Arch)", "x" * 400, r"a\"b", "$(DOLLAR)(Owner)", "é"]
)
def test_a_users_text_stays_text(each_site, value):
    each_site.install("stamp: true\nrules: [{name: r, set: {+P: one}}]")
    own = each_site.submit(f'executable = a\n+P = "{value}"\nqueue\n', bare=True).ad["P"]
    ad = each_site.submit(f'executable = a\n+P = "{value}"\nqueue\n').ad
    assert ad.value(stamp.CHANGES) == f'r: +P = {stamp.recorded(own)} -> "one"'


def test_a_stamp_of_the_users_own_is_replaced(each_site):
    each_site.install("stamp: true\nrules: [{name: r, match: {user: nobody-at-all}, set: {+P: one}}]")
    forged = "".join(f'+{name} = "forged"\n' for name in stamp.ATTRIBUTES)
    ad = each_site.submit(f"executable = a\n{forged}queue\n").ad
    assert stamp_of(ad) == {"Policy": each_site.records[-1]["policy"]}


def test_its_size_is_bounded(site):
    rules = "".join(f"  - {{name: rule-{n}, set: {{+A{n}: {ME.user}{'x' * 200}}}}}\n" for n in range(60))
    changes = (
        site.install(f"stamp: true\nrules:\n{rules}")
        .submit("executable = a\nqueue\n")
        .ad.value(stamp.CHANGES)
    )
    assert len(changes) < stamp.ATTRIBUTE_CHARS + 10 and changes.endswith(" | ?")
