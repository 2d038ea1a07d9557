"""Jobs share a decision only if they agree in all that it looked at, and each keeps its own values."""

import pytest

from support.hosts import several_queues


def test_a_later_row_can_bring_up_another_variable(site):
    site.install("rules: [{name: r, match: {executable: b, has: +Flag}, set: {+Matched: true}}]")
    result = site.submit("executable = $(p)\n+Flag = $(f)\nqueue p,f from (\na 1\nb 1\nb undefined\nb 2\n)\n")
    assert result.values("Matched") == [None, True, None, True]


def test_a_later_statement_can_bring_up_another_key(site):
    site.install("rules: [{name: r, match: {executable: b}, set: {request_memory: 9}}]")
    result = site.submit(
        """
        executable = a
        +Own = $(request_memory)
        request_memory = 1
        queue
        request_memory = 2
        queue
        # A cluster's first statement is decided by itself; this one can share the second's decision.
        request_memory = 3
        queue
        executable = b
        queue
        """
    )
    assert (result.values("RequestMemory"), result.values("Own")) == ([1, 2, 3, 9], [1, 2, 3, 3])


def test_earlier_rows_keep_their_own_text_for_a_key_that_a_later_one_brings_up(each_site):
    each_site.install("rules: [{name: r, match: {executable: b}, set: {request_memory: 9}}]")
    result = each_site.submit("executable = $(p)\nqueue p,request_memory from (\na 1\na 2\nb 3\na 4\n)\n")
    assert result.values("RequestMemory") == [1, 2, 9, 4]


def test_a_later_row_can_bring_up_the_jobs_number(each_site):
    each_site.install("rules: [{name: r, match: {executable: b, expr: N == 1}, set: {+Matched: true}}]")
    result = each_site.submit("executable = $(p)\n+N = $(Step)\nqueue 2 p in (a b)\n")
    assert result.values("Matched") == [None, None, None, True]


@pytest.mark.parametrize(
    ("name", "queue", "matched"),
    [
        several_queues("Process", "queue 2 x in (u v)\nqueue 2", [1]),
        several_queues("Step", "queue 2 x in (u v)\nqueue 2", [1, 3, 5]),
        ("ItemIndex", "queue 2 x in (u v w)", [2, 3]),
        ("Row", "queue x in [1:] (u v w)", [0]),
    ],
)
def test_jobs_that_differ_only_by_number(each_site, name, queue, matched):
    each_site.install("rules: [{name: r, match: {executable: p1}, set: {+Matched: true}}]")
    result = each_site.submit(f'executable = p$({name})\ntransfer_executable = false\n+X = "$(x)"\n{queue}\n')
    assert [at for at, it in enumerate(result.values("Matched")) if it] == matched


STATEMENTS = "executable = a\nqueue\nexecutable = b\nqueue\nexecutable = a\nqueue\n"


@pytest.mark.several_queues
def test_a_change_to_one_statement_beats_the_users_append(each_site):
    each_site.install("rules: [{name: r, match: {executable: b}, set: {+X: 2}}]")
    each_site.write("job.sub", STATEMENTS)
    assert each_site.same_as_bare("-append", "+X = 1", "job.sub", changed={"X"}).values("X") == [1, 2, 1]


@pytest.mark.several_queues
def test_an_if_that_cannot_be_known_leaves_only_the_rules_that_need_no_job(each_site):
    each_site.install("rules: [{name: r, match: {executable: b}, set: {+X: 2}}, {name: all, set: {+Y: 1}}]")
    words = ("-append", "+X = 1", "-append", "if $INT(n)\n+X = 3\nendif")
    result = each_site.submit("n = $RANDOM_CHOICE(1)\n" + STATEMENTS, *words)
    assert (result.values("X"), result.values("Y")) == ([3, 3, 3], [1, 1, 1])
    assert each_site.records[-1]["warnings"] == [
        "the shim cannot read the jobs: it cannot know the value of $RANDOM_CHOICE() [on_error]"
    ]
