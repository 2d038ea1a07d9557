"""A rule changes what it says, on the jobs that it matches, and nothing else: the cases with a name."""

import json
import os

import pytest
from harness import PLATFORMS, admin
from test_exact import CONFIG, whole

from condor_submit_shim.base import limits
from condor_submit_shim.submission.submitter import Submitter

AB = "executable = $(e)\n{}\nqueue e in a b\n"
JOB = "executable = a\n{}\nqueue\n"


def on(program, actions):
    return f"{{name: {program}, match: {{executable: {program}}}, {actions}}}"


def rules(*rules):
    return f"rules: [{', '.join(rules)}]"


def alone(site, program, lines):
    return whole(site.submit(f"executable = {program}\n{lines}\nqueue\n", bare=True).ad)


@pytest.mark.parametrize(
    ("program", "setting", "by_hand", "own"),
    [
        ("a", "accounting_group: gpu, arguments: -v", "accounting_group = gpu\narguments = -v", ""),
        (
            "a",
            "environment: A=1, output: o, max_retries: 2",
            "environment = A=1\noutput = o\nmax_retries = 2",
            "",
        ),
        ("b", "+OnExitRemove: true", "+OnExitRemove = true", "max_retries = 3"),
        ("b", "output: 'o.$(Cluster)'", "output = o.$(Cluster)", ""),
        ("a", "rank: 1", "rank = 1", ""),
        ("b", "+RequestMemory: 5", "+RequestMemory = 5", "m = 2*4\nrequest_memory = $INT(m)M"),
        ("a", "+JobLeaseDuration: 60", "+JobLeaseDuration = 60", "job_lease_duration = 1200"),
        ("a", "Flavour: hot", "Flavour = hot", "getenv = true"),
        ("a", "+Environment: X=1", '+Environment = "X=1"', "getenv = true"),
        ("a", "+Args: x", '+Args = "x"', 'arguments = $(DOLLAR)(e) é\\"$$(Name) $(Cluster)'),
    ],
)
def test_the_other_job_stays_as_it_was(each_site, program, setting, by_hand, own):
    site = each_site.configure(CONFIG).install(rules(on(program, f"set: {{{setting}}}")))
    result = site.submit(AB.format(own))
    expected = [alone(site, it, f"{own}\n{by_hand}" if it == program else own) for it in "ab"]
    assert (list(map(whole, result.ads)), result.err) == (expected, "")


def test_many_jobs_keep_their_own_numbers_and_rows(each_site):
    each_site.install(rules(on("a", "set: {+Out: fixed, max_retries: 1}")))
    rows = "".join(f"{'ab'[n % 2]} r{n}\n" for n in range(30))
    result = each_site.submit(f"executable = $(e)\noutput = $(x).$(Process)\nqueue 2 e,x from (\n{rows})\n")
    assert result.values("Out") == ["fixed" if n % 4 < 2 else f"r{n // 2}.{n}" for n in range(60)]
    assert result.values("JobMaxRetries") == [1, 1, None, None] * 15


def test_a_statement_without_jobs_is_not_asked_about(each_site):
    each_site.install(rules(on("a", "set: {arguments: -v}")))
    result = each_site.submit(AB.format("") + "universe = local\nqueue e matching none*\n")
    assert [bool(it) for it in result.values("Args")] == [True, False]
    assert each_site.records[-1]["event"] == "handed-over"


def test_a_job_factory_is_given_each_jobs_requirements(site):
    """It would give all jobs the first one's, with or without its GPU clause."""
    site.install(rules(on("a", "set: {request_gpus: 1}")))
    for lines, is_restated in {"": False, "max_materialize = 9": True}.items():
        site.write("job.sub", AB.format(f"request_gpus = 0\n{lines}"))
        report = json.loads(admin("explain", "--json", "--", "job.sub").out)
        assert ("MY.Requirements" in " ".join(report["command"])) == is_restated


