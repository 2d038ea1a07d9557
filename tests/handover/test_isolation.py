"""A rule changes what it says, on the jobs that it matches, and nothing else: the cases with a name."""

import json
import os

import pytest

from condor_submit_shim.base import limits

from support.harness import admin, whole
from support.samples import CONFIG

AB = "executable = $(e)\n{}\nqueue e in a b\n"


def on(program, actions):
    return f"{{name: {program}, match: {{executable: {program}}}, {actions}}}"


def rules(*rules):
    return f"rules: [{', '.join(rules)}]"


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
    expected = [site.alone(it, f"{own}\n{by_hand}" if it == program else own) for it in "ab"]
    assert (list(map(whole, result.ads)), result.err) == (expected, "")


def test_many_jobs_keep_their_own_numbers_and_rows(each_site):
    each_site.install(rules(on("a", "set: {+Out: fixed, max_retries: 1}")))
    rows = "".join(f"{'ab'[n % 2]} r{n}\n" for n in range(30))
    result = each_site.submit(f"executable = $(e)\noutput = $(x).$(Process)\nqueue 2 e,x from (\n{rows})\n")
    assert result.values("Out") == ["fixed" if n % 4 < 2 else f"r{n // 2}.{n}" for n in range(60)]
    assert result.values("JobMaxRetries") == [1, 1, None, None] * 15


@pytest.mark.several_queues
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
    assert report["notes"] == [] and "MY.JobMaxRetries" in " ".join(report["command"])


@pytest.mark.parametrize(
    "setting", ["universe: local", "+JobUniverse: 12", "deferral_time: 5", "max_idle: 1"]
)
def test_what_holds_for_a_whole_cluster_follows_on_error(each_site, setting):
    policy = rules(on("a", f"set: {{{setting}, arguments: -v}}"), "{name: all, set: {+All: 1}}")
    result = each_site.install(policy).submit(AB.format(""))
    expected = [each_site.alone("a", "arguments = -v\n+All = 1"), each_site.alone("b", "+All = 1")]
    assert list(map(whole, result.ads)) == expected
    assert each_site.records[-1]["warnings"] == [
        "the shim cannot know how to make this change for only some jobs of a cluster [a]"
    ]
    assert each_site.switch_to(policy, "on_error: refuse").submit(AB.format("")).status == 1


def test_an_invalid_job_gets_the_real_binarys_error(each_site):
    each_site.install(rules(on("a", "set: {arguments: -v}")), "on_error: refuse")
    each_site.write("job.sub", AB.format("notification = sometimes"))
    assert "Notification must be" in each_site.same_as_bare("job.sub").err


def test_a_folder_for_each_job_is_no_obstacle(each_site):
    each_site.install(rules(on("a", "set: {max_retries: 1}"))).write("d0/keep", "")
    each_site.write("d1/keep", "")
    result = each_site.submit("executable = $(e)\ninitialdir = d$(Process)\nqueue e in a b\n")
    assert (result.values("JobMaxRetries"), each_site.undecided) == ([1, None], [])


@pytest.mark.several_queues
def test_our_dry_runs_do_not_run_a_users_command_again(each_site):
    each_site.install(rules(on("a", "set: {arguments: -v}")))
    each_site.write("count", "#!/bin/sh\necho x >> runs\n").chmod(0o755)
    result = each_site.submit("include command : ./count\nexecutable = a\nqueue\nexecutable = b\nqueue\n")
    assert ([text or "" for text in result.values("Args")], each_site.undecided) == (["-v", ""], [])
    assert (each_site.work / "runs").read_text() == "x\n"


def test_the_sites_credential_producer_is_not_started_for_a_question(site):
    site.write("producer", f"#!/bin/sh\ntouch {site.work}/produced\n").chmod(0o755)
    site.install(rules(on("a", "set: {arguments: -v}"))).write("job.sub", AB.format(""))
    site.configure(f"SEC_CREDENTIAL_PRODUCER = {site.work}/producer")
    assert json.loads(admin("explain", "--json", "--", "job.sub").out)["notes"] == []
    assert not os.path.exists("produced")


@pytest.mark.parametrize("program", "ab")
@pytest.mark.parametrize(
    ("own", "value"),
    [("1GB, 2GB", "3GB"), ("$(n)GB, 2GB", "3GB"), ("1GB", "3GB, 4GB"), ("1GB, 2GB", "3GB, 4GB")],
)
def test_a_job_gets_no_retries_from_the_other(site, program, own, value):
    site.configure(CONFIG).install(rules(on(program, f"set: {{request_memory: '{value}'}}")))
    lines = f"arguments = $(n)\nrequest_memory = {own}"
    result = site.submit(f"executable = $(e)\n{lines}\nqueue e, n from (\na 1\nb 1\n)\n")
    expected = [
        site.alone(it, f"n = 1\n{lines}\n" + f"request_memory = {value}" * (it == program)) for it in "ab"
    ]
    assert (list(map(whole, result.ads)), result.err) == (expected, "")


@pytest.mark.parametrize("key", ["request_cpus", "request_gpus", "request_memory", "request_disk"])
@pytest.mark.parametrize(
    ("program", "own", "value"), [("a", "undefined", "3"), ("a", "$(n)", "3"), ("b", "3", "undefined")]
)
def test_a_request_of_undefined_takes_nothing_from_the_other_job(each_site, key, program, own, value):
    site = each_site.configure(CONFIG).install(rules(on(program, f"set: {{{key}: {value}}}")))
    lines = f"arguments = $(n)\n{key} = {own}"
    result = site.submit(f"executable = $(e)\n{lines}\nqueue e, n from (\na undefined\nb undefined\n)\n")
    changed = {program: f"{key} = {value}"}
    expected = [site.alone(it, f"n = undefined\n{lines}\n{changed.get(it, '')}") for it in "ab"]
    assert (list(map(whole, result.ads)), result.err) == (expected, "")
