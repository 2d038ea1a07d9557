"""The exported transform, run by HTCondor's own engine. tests/pool/test_export.py loads it into a schedd."""

import pytest

from support import samples
from support.harness import ME, PLATFORMS
from support.transforms import CONDOR_SUBMIT, REFUSAL, Export, differences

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
    ("other", "condition"),
    [
        ("default: {+Tag: 1}", "match: {has: +Tag}"),
        ("builds: {linux: '{executable}.x86'}", "unless: {executable: a}"),
        ("set: {executable: b}", "unless: {executable: a}"),
        ("set: {request_memory: 100GB}", "match: {job: {request_memory: {above: 64GB}}}"),
        ("append: {arguments: [-x]}", "match: {job: {arguments: '*-x'}}"),
    ],
)
def test_a_job_is_not_refused_for_what_the_shim_did_to_it(site, other, condition):
    refusal = f"{{name: must, mandatory: true, {condition}, refuse: 'no'}}"
    site.script("a.x86")
    schedd = Export(site.install("version: 2", PLATFORMS, f"rules: [{refusal}, {{name: other, {other}}}]"))
    changed = site.submit(JOB.format("")).ad
    assert schedd.transform(changed, method=CONDOR_SUBMIT).value(REFUSAL) is None
    assert schedd.transform(changed).value(REFUSAL) == "no [must]"

    schedd = export(site, "version: 2", f"rules: [{refusal}]")
    assert schedd.left_out == [] and schedd.transform(changed, method=CONDOR_SUBMIT).value(REFUSAL)


def test_a_forged_mark_escapes_no_mandatory_rule(site):
    rules = """
    version: 2
    export: {to: /nowhere}
    rules:
      - {name: cap, mandatory: true, match: {job: {request_cpus: {above: 8}}}, refuse: too many}
      - {name: must, mandatory: true, require: Ours, append: {environment: {SITE: north}}}
      - {name: may, set: {request_cpus: 16}, match: {has: +Wide}}
    """
    schedd = export(site, rules)
    for mark in ("applied", "opted-out"):
        job = JOB.format(f'+SubmitShim = "{mark}"\n{{}}')
        assert schedd.submit(job.format("request_cpus = 9")).value(REFUSAL) == "too many [cap]"
        ad = schedd.submit(job.format("+Wide = true"))
        assert (ad.runs(), ad.value("Environment"), ad.value("RequestCpus")) == ({}, "SITE=north", 1)
    assert schedd.submit(JOB.format("+Wide = true"), method=CONDOR_SUBMIT).value("RequestCpus") == 16


@pytest.mark.parametrize(
    ("on_error", "refusal"), [("submit", None), ("refuse", "cannot tell whether this rule applies")]
)
def test_an_account_that_is_newer_than_the_export(site, on_error, refusal):
    schedd = export(
        site,
        """
        rules:
          - {name: no-b, mandatory: true, match: {executable: b}, refuse: not b}
          - {name: tag, set: {+Who: "{user}", +Group: "{group}"}}
          - {name: may, match: {group: render}, set: {+Render: true}}
          - {name: must, mandatory: true, match: {group: render, has: +Scene}, set: {+Render: true}, on_error: WAY}
        """.replace("WAY", on_error),
    )
    assert schedd.submit(JOB.format("executable = b"), owner="dave").value(REFUSAL) == "not b [no-b]"
    ad = schedd.submit(JOB.format(""), owner="dave")
    assert [ad.value(name) for name in ("Who", "Group", "Render", REFUSAL)] == ["dave", None, None, None]
    found = schedd.submit(JOB.format("+Scene = 1"), owner="dave").value(REFUSAL)
    assert refusal in found if refusal else found is None


@pytest.mark.parametrize(
    "requirements",
    [
        '(TARGET.Arch == "X86_64") && (TARGET.OpSys == "LINUX") && (TARGET.Memory >= RequestMemory)',
        '(TARGET.Arch == "X86_64") && (TARGET.OpSys == "LINUX") && (versionGE("25.12", "1.0") || TARGET.Disk >= 1)',
        '(TARGET.Arch == "X86_64") && (TARGET.OpSys == "WINDOWS") && (TARGET.HasFileTransfer) && (TARGET.HasWindowsRunAsOwner)',
    ],
)
def test_run_on_lifts_the_tie_of_any_client(each_site, requirements):
    schedd = export(each_site, PLATFORMS, "rules: [{name: r, run_on: [arm]}]")
    ad = each_site.submit(JOB.format(""), bare=True).ad | {"Requirements": requirements}
    assert list(schedd.transform(ad).runs()) == ["arm"]


@pytest.mark.parametrize(
    "lines",
    [
        r"executable = \\fs\share\bin\run.sh" "\ntransfer_executable = false",
        r"log = \\fs\share\logs\job.log",
        r"output = \\FS\Share\out\$(Process).txt" "\n" r"error = Z:\err" "\n" r"input = z:/in\a b",
        r"log = Z:\logs\job.log" "\n" r"output = Zed:\out" "\n" r"error = \\fs\shared\err",
        r"transfer_input_files = f1, Z:\d1\f2, \\fs\share\f2" "\n" r"transfer_output_files = Z:\a\b,c\d",
        r"arguments = -IZ:\inc a\b --in=\\fs\share\x\y Z:",
        r"""arguments = "'Z:\My Files\a' b\c x=Z:\p\q" """,
    ],
)
def test_paths_are_mapped_as_in_the_shim(each_site, lines):
    root = each_site.work
    samples.prepare(each_site)
    each_site.script("bin/run.sh", "in/a b", "out/keep", "logs/keep")
    schedd = Export(
        each_site.install(rf"rules: [{{name: r, paths: {{'\\fs\share': {root}, 'Z:': {root}}}}}]")
    )
    job = JOB.format(f"{lines}\nskip_filechecks = true")
    assert schedd.left_out == []
    found = differences(schedd.submit(job), each_site.submit(job).ad)
    # Unlike one on Windows, this client cannot see the files, to add up their sizes.
    assert found.keys() <= {"diskusage", "executablesize", "imagesize", "transferinputsizemb"}, found