def test_rows_that_have_no_say_are_not_asked_about(site):
    count = limits.DRY_RUN_JOBS + 1
    site.install(rules(on("a", "set: {max_retries: 1}")))
    site.write("rows", "".join(f"{'ab'[n % 2]} {n}\n" for n in range(count)))
    site.write("job.sub", "executable = $(e)\narguments = $(x)\nqueue e,x from rows\n")
    report = json.loads(admin("explain", "--json", "--", "job.sub").out)
    assert report["notes"] == [] and "MY.JobMaxRetries" in report["command"][2]


@pytest.mark.parametrize(
    "setting", ["universe: local", "+JobUniverse: 12", "deferral_time: 5", "max_idle: 1"]
)
def test_what_holds_for_a_whole_cluster_follows_on_error(each_site, setting):
    policy = rules(on("a", f"set: {{{setting}, arguments: -v}}"), "{name: all, set: {+All: 1}}")
    result = each_site.install(policy).submit(AB.format(""))
    expected = [alone(each_site, "a", "arguments = -v\n+All = 1"), alone(each_site, "b", "+All = 1")]
    assert list(map(whole, result.ads)) == expected
    assert each_site.records[-1]["warnings"] == [
        "the shim cannot know how to make this change for only some jobs of a cluster [a]"
    ]
    assert each_site.switch_to(policy, "on_error: refuse").submit(AB.format("")).status == 1


def test_an_invalid_job_gets_the_real_binarys_error(each_site):
    each_site.install(rules(on("a", "set: {arguments: -v}")), "on_error: refuse")
    each_site.write("job.sub", AB.format("notification = sometimes"))
    assert "Notification must be" in each_site.same_as_bare("job.sub").err


def test_a_users_command_runs_once_and_a_change_that_could_leak_is_not_made(each_site):
    each_site.install(rules(on("a", "set: {arguments: -v}")))
    each_site.write("count", "#!/bin/sh\necho x >> runs\n").chmod(0o755)
    result = each_site.submit("include command : ./count\nexecutable = a\nqueue\nexecutable = b\nqueue\n")
    assert not any(result.values("Args")) and each_site.records[-1]["event"] == "fault"
    assert (each_site.work / "runs").read_text() == "x\n"


def test_the_sites_credential_producer_is_not_started_for_a_question(site):
    site.write("producer", f"#!/bin/sh\ntouch {site.work}/produced\n").chmod(0o755)
    site.install(rules(on("a", "set: {arguments: -v}"))).write("job.sub", AB.format(""))
    site.configure(f"SEC_CREDENTIAL_PRODUCER = {site.work}/producer")
    assert json.loads(admin("explain", "--json", "--", "job.sub").out)["notes"] == []
    assert not os.path.exists("produced")


# `require` only narrows.

MACHINE = {"Cpus": 8, "GPUs": 1, "Fpgas": 1, "FileSystemDomain": "other", "Memory": 4000}


@pytest.mark.parametrize(
    ("clause", "fits", "too_much"),
    [
        ("TARGET.Cpus <= 16", "request_cpus = 8", "request_cpus = 12"),
        ("cpus <= 16", "request_cpus = 4 + 4", "request_cpus = 6 + 6"),
        ("Cpus <= 16", "+RequestCpus = 8", "+RequestCpus = 12"),
        ("TARGET.GPUs < 4", "request_gpus = 1", "request_gpus = 2"),
        ("Fpgas < 4", "request_fpgas = 1", "request_fpgas = 2"),
        ("TARGET.Memory > 1 && Disk > 1", "request_memory = 4000", "request_memory = 4001"),
        ('TARGET.FileSystemDomain != "x"', "", "should_transfer_files = no"),
        ("HasFileTransfer =!= 7", "", "should_transfer_files = no"),
        (
            "Cpus <= 16",
            "extra =\n+Requirements = $(extra)",
            "extra =\n+Requirements = $(extra)\nrequest_cpus = 12",
        ),
    ],
)
def test_a_default_clause_is_kept(each_site, clause, fits, too_much):
    each_site.install(f"rules: [{{name: r, require: '({clause}) && Banned =!= true'}}]")
    result = each_site.submit(JOB.format(fits))
    assert (result.ad.runs(**MACHINE), result.err) == ({"linux": "a"}, "")
    assert (
        result.ad.runs(**MACHINE, Banned=True)
        == {}
        == each_site.submit(JOB.format(too_much)).ad.runs(**MACHINE)
    )


