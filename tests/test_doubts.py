"""Nothing slips through a doubt: what the shim cannot know costs that one change, and is on record."""

import os

import htcondor2
import pytest
from harness import GROUP, ME, admin

from condor_submit_shim.base.host import Host
from condor_submit_shim.policy import compiled
from condor_submit_shim.submission.arguments import parse_arguments
from condor_submit_shim.submission.job import Job, JobId
from condor_submit_shim.submission.submission import Submission

NO_B = "{name: no-b, mandatory: true, match: {executable: b}, refuse: not b}"


def as_version(site, *version):
    data = compiled.load(str(site.state)).data
    site.state.write_bytes(compiled.dump(data | {"host": data["host"] | {"version": version}}))
    return site


@pytest.mark.parametrize(
    "later",
    ["job_lease_duration = 1200\nexecutable = a", "x = $(y)\ny = $(x)\nexecutable = $(x)"],
    ids=["a change that is hard to hand over", "a limit"],
)
def test_a_refusal_stands_whatever_follows(site, later):
    site.install(f"rules: [{NO_B}, {{name: r, match: {{executable: a}}, set: {{+JobLeaseDuration: 60}}}}]")
    site.record_instead()
    result = site.submit(f"executable = b\nqueue\n{later}\nqueue\n")
    assert (result.status, result.out, result.err) == (1, "", "condor_submit: refused: not b [no-b]\n")


def test_a_refused_submission_never_starts_the_real_binary(site):
    site.install(f"rules: [{NO_B}, {{name: r, match: {{executable: a}}, set: {{arguments: -v}}}}]")
    site.record_instead()
    (site.bin / "condor_submit_real").write_text(f"#!/bin/sh\ntouch {site.work}/started\nexit 1\n")
    result = site.submit("executable = $(e)\nqueue e in a other b\n")
    assert (result.status, result.err) == (1, "condor_submit: refused: not b [no-b]\n")
    assert not os.path.exists("started")


def test_a_debug_trace_that_cannot_be_written_changes_nothing(site):
    site.install(f"rules: [{NO_B}, {{name: r, match: {{executable: a}}, set: {{+X: 1}}}}]")
    with open("/dev/full", "w") as full:
        assert site.submit("executable = b\nqueue\n", "--shim-debug", stderr=full).status == 1
        assert site.submit("executable = a\nqueue\n", "--shim-debug", stderr=full).values("X") == [1]


def test_a_folder_is_included_as_an_empty_file(each_site):
    each_site.install(f"rules: [{NO_B}]").write("conf/keep", "")
    job = "include ifexist : conf/$(empty)\ninclude : conf\nexecutable = {}\nqueue\n"
    assert [each_site.submit(job.format(it)).status for it in "ab"] == [0, 1]


@pytest.mark.parametrize(
    "lines", ["", "include ifexist : nothing"], ids=["a dry run tells", "HTCondor is told to stop"]
)
def test_what_the_reader_wrongly_thinks_invalid_does_not_slip_through(site, lines):
    """Told that HTCondor is older than it is, the reader rejects `queue from table`."""
    site.write("t.csv", "e\nb\n")
    job = f"{lines}\nexecutable = $(e)\nqueue from table t.csv\n"
    result = as_version(site.install(f"on_error: refuse\nrules: [{NO_B}]"), 10, 1, 0).submit(job)
    assert (result.status, result.ads) == (1, []) and "refused: the shim cannot read the jobs" in result.err
    assert len(as_version(site.install(f"rules: [{NO_B}]"), 10, 1, 0).submit(job).ads) == 1


@pytest.mark.parametrize(
    "job",
    [
        "bad words\nqueue\n",
        "queue\nbad words\n",
        "queue x from nothing\n",
        "include : nothing\nqueue\n",
        "request_memory += 1\nqueue\n",
    ],
)
def test_what_is_invalid_gets_the_real_binarys_error(each_site, job):
    each_site.install(f"on_error: refuse\nrules: [{NO_B}]").write("job.sub", f"executable = a\n{job}")
    assert each_site.same_as_bare("job.sub").status == 1
    assert each_site.same_as_bare("-", input=f"executable = a\n{job}").status == 1


def test_an_invalid_description_runs_its_command_once(site):
    site.install(f"on_error: refuse\nrules: [{NO_B}]").write("count", "#!/bin/sh\necho x >> runs\n").chmod(
        0o755
    )
    assert "Failed to parse" in site.submit("include command : ./count\nbad words\nqueue\n").err
    assert (site.work / "runs").read_text() == "x\n"


@pytest.mark.parametrize("operator", ["+=", "+,=", "+;=", "+&&=", "+||=", "+*="])
@pytest.mark.parametrize("before", ["", "x =", "y = 1\nx = a $(y)"])
def test_extending_a_macro_as_the_newest_bindings_do(operator, before):
    submission = Submission(parse_arguments(["job.sub"]), ME, Host("h", (25, 11, 0), {}, ""), {})
    submission.text = f"{before}\nX {operator} b\nx  {operator}$(y:c)\nqueue\n"
    submission.read()
    assert Job(submission, JobId(0)).value("x") == htcondor2.Submit(submission.text).expand("x")


