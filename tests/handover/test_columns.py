"""Rows that each get a text of their own, held against the same texts written into the rows."""

import json

import pytest

from support.harness import whole

MATCHED = [n for n in range(100) if n % 4]


def held_against_by_hand(site, texts, own="", key="+Own", queue="queue {}", before="", count=100):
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


@pytest.mark.parametrize(
    ("shape", "own"),
    [('"a, (b) \\\\ # \t$ é{}"', '"own"'), ("{}", "$(Process)"), ("{}", "$INT(n,1%03d) + 1")],
    ids=["punctuation", "a macro", "a function"],
)
def test_each_row_gets_its_text(each_site, shape, own):
    held_against_by_hand(each_site, {n: shape.format(n) for n in MATCHED}, own)


@pytest.mark.parametrize("queue", ["queue 2 {}", "queue {} [3::2]"])
@pytest.mark.slow
def test_steps_and_slices(each_site, queue):
    held_against_by_hand(each_site, {n: str(n) for n in MATCHED}, queue=queue)


@pytest.mark.parametrize(
    "queue",
    [
        "queue 3",
        "queue 2 x in [1:] (u v w)",
        "queue 2 x,y from rows",
        "queue x,y from $(list)",
        "queue 2 x matching *her",
    ],
)
def test_the_users_rows_and_counters_stay_as_they_were(each_site, queue):
    each_site.install("rules: [{name: r, match: {job: {+N: [1, 2]}}, set: {+Chosen: true}}]")
    each_site.write("rows", "#one 1\n)two, 2 and, more\n-,3\n  four\tC:\\x\n")
    probe = '+Probe = "$(x)|$(y)|$(Step)|$(Row)|$(ItemIndex)|$(Process)"'
    each_site.write("job.sub", f"executable = a\nlist = rows\n+N = $(Process)\n{probe}\n{queue}\n")
    chosen = each_site.same_as_bare("job.sub", changed={"Chosen"}).values("Chosen")
    assert chosen == [(number in (1, 2)) or None for number in range(len(chosen))]


@pytest.mark.parametrize(("key", "shape"), [("request_memory", "{}"), ("executable", "p{}")])
@pytest.mark.several_queues
@pytest.mark.slow
def test_a_command_after_a_longer_statement(each_site, key, shape):
    each_site.script("p1000", *(f"p{n}" for n in MATCHED))
    before = 'request_memory = 7\n+Item = "$(Item)"\nqueue in (' + " x" * 300 + ")\n+Item = 0"
    texts = {n: shape.format(n) for n in MATCHED}
    held_against_by_hand(each_site, texts, shape.format(1000), key, before=before)
