"""What the shim cannot know costs that one change, and is on record."""

import os

import pytest

NO_B = "{name: no-b, mandatory: true, match: {executable: b}, refuse: not b}"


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


@pytest.mark.parametrize(
    "lines", ["", "include ifexist : nothing"], ids=["a dry run tells", "HTCondor is told to stop"]
)
def test_what_the_reader_wrongly_thinks_invalid_does_not_slip_through(site, lines):
    """Told that HTCondor is older than it is, the reader rejects `queue from table`."""
    site.write("t.csv", "e\nb\n")
    job = f"{lines}\nexecutable = $(e)\nqueue from table t.csv\n"
    result = site.install(f"on_error: refuse\nrules: [{NO_B}]").pretend_version(10, 1, 0).submit(job)
    assert (result.status, result.ads) == (1, []) and "refused: the shim cannot read the jobs" in result.err
    assert len(site.install(f"rules: [{NO_B}]").pretend_version(10, 1, 0).submit(job).ads) == 1


@pytest.mark.parametrize(
    "job",
    [
        "bad words\nqueue\n",
        "queue\nbad words\n",
        "queue x from nothing\n",
        "include : nothing\nqueue\n",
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


JOB = "executable = a\nqueue\n"
RULES = "rules: [{name: all, set: {+All: 1}}, {name: some, match: {executable: a}, set: {+Some: 1}}]"


def test_a_value_that_cannot_be_known(site):
    job = "executable = $RANDOM_CHOICE(a,a)\nqueue\n"
    result = site.install(RULES).submit(job)
    assert (result.ad.value("All"), result.ad.value("Some"), result.err) == (1, None, "")
    assert site.records[-1]["event"] == "fault" and list(site.records[-1])[-1] == "kinds"

    result = site.install(RULES, "on_error: refuse").submit(job)
    assert (result.status, result.out) == (1, "")
    assert "cannot know the value of $RANDOM_CHOICE()" in result.err and "[some]" in result.err
    assert site.submit("arguments = $RANDOM_CHOICE(1,2)\n" + JOB).values("Some") == [1]
    site.write("job.sub", "bad words\n")
    assert "Failed to parse" in site.same_as_bare("job.sub").err
