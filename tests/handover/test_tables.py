"""Rows that each get a text of their own, held against the same texts written into the rows."""

import json

import pytest

from support.harness import admin, whole

MATCHED = [n for n in range(100) if n % 4]


def held_against_by_hand(site, texts, own="", key="+Own", queue="queue {}", before="", count=100):
    """Whether the jobs cut their texts from one string."""
    settings = {n: {"expr": it} if key[0] == "+" else it for n, it in texts.items()}
    rules = [
        {"name": f"r{n}", "match": {"job": {"+N": n}}, "set": {key: it, "+Third": n % 3}}
        for n, it in settings.items()
    ]
    site.install(f"rules: {json.dumps(rules, ensure_ascii=False)}")

    def submit(lines, variables, rows, **options):
        head = f"executable = a\n{before}\n+N = $(n)\n{lines}\n{queue.format(variables + ' from')}"
        result = site.submit(head + " (\n" + "\n".join(rows) + "\n)\n", **options)
        assert result.status == 0, result.err
        return list(map(whole, result.ads)), result.err

    unmatched = f"undefined {own or 'undefined'}"
    rows = [f"{n} {n % 3} {texts[n]}" if n in texts else f"{n} {unmatched}" for n in range(count)]
    by_hand = submit(f"+Third = $(third)\n{key} = $(text)", "n,third,text", rows, bare=True)
    assert submit(f"{key} = {own}" * bool(own), "n", map(str, range(count))) == by_hand
    assert site.records[-1]["event"] == "handed-over"
    return ".texts" in json.dumps(json.loads(admin("explain", "--json", "--", "job.sub").out))


@pytest.mark.parametrize(
    ("shape", "own", "is_cut"),
    [
        ("{}", "", True),
        ('"a, (b) \\\\ # {}"', '"own"', True),
        ('"' + "x" * 95 + '{}"', "", True),
        ('"' + "x" * 200 + '{}"', "", False),
        ('"é{}"', "", False),
        ("{}", "$(Process)", False),
    ],
    ids=["numbers", "punctuation", "the longest", "too long", "not ASCII", "a macro"],
)
@pytest.mark.slow
def test_each_row_gets_its_text(each_site, shape, own, is_cut):
    assert held_against_by_hand(each_site, {n: shape.format(n) for n in MATCHED}, own) == is_cut


@pytest.mark.parametrize(
    ("queue", "count"), [("queue 2 {}", 100), ("queue {} [3:]", 100), ("queue 11 {}", 1000)]
)
@pytest.mark.slow
def test_steps_slices_and_pages(each_site, queue, count):
    assert held_against_by_hand(each_site, {n: str(n) for n in MATCHED}, queue=queue, count=count)


@pytest.mark.parametrize(("key", "shape"), [("request_memory", "{}"), ("executable", "p{}")])
@pytest.mark.several_queues
@pytest.mark.slow
def test_a_command_after_a_longer_statement(each_site, key, shape):
    each_site.script("p1000", *(f"p{n}" for n in MATCHED))
    before = 'request_memory = 7\n+Item = "$(Item)"\nqueue in (' + " x" * 300 + ")\n+Item = 0"
    texts = {n: shape.format(n) for n in MATCHED}
    assert held_against_by_hand(each_site, texts, shape.format(1000), key, before=before)


def test_a_job_factory_gets_a_macro_for_each_text(each_site):
    assert not held_against_by_hand(each_site, {n: str(n) for n in MATCHED}, before="max_materialize = 500")