def test_a_default_clause_that_the_user_has_lifted_stays_lifted(site):
    site.install("rules: [{name: r, require: TARGET.Cpus <= 16}]")
    ad = site.submit(JOB.format("request_cpus = 12\nrequirements = Cpus > 2")).ad
    assert (ad.runs(Cpus=8), ad.runs(Cpus=17)) == ({"linux": "a"}, {})


@pytest.mark.parametrize("hidden", ["x = 1", "requirements = Red", "+Requirements = Red"])
def test_each_statement_gets_its_own_clause_once_beside_a_command(each_site, hidden):
    each_site.install(rules("{name: all, require: Ours}", on("b", "require: OnlyB")))
    statements = "".join(f"executable = {it}\nuniverse = vanilla\nqueue\n" for it in "aba")
    result = each_site.submit(f"include command : echo {hidden}\n{statements}")
    counts = [[ad["Requirements"].count(word) for word in ("Ours", "OnlyB", "Red")] for ad in result.ads]
    assert counts == [[1, only_b, "Red" in hidden] for only_b in (0, 1, 0)]


# A command and its attribute are one value.


@pytest.mark.parametrize(
    ("action", "own", "by_hand"),
    [
        ("default: {+MaxTransferInputMB: 500}", "max_transfer_input_mb = 9", None),
        ("default: {max_transfer_input_mb: 500}", "MaxTransferInputMB = 9", None),
        ("default: {container_image: x.sif}", "universe = docker\ndocker_image = d", None),
        ("default: {arguments: x}", '+Args = "own"', None),
        ("default: {+LongJob: false, Flavour: x}", 'LongJob = true\n+Flavour = "own"', None),
        ("set: {max_retries: 1}", "+JobMaxRetries = 50", "max_retries = 1"),
        (
            "set: {Flavour: x, LongJob: true}",
            '+Flavour = "own"\n+LongJob = false',
            "Flavour = x\nLongJob = true",
        ),
        ("set: {output: o}", '+Out = "own"', "output = o"),
        ("set: {concurrency_limits: x}", "concurrency_limits_expr = 1", "concurrency_limits = x"),
        (
            "set: {container_image: x.sif}",
            "universe = container\ndocker_image = d",
            "universe = container\ncontainer_image = x.sif",
        ),
    ],
)
def test_either_spelling_is_the_value(each_site, action, own, by_hand):
    each_site.configure(CONFIG).install(f"rules: [{{name: r, {action}}}]")
    result = each_site.submit(JOB.format(own))
    assert (whole(result.ad), result.err) == (alone(each_site, "a", by_hand or own), "")


@pytest.mark.parametrize(
    ("condition", "lines"),
    [
        ("universe: local", "+JobUniverse = 12"),
        ("executable: sh", '+Cmd = "/bin/sh"'),
        ("executable: sh", "shell = ls"),
        ("has: max_retries", "+JobMaxRetries = 1"),
        ("grid_type: arc", 'universe = grid\ngrid_resource = batch pbs\n+GridResource = "arc x"'),
    ],
)
def test_a_condition_sees_the_value_that_wins(site, condition, lines):
    site.install(f"rules: [{{name: r, match: {{{condition}}}, refuse: 'no'}}]")
    assert (site.submit(JOB.format(lines)).status, site.submit(JOB.format("")).status) == (1, 0)


