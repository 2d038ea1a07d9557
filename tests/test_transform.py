"""The exported transform, run by HTCondor's own engine. tests/pool/test_export.py loads it into a schedd."""

import pytest
from harness import ME, PLATFORMS
from transforms import CONDOR_SUBMIT, REFUSAL, Export

JOB = "executable = a\n{}\nqueue\n"
GRID = "universe = grid\ngrid_resource = "


def export(site, *policy):
    site.write_policy(policy)
    return Export(site)


@pytest.mark.parametrize(
    ("condition", "matching", "other"),
    [
        ("universe: [local, 'sched*']", "universe = scheduler", ""),
        ("universe: vanilla", "", "universe = docker\ndocker_image = x"),
        ("universe: container", "universe = container\ncontainer_image = docker://x", ""),
        ("grid_type: batch", GRID + "Batch slurm", GRID + "condor s p"),
        ("grid_type: '*'", GRID + "batch slurm", "grid_resource = batch slurm"),
        ("executable: [x, '[!b]']", "", "executable = b"),
        ("executable: 's?'", "executable = /bin/sh", "executable = other"),
        ("executable: '/bin/*'", "executable = /bin/sh", ""),
        ("executable: '*er'", "executable = other", "executable = /usr/bin/env"),
        ("has: [+Project, request_gpus]", "request_gpus = 1", "+Project = undefined"),
    ],
)
def test_a_condition_holds_for_the_same_jobs_at_both_ends(each_site, condition, matching, other):
    rules = f"""
    rules:
      - {{name: m, match: {{{condition}}}, set: {{+Matched: true}}}}
      - {{name: u, unless: {{{condition}}}, set: {{+Matched: false}}}}
    """
    schedd = Export(each_site.install(rules))
    assert schedd.left_out == []
    for lines, expected in ((matching, True), (other, False)):
        assert schedd.submit(JOB.format(lines)).value("Matched") is expected
        assert each_site.submit(JOB.format(lines)).ad.value("Matched") is expected


@pytest.mark.parametrize("condition", ["user: 'b*'", "group: [x, 'theo*']"])
def test_conditions_on_the_owner(site, condition):
    schedd = export(site, f"rules: [{{name: m, match: {{{condition}}}, set: {{+Matched: '{{user}}'}}}}]")
    assert [schedd.submit(JOB.format(""), owner=it).value("Matched") for it in ("bob", ME.user)] == [
        "bob",
        None,
    ]


def test_each_primitive_edit(each_site):
    schedd = export(
        each_site,
        PLATFORMS,
        """
        rules:
          - name: r
            default: {+Kept: 1, +Filled: "{group}"}
            set: {+Sum: {expr: 1 + 1}, request_memory: 2GB, batch_name: site}
            require: Ours =?= true
            run_on: [arm, windows]
          - {name: no-b, match: {executable: b}, refuse: "not b, {user}"}
        """,
    )
    ad = schedd.submit(JOB.format("+Kept = 2\nrequest_memory = 1"))
    names = ("Kept", "Filled", "Sum", "RequestMemory", "JobBatchName", REFUSAL)
    assert [ad.value(name) for name in names] == [2, "physics", 2, 2048, "site", None]
    assert (list(ad.runs(Ours=True)), ad.runs()) == (["arm", "windows"], {})
    assert schedd.submit(JOB.format("executable = b")).value(REFUSAL) == f"not b, {ME.user} [no-b]"
    assert "Ours" not in schedd.submit(JOB.format("universe = local"))["Requirements"]


def test_a_job_from_condor_submit_gets_only_the_mandatory_rules(site):
    schedd = export(
        site,
        """
        rules:
          - {name: must, mandatory: true, set: {+A: 1, +B: 1}, accounting: {group: "g_{group}"}}
          - {name: may, set: {+B: 2, +C: 2}, provenance: true}
        """,
    )

    def values(lines, **options):
        ad = schedd.submit(JOB.format(lines), **options)
        return [ad.value(name) for name in ("A", "B", "C", "AcctGroup", "SubmitClusterID")]

    assert values("") == [1, 2, 2, "g_physics", 1]
    assert values("+A = 0", method=CONDOR_SUBMIT) == [1, 1, None, "g_physics", None]
    assert values("+B = 2", method=CONDOR_SUBMIT)[1] == 2  # as the shim left it


@pytest.mark.parametrize(
    ("other", "condition", "what"),
    [
        ("default: {+Tag: 1}", "match: {has: +Tag}", "what its `has` looks for"),
        ("builds: {linux: b}", "unless: {executable: a}", "the executable that it excepts"),
        ("set: {executable: b}", "unless: {executable: a}", "the executable that it excepts"),
    ],
)
def test_a_job_is_not_refused_for_what_the_shim_did_to_it(site, other, condition, what):
    refusal = f"{{name: must, mandatory: true, {condition}, refuse: 'no'}}"
    schedd = Export(site.install(PLATFORMS, f"rules: [{refusal}, {{name: other, {other}}}]"))
    assert f"rule must, to jobs from condor_submit: other rules change {what}" in schedd.left_out
    changed = site.submit(JOB.format("")).ad
    assert schedd.transform(changed, method=CONDOR_SUBMIT).value(REFUSAL) is None
    assert schedd.transform(changed).value(REFUSAL) == "no [must]"

    schedd = export(site, f"rules: [{refusal}]")
    assert schedd.left_out == [] and schedd.transform(changed, method=CONDOR_SUBMIT).value(REFUSAL)


def test_what_is_left_out_is_listed_and_does_nothing(site):
    schedd = export(
        site,
        PLATFORMS,
        """
        checks: {crlf-script: refuse}
        rules:
          - {name: a, match: {schedd: local}, set: {+X: 1}}
          - {name: b, unless: {executable: bin/a}, set: {+X: 1}}
          - {name: c, mode: observe, set: {+X: 1}}
          - {name: d, builds: {linux: b}, set: {environment: A=1}, default: {request_memory: 1}}
        """,
    )
    assert schedd.left_out == [
        "rule a: a schedd does not see the name by which it was asked for",
        "rule b: a schedd sees only the executable's full path, not bin/a",
        "rule c: it is in observe mode",
        "rule d, request_memory: a job's ad does not show whether its author set request_memory",
        "rule d, environment: only condor_submit can turn this command into attributes",
        "rule d, builds: it needs the user's files",
        "the checks crlf-script: they need the submit file",
    ]
    before = site.submit(JOB.format(""), bare=True).ad
    after = schedd.transform(before)
    assert "X" not in after and all(after[name] == before[name] for name in ("Cmd", "Environment"))
