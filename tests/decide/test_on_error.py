"""What the shim cannot know costs that one change, and is on record."""

import os

import pytest

from support.harness import ME, admin_json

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
    assert site.install(f"rules: [{NO_B}]").pretend_version(10, 1, 0).submit(job).status == 1
    lenient = NO_B.replace("true,", "true, on_error: submit,")
    assert len(site.install(f"rules: [{lenient}]").pretend_version(10, 1, 0).submit(job).ads) == 1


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


BIG = "match: {job: {request_memory: {above: 4GB}}}"
OPEN = "executable = a\nrequest_memory = TARGET.Memory\nqueue\n"
BOMB = "m0 = x\n" + "".join(f"m{n + 1} = $(m{n})$(m{n})\n" for n in range(15))


@pytest.mark.parametrize(
    ("policy", "rule", "status"),
    [
        ("", "refuse: big", 0),
        ("on_error: submit", "mandatory: true, refuse: big", 1),
        ("on_error: refuse", "mandatory: true, on_error: submit, refuse: big", 0),
        ("on_error: submit", "on_error: refuse, set: {+Big: 1}", 1),
        ("on_error: refuse", "mandatory: true, on_error: refuse, warn: big", 0),
        ("mode: observe", "mandatory: true, mode: enforce, refuse: big", 1),
    ],
)
def test_each_rule_has_its_own_on_error(site, policy, rule, status):
    assert site.install(policy, f"rules: [{{name: r, {BIG}, {rule}}}]").submit(OPEN).status == status
    assert [name for name, _ in site.undecided] == ["r"]


def test_the_refusal_has_the_cause_and_the_way_out_once(site):
    site.install(f"rules: [{', '.join(f'{{name: {n}, mandatory: true, {BIG}, refuse: big}}' for n in 'rs')}]")
    assert site.submit(OPEN).err == (
        "condor_submit: refused: the shim cannot know how large request_memory will be: it is an expression "
        "that only the pool can evaluate; this site refuses such jobs. Give request_memory a plain number, "
        "or bound it with min({YOUR_EXPRESSION, NUMBER}) [r]\n"
    )
    assert site.submit(OPEN, "--no-shim").status == 1
    assert site.submit(OPEN.replace("TARGET.Memory", "min({TARGET.Memory, 4096})")).status == 0


@pytest.mark.parametrize("job", [OPEN, "include : job.sub\n"], ids=["a value", "the description"])
@pytest.mark.parametrize(("policy", "rule"), [("mode: observe", ""), ("", "mode: observe,")])
def test_observe_mode_records_what_it_would_refuse(site, policy, rule, job):
    site.install(policy, f"rules: [{{name: r, {rule} mandatory: true, {BIG}, refuse: big}}]").write(
        "job.sub", job
    )
    site.same_as_bare("job.sub", changed=set())
    assert sum(it.startswith("would refuse: the shim cannot") for it in site.records[-1]["warnings"]) == 1


def test_past_a_limit_a_mandatory_rule_that_needs_the_job_refuses(site):
    job = f'executable = a\n{BOMB}+Long = "$(m15)"\nqueue\n'
    tag = "{name: tag, mandatory: true, match: {executable: a}, set: {+Tag: 1}}"
    long = "name: long, match: {job: {+Long: 'x*'}}, set: {+IsLong: 1}"
    ad = site.install(f"rules: [{{{long}}}, {tag}]").submit(job).ad
    assert (ad.value("Tag"), ad.value("IsLong")) == (1, None)
    assert [name for name, _ in site.undecided] == ["long"]
    result = site.install(f"rules: [{{{long}, mandatory: true}}, {tag}]").submit(job)
    assert result.status == 1 and "10000 substitutions; this site refuses such jobs. Make" in result.err


def test_too_many_numbered_jobs_cost_only_the_rule_that_reads_their_numbers(site):
    site.install(
        "rules: [{name: n, match: {job: {+N: 3}}, set: {+Three: 1}},",
        "{name: tag, mandatory: true, match: {executable: a}, set: {+Tag: 1}}]",
    ).record_instead()
    assert "MY.Tag = 1" in site.submit("executable = a\n+N = $(Process)\nqueue 2000000\n").out
    assert [name for name, _ in site.undecided] == ["n"]


def test_a_lost_table_costs_only_the_rules_that_use_it(site):
    table = f"tables: {{t: {{{', '.join(f'k{n}: {n}' for n in range(300))}}}}}"
    rules = "rules: [{name: t, set: {+T: '{t[job.+K]}'}}, {name: a, match: {executable: a}, set: {+A: 1}}]"
    site.install(table, rules)
    for file in site.bin.glob(".*.table-*"):
        file.unlink()
    ad = site.submit('+K = "k7"\n' + JOB).ad
    assert (ad.value("T"), ad.value("A")) == (None, 1)
    assert [(name, "the table t" in message) for name, message in site.undecided] == [("t", True)]


@pytest.mark.parametrize("own", ["", "accounting_group = rich\n"])
def test_a_user_whom_the_table_lacks_can_charge_nobody(site, own):
    rule = "{name: charge, mandatory: true, accounting: {group: '{accounts[group]}'}}"
    result = site.install("tables: {accounts: {other: poor}}", f"rules: [{rule}]").submit(own + JOB)
    assert result.status == 1 and f"the table accounts has no entry for {ME.group};" in result.err
    assert (
        admin_json("check", site.policy, "--against", site.work)[1]["against"]["rules"]["charge"]["unsure"]
        == 1
    )


@pytest.mark.parametrize(
    ("value", "lines", "status"),
    [
        ("{job.+Wanted}", "", 0),
        ("{job.+Wanted}", "+Limit = 9", 1),
        ("{limits[job.+Wanted]}", "", 0),
        ("{limits[job.+Wanted]}", '+Wanted = "long"', 1),
        ("{limits[job.+Wanted]|user}", '+Wanted = "long"', 0),
        ("{limits[job.+Wanted]}", '+Wanted = "short"\n+Limit = 9', 0),
    ],
)
def test_a_missing_value_is_a_doubt_if_a_table_lacks_it_or_the_users_own_would_stand(
    site, value, lines, status
):
    site.install(
        "tables: {limits: {short: 1}}", f"rules: [{{name: r, mandatory: true, set: {{+Limit: '{value}'}}}}]"
    )
    assert site.submit(f"{lines}\n{JOB}").status == status
    assert len(site.undecided) == status