def test_a_shell_job_can_be_given_an_executable_or_arguments(site):
    for setting, by_hand in {
        "executable: b": "executable = b\narguments = \"-c 'ls -l'\"",
        "arguments: x": "executable = /bin/sh\ntransfer_executable = false\narguments = x",
    }.items():
        result = site.install(f"rules: [{{name: r, set: {{{setting}}}}}]").submit("shell = ls -l\nqueue\n")
        assert (whole(result.ad), result.err) == (alone(site, "a", by_hand), "")


# The host as it really is.


def test_settings_from_the_environment_count_in_any_letter_case(site):
    site.install(
        rules(
            "{name: u, match: {universe: local}, refuse: u}", "{name: s, unless: {schedd: local}, refuse: s}"
        )
    )
    site.record_instead()
    site.write("job.sub", JOB.format(""))
    assert site.run("job.sub").status == 0
    assert "[u]" in site.run("job.sub", env={"_condor_Default_Universe": "local"}).err
    assert "[s]" in site.run("job.sub", env={"_condor_schedd_host": "far"}).err
    assert "[s]" in site.run("-address", "<127.0.0.1:1>", "job.sub").err


def test_the_schedd_does_not_expand_a_groups_name(site, monkeypatch):
    site.install(
        """
        rules:
          - name: r
            accounting: {group: "g_{group}"}
            set: {+G: "{group}", +Live: "$$(OpSys)", +E: {expr: 'size("a{group}")'}, arguments: "{group}"}
        """
    )
    monkeypatch.setattr(Submitter, "current", lambda: Submitter("u", ["x$$(OpSys)"]))
    site.write("job.sub", JOB.format(""))
    ad = site.dry_run(
        *json.loads(admin("explain", "--json", "--", "job.sub").out)["command"][1:], bare=True
    ).ad
    assert [ad.value(it) for it in ("AccountingGroup", "G", "E")] == ["g_x$$(OpSys).u", "x$$(OpSys)", 11]
    assert {name: text for name, text in ad.items() if "$$(" in text} == {
        "Live": '"$$(OpSys)"',
        "Args": '"x$$(DOLLARDOLLAR)(OpSys)"',
    }


# `builds`

BUILDS = "rules: [{name: r, match: {executable: a}, builds: {linux: a.x86, arm: a.arm}}]"
SIZES = ("ExecutableSize", "ImageSize", "DiskUsage", "TransferInputSizeMB")


@pytest.mark.parametrize(
    "lines", ["", "transfer_input_files = data, d\ninput = data", "image_size = 7\ndisk_usage = 8"]
)
def test_the_largest_build_is_counted(each_site, lines):
    for name, size in {"a.x86": 1, "a.arm": 5_000_000, "data": 2_000_001, "d/one": 1025, "d/two": 1}.items():
        each_site.write(name, b"x" * size)
    ours = each_site.install(PLATFORMS, BUILDS).submit(AB.format(lines)).ads
    for ad, program in zip(ours, ("a.arm", "b")):
        expected = alone(each_site, program, lines)
        assert all(ad[name] == expected[name.lower()] for name in SIZES if name.lower() in expected), (
            ad,
            expected,
        )
    assert len(ours) == 2


@pytest.mark.parametrize(
    ("requirements", "runs"), [('TARGET.Arch == "aarch64"', {"arm": "a.arm"}), ("true", {"linux": "a.x86"})]
)
def test_a_spooled_job_gets_the_first_build_that_it_can_use(each_site, requirements, runs):
    each_site.install(PLATFORMS, BUILDS).script("a.x86", "a.arm")
    assert each_site.submit(JOB.format(f"requirements = {requirements}"), "-spool").ad.runs() == runs


def test_a_file_inside_an_image_is_not_judged(site):
    site.install(PLATFORMS, "rules: [{name: r, run_on: arm}]")
    for lines, warns in {"container_image = docker://x": False, "": True}.items():
        assert ("[wrong-binary]" in site.on_terminal(f"executable = /bin/sh\n{lines}\nqueue\n").err) == warns
