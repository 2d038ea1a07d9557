"""The fields that `report` sums up. test_faults.py has the sinks."""

import pytest
from generators import FILES, PROGRAMS, Generator
from harness import admin

RULE = "rules: [{name: r, set: {+X: 1}}]"
QUEUES = {
    "queue": 1,
    "queue 7\nqueue 2": 9,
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


def test_jobs_are_counted_where_that_is_cheap(each_site):
    each_site.install(RULE).write("rows", "a\nb\nc\n")
    each_site.write("large", ("x" * 1000 + "\n") * 200)
    for queue, count in QUEUES.items():
        result = each_site.submit(f"executable = a\narguments = $(x) $(y)\n{queue}\n")
        assert (queue, result.status, each_site.records[-1]["jobs"]) == (queue, 0, count)
        assert count in (None, len(result.ads))


def test_rows_that_a_rule_has_read_are_counted(site):
    site.install("rules: [{name: r, match: {executable: a}, set: {+X: 1}}]").write(
        "large", f"a {'x' * 999}\n" * 200
    )
    site.submit("executable = $(x)\nqueue x, arguments from large\n")
    site.submit("executable = $(x)\nqueue x matching (a b)\n")
    assert [record["jobs"] for record in site.records] == [200, 2]


def test_a_count_is_the_real_binarys(each_site, seeds):
    each_site.install(RULE).script(*PROGRAMS, *(f"d1/{it}" for it in PROGRAMS))
    for name, text in FILES.items():
        each_site.write(name, text.encode())
    counted = 0
    for seed in seeds:
        text, words = Generator(seed + 7000).submission()
        result = each_site.submit(text.encode(), *words)
        if not result.status and (jobs := each_site.records[-1]["jobs"]) is not None:
            assert jobs == len(result.ads), f"seed {seed}: {words}\n{text}"
            counted += 1
    assert counted > len(seeds) / 4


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