@pytest.mark.parametrize(("version", "status"), [((25, 13, 2), 0), ((25, 14, 0), 1)])
def test_from_25_14_a_new_executable_starts_no_cluster(site, version, status):
    site.install("rules: [{name: r, match: {universe: local, executable: b}, refuse: 'no'}]")
    as_version(site, *version).record_instead()
    assert (
        site.submit(
            "universe = local\nexecutable = a\nqueue\nuniverse = vanilla\nexecutable = b\nqueue\n"
        ).status
        == status
    )


def test_doctor_says_when_htcondor_is_newer_than_any_tested(site):
    assert "newer than" not in admin("doctor", "--bindir", site.install().bin).out
    assert (
        "HTCondor 26.0.1 is newer than any tested version (25.14)"
        in admin("doctor", "--bindir", as_version(site, 26, 0, 1).bin).out
    )


@pytest.mark.parametrize("mode", ["override", "keep"])
@pytest.mark.parametrize(
    ("hidden", "group"), [("nice_user = false", GROUP), ("NiceUser = true", "nice-user")]
)
def test_a_hidden_nice_user_is_charged_for_what_it_says(each_site, mode, hidden, group):
    each_site.install(
        f"rules: [{{name: r, mandatory: true, accounting: {{group: 'group_{{group}}', requested: {mode}}}}}]"
    )
    result = each_site.submit(f"executable = a\ninclude command : echo {hidden}\nqueue\n")
    assert (result.values("AccountingGroup"), result.err) == ([f"{group}.{ME.user}"], "")


def test_a_wrapper_is_never_handed_its_own_name(each_site):
    each_site.install("rules: [{name: wrap, set: {executable: other, arguments: $(executable), +X: 1}}]")
    for lines, expected in {"": ("other", "a"), "include command : echo x = 1": ("a", None)}.items():
        ad = each_site.submit(f"executable = a\n{lines}\nqueue\n").ad
        assert (os.path.basename(ad.value("Cmd")), ad.value("Args"), ad.value("X")) == (*expected, 1)
    assert each_site.records[-1]["warnings"] == [
        "the shim cannot know what $(executable) stands for in arguments [wrap]"
    ]


def test_a_value_can_extend_its_own_unknown_text(each_site):
    each_site.install("rules: [{name: r, set: {arguments: $(arguments) -v}}]")
    result = each_site.submit("executable = a\ninclude command : echo arguments = own\nqueue\n")
    (doubt,) = each_site.records[-1]["warnings"]
    assert result.values("Args") == ["own -v"] and doubt.endswith("which would beat arguments [r]")


def test_a_change_that_could_not_be_taken_back_is_not_made(each_site):
    each_site.install("rules: [{name: r, match: {executable: a}, set: {+X: 1}}]")
    result = each_site.submit("include command : echo +X = 2\nexecutable = a\nqueue\nexecutable = b\nqueue\n")
    assert (result.values("X"), each_site.records[-1]["event"]) == ([2, 2], "fault")


@pytest.mark.parametrize("rule", ["match: {has: +P}, set: {+X: 1}", "default: {+P: 1}"])
def test_a_variable_from_a_command_is_not_guessed(site, rule):
    site.install(f"rules: [{{name: r, {rule}}}]")
    result = site.submit("executable = a\n+P = $(p)\nqueue x,p from echo 1 |\n")
    assert (result.ad.value("X"), site.records[-1]["event"]) == (None, "fault")


def test_a_statement_without_jobs_lends_no_universe(each_site):
    each_site.install("rules: [{name: r, match: {universe: local}, set: {+Local: true}}]")
    job = "executable = a\nuniverse = {}\nqueue x {}\nuniverse = {}\nqueue\n"
    for first, second in (("local", "vanilla"), ("vanilla", "local")):
        ad = each_site.submit(job.format(first, "matching none*", second)).ad
        assert bool(ad.value("Local")) == (ad.value("JobUniverse") == 12) == (second == "local")
    each_site.submit(job.format("local", "from true |", "vanilla"))
    assert each_site.records[-1]["event"] == "fault"


@pytest.mark.parametrize(
    ("command", "attribute", "queue"),
    [("max_retries", "JobMaxRetries", "queue\n"), ("request_memory", "RequestMemory", "queue\nqueue\n")],
)
def test_an_attribute_in_a_commands_output_does_not_beat_a_rule_unnoticed(site, command, attribute, queue):
    rules = f"rules: [{{name: r, mandatory: true, set: {{{command}: 1}}}}]"
    job = f"executable = a\ninclude command : echo +{{}} = 50\n{queue}"
    assert set(site.install(rules).submit(job.format("Other")).values(attribute)) == {1}
    doubt = f"whether the output of `include command` sets +{attribute}, which would beat {command}"
    assert site.records[-1]["warnings"] == [f"the shim cannot know {doubt} [r]"]
    refused = site.switch_to("on_error: refuse", rules).submit(job.format(attribute))
    assert (refused.status, refused.ads) == (1, []) and doubt in refused.err