@pytest.mark.parametrize(("on_error", "is_refused"), [("submit", False), ("refuse", True)])
@pytest.mark.parametrize("text", ["x\\", "$$(OpSys)"])
def test_a_value_that_no_expression_can_hold_follows_on_error(site, on_error, is_refused, text):
    rule = """rules: [{name: r, require: 'Kind == "{job.+Kind}" && Ours'}]"""
    ad = export(site, "version: 2", f"on_error: {on_error}", rule).submit(JOB.format(f'+Kind = "{text}"'))
    assert (REFUSAL in ad, "Ours" in ad["Requirements"]) == (is_refused, False)


def test_what_is_left_out_is_listed_and_does_nothing(site):
    schedd = export(
        site,
        PLATFORMS,
        """
        rules:
          - {name: a, match: {schedd: local}, set: {+X: 1}}
          - {name: b, unless: {executable: bin/a}, set: {+X: 1}}
          - {name: c, mode: observe, set: {+X: 1}}
          - {name: d, builds: {linux: b}, set: {environment: A=1, +Y: 1}, default: {request_cpus: 2}}
        """,
    )
    assert schedd.left_out == [
        "rule a: a schedd does not see the name by which it was asked for",
        "rule b: a schedd sees only the executable's full path, not bin/a",
        "rule c: it is in observe mode",
        "rule d, request_cpus: a job's ad does not show whether its author set request_cpus; "
        "set JOB_DEFAULT_REQUESTCPUS in HTCondor's configuration",
        "rule d, environment: only condor_submit can turn this command into attributes",
        "rule d, builds: it needs the user's files",
    ]
    before = site.submit(JOB.format(""), bare=True).ad
    after = schedd.transform(before)
    assert differences(before, after) == {"y": (None, "1")}


def test_an_appended_limit_leaves_an_expression_of_limits_alone(site):
    site.install("rules: [{name: r, append: {concurrency_limits: [db]}}]")
    job = 'executable = a\nconcurrency_limits_expr = strcat("own_", TARGET.Arch)\nqueue\n'
    assert "own_" in Export(site).submit(job)["ConcurrencyLimits"]


def test_a_job_routers_copy_is_not_edited_again(site):
    site.install("rules: [{name: r, append: {arguments: [--site], environment: {A: b}}}]")
    schedd = Export(site)
    once = schedd.submit("executable = a\narguments = -v\nqueue\n")
    assert (
        differences(
            schedd.transform(once | {"RoutedFromJobId": '"1.0"'}), once | {"RoutedFromJobId": '"1.0"'}
        )
        == {}
    )


@pytest.mark.parametrize("mandatory", ["true", "false"])
@pytest.mark.parametrize(
    "rule",
    [
        """match: {expr: 'x509userproxysubject == "/CN=eve"'}, set: {+Eve: 1}""",
        "match: {job: {+x509userproxysubject: '*eve'}}, set: {+Eve: 1}",
        "unless: {job: {+x509userproxysubject: '*bob'}}, set: {+Eve: 1}",
        "default: {+Eve: '{known[job.+x509userproxysubject]}'}",
    ],
)
def test_a_rule_that_only_the_schedd_can_decide_is_applied_to_a_marked_job(site, mandatory, rule):
    rules = f"patterns: {{known: {{'*eve': 1}}}}\nrules: [{{name: r, mandatory: {mandatory}, {rule}}}]"
    job = JOB.format('+x509userproxy = "proxy"')
    assert site.install(rules).submit(job).status == (mandatory == "true")
    marked = site.install(rules, f"export: {{to: {site.root}}}").submit(job).ad
    assert (marked.value("SubmitShim"), marked.value("Eve")) == ("applied", None)
    for subject, value in (("eve", 1), ("bob", None)):
        proxy = {"x509userproxysubject": f'"/CN={subject}"'}
        assert Export(site).transform(marked | proxy, method=CONDOR_SUBMIT).value("Eve") == value


def test_a_share_with_forward_slashes(site):
    site.install(r"rules: [{name: r, paths: {'\\server\share': /mnt/share}}]")
    ad = site.submit("executable = a\nqueue\n", bare=True).ad | {"Out": '"//server/share/x"'}
    assert Export(site).transform(ad).value("Out") == "/mnt/share/x"


def test_a_factorys_cluster_is_not_refused_for_a_value_that_its_jobs_will_not_have(site):
    site.install(
        """
        rules:
          - {name: mend, rewrite: {+Class: {from: old, to: new}}}
          - {name: old, sees: edited, match: {job: {+Class: old}}, refuse: Too old.}
        """
    )
    ad = site.submit(JOB.format('+Class = "old"'), bare=True).ad
    made = Export(site).materialize(ad, ad)
    assert (made.value(REFUSAL), made.value("Class")) == (None, "new")


def test_a_forged_mark_lets_no_one_charge_a_strangers_group(site):
    rule = "{name: r, mandatory: true, accounting: {group: 'g_{group}', requested: if-member}}"
    site.install(f"export: {{to: {site.root}}}\nrules: [{rule}]")
    ad = Export(site).submit(JOB.format('accounting_group = theirs\n+SubmitShim = "applied"'))
    assert "may not charge the accounting group theirs" in ad.value(REFUSAL)
