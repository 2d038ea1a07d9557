"""The record's fields."""

import json

import pytest

from condor_submit_shim.admin.compiler.source import read_source

from support import generators
from support.cases import check_each
from support.harness import ME, admin
from support.hosts import several_queues

RULE = "rules: [{name: r, set: {+X: 1}}]"
QUEUES = {
    "queue": 1,
    "queue 2*3": 6,
    "queue 2 x in (a, b c)": 6,
    "queue x in [1::2] (a b c d e)": 2,
    "queue x,y from (\n1 2\n3 4\n)": 2,
    "queue 2 x from rows": 6,
    "queue x from large": None,
    "queue x from echo a |": None,
    "queue x matching ro*": None,
    "queue $RANDOM_INTEGER(1,2)": None,
}


@pytest.mark.parametrize(("queue", "count"), [*QUEUES.items(), several_queues("queue 7\nqueue 2", 9)])
def test_jobs_are_counted_where_that_is_cheap(each_site, queue, count):
    each_site.install(RULE).write("rows", "a\nb\nc\n")
    each_site.write("large", ("x" * 1000 + "\n") * 200)
    result = each_site.submit(f"executable = a\narguments = $(x) $(y)\n{queue}\n")
    assert (result.status, each_site.records[-1]["jobs"]) == (0, count)
    assert count in (None, len(result.ads))


def test_rows_that_a_rule_has_read_are_counted(site):
    site.install("rules: [{name: r, match: {executable: a}, set: {+X: 1}}]").write(
        "large", f"a {'x' * 999}\n" * 200
    )
    site.submit("executable = $(x)\nqueue x, arguments from large\n")
    site.submit("executable = $(x)\nqueue x matching (a b)\n")
    assert [record["jobs"] for record in site.records] == [200, 2]


def test_a_count_is_the_real_binarys(each_site, seeds):
    generators.prepare(each_site.install(RULE))

    def check(case):
        result = each_site.submit(case.text.encode(), *case.words)
        jobs = each_site.records[-1]["jobs"]
        if jobs is None:
            assert result.status or case.has("matching"), "it could have counted"
        else:  # the real binary stops at the first job that it finds fault with
            assert jobs >= len(result.ads) if result.status else jobs == len(result.ads)

    check_each([generators.case(f"count {seed}") for seed in seeds], check)


@pytest.mark.parametrize("is_damaged", [False, True])
def test_dry_runs_are_marked(site, is_damaged):
    site.install(RULE).write("job.sub", "executable = a\nqueue\n")
    site.record_instead()
    if is_damaged:
        site.state.write_text("x")
    for words in (["-dry-run", "-"], ["-dump", "out"], []):
        site.run(*words, "job.sub")
    assert [record["dry_run"] for record in site.records] == [True, True, False]


def test_the_digest_follows_the_policy_in_force_and_its_tables(site):
    def digest():
        site.submit("executable = a\nqueue\n")
        return site.records[-1]["policy"]

    table = site.write("names.txt", "a\n")
    site.install(f"version: 2\ntables: {{names: {table}}}", RULE)
    first = digest()
    table.write_text("b\n")
    assert len(first) == 12 and digest() == first
    assert admin("reload").status == 0 and digest() != first
    site.state.write_text("x")
    assert digest() is None


def test_each_message_has_its_kind(site):
    site.install(
        """
        version: 2
        rules:
          - {name: a, warn: careful}
          - {name: b, refuse: never}
          - {name: c, mode: observe, refuse: soon}
          - {name: d, match: {job: {+X: 1}}, warn: unsure}
        """
    )
    site.submit("executable = a\n+X = $RANDOM_INTEGER(1,2)\nqueue\n")
    (record,) = site.records
    assert record["kinds"] == ["refusal", "undecided", "warning", "note"]
    assert [message[-3:] for message in record["warnings"]] == ["[b]", "[d]", "[a]", "[c]"]


JOB = "executable = a\nqueue\n"
RULES = "rules: [{name: all, set: {+All: 1}}, {name: some, match: {executable: a}, set: {+Some: 1}}]"
FIELDS = [
    "timestamp",
    "event",
    "user",
    "host",
    "file",
    "rules",
    "changes",
    "warnings",
    "jobs",
    "dry_run",
    "policy",
]


def test_the_audit_record(site):
    site.install(
        f"submit_host: ap1\naudit: {site.root}/{{user}}.log",
        RULES.replace("+Some: 1", "environment: K=secret"),
    )
    site.submit('arguments = secret\nrequirements = T == "secret"\n' + JOB, "-a", "+Key = 0 // secret")
    (line,) = (site.root / f"{ME.user}.log").read_text().splitlines()
    record = json.loads(line)
    assert list(record) == FIELDS and "secret" not in line
    assert {**record, "timestamp": ""} == {
        "timestamp": "",
        "event": "handed-over",
        "user": ME.user,
        "host": "ap1",
        "file": str(site.work / "job.sub"),
        "rules": ["all", "some"],
        "changes": [
            {"rule": "all", "key": "+All", "value": "1", "observed": False},
            {"rule": "some", "key": "environment", "value": None, "observed": False},
        ],
        "warnings": [],
        "jobs": 1,
        "dry_run": True,
        "policy": read_source(site.policy).digest[:12],
    }


@pytest.mark.parametrize(
    "rule",
    [
        "set: {+M: '{env.TOK}'}",
        "set: {+M: '{env.TOK}'}}, {name: again, rewrite: {+M: {from: '^', to: x}}",
        "set: {+M: '{env.TOK}'}}, {name: again, append: {+M: [x]}",
        "set: {+N: '{env.TOK}', +M: {expr: N}}",
        "set: {description: $(arguments)}}, {name: again, set: {+M: '{job.description}'}",
        "rewrite: {+M: {from: '^', to: x}}",
        "set: {+M: '{t[env.TOK]}', initialdir: '/{env.TOK}'}",
        "set: {+M: '{job.transfer_input_files}'}",
    ],
)
@pytest.mark.parametrize("mode", ["enforce", "observe"])
def test_what_is_built_from_a_private_value_is_private(site, rule, mode):
    later = "{name: later, set: {+Copy: '{job.+M}'}, warn: 'it is {job.+M}'}"
    site.install(f"mode: {mode}\ntables: {{t: {{a: b}}}}\nrules: [{{name: first, {rule}}}, {later}]")
    files = "https://me:s3cret@example.org/a, https://example.org/b?token=s3cret"
    job = f'executable = a\narguments = s3cret\n+M = "$ENV(TOK)"\ntransfer_input_files = {files}\nqueue\n'
    assert site.submit(job, env={"TOK": "s3cret"}).status == 0
    assert "it is " in site.audit_file.read_text() and "s3cret" not in site.audit_file.read_text()
