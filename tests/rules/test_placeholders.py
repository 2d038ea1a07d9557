import json

import pytest

from support.harness import ME

V2 = f"version: 2\ntables: {{classes: {{Short: 3600, day: 86400}}, olds: [sl6], mine: {{{ME.user}: [p1, P2]}}}}"
JOB = "executable = a\n{}\nqueue\n"


def test_placeholders_keep_their_types_and_see_the_earlier_rules(each_site):
    each_site.install(
        V2,
        """
        rules:
          - {name: one, default: {+Class: short}, set: {request_memory: 2GB, +Before: "{job.request_memory}"}}
          - name: two
            set:
              +Seconds: "{classes[job.+Class]}"
              +Text: "{classes[job.+Class]} s, {jobs} jobs"
              +Memory: "{job.request_memory}"
              +Copy: "{job.+Own}"
              +All: "{mine[user]}"
              +Second: "{mine[user][1]}"
              +Fallback: "{job.+Nothing|env.SITE}"
              +Skipped: "x{job.+Nothing}"
              +Past: "{mine[user][2]}"
              +Twice: {expr: '2 * {job.+Own} + size({job.+Class})'}
              +Log: "{job.output}"
              request_cpus: "{job.+Own}"
        """,
    )
    result = each_site.submit(
        "executable = a\n+Own = 1 + 2\nrequest_memory = 1GB\noutput = o.$(Cluster).$(Process)\nqueue 2\n",
        env={"SITE": "n"},
    )
    names = (
        "Before",
        "Seconds",
        "Text",
        "Memory",
        "Copy",
        "Second",
        "Fallback",
        "Skipped",
        "Past",
        "Twice",
        "RequestCpus",
    )
    assert [result.ads[1].value(it) for it in names] == [
        1024,
        3600,
        "3600 s, 2 jobs",
        2048,
        3,
        "P2",
        "n",
        None,
        None,
        11,
        3,
    ]
    assert (result.values("Log"), result.ads[0]["All"].replace(" ", "")) == (
        ["o.1.0", "o.1.1"],
        '{"p1","P2"}',
    )
    assert "+Skipped is skipped: {job.+Nothing} has no value [two]" in each_site.records[-1]["warnings"]


NASTY = r"""q"'$(executable) $$(Name) $ENV(HOME) \t{user};""" + "\x1b[2J"


def test_what_a_placeholder_brings_in_stays_text(each_site):
    each_site.install(
        V2,
        """
        rules:
          - name: r
            match: {env: {V: "{env.V}"}}
            set: {+A: "{env.V}", +B: {expr: 'strcat("<{env.V}>", {env.V})'}, arguments: "-x {env.V}", rank: 'size("{env.V}")'}
            append: {environment: {W: "{env.V}"}}
            warn: "{env.V}"
          - {name: again, set: {+C: "{job.+Own}"}}
        """,
    )
    own = NASTY.replace('"', '\\"').replace("$(e", "$(DOLLAR)(e").replace("$ENV", "$(DOLLAR)ENV")
    each_site.write("job.sub", JOB.format(f'+Own = "{own}"').encode())
    result = each_site.dry_run("job.sub", env={"V": NASTY})
    ad, word = result.ad, "'" + NASTY.replace("'", "''").replace("$$(", "$$(DOLLARDOLLAR)(") + "'"
    assert [ad.value(it) for it in ("A", "B", "C", "Rank")] == [NASTY, f"<{NASTY}>{NASTY}", NASTY, len(NASTY)]
    assert [shlex_like(ad.value(it)) for it in ("Arguments", "Environment")] == [
        shlex_like(f"-x {word}"),
        shlex_like(f"W={word}"),
    ]
    assert not [name for name in ("A", "B", "C", "Rank") if "$$(" in ad[name]]
    assert "HOME" not in json.dumps(
        [it for it in each_site.records[-1]["changes"] if it["key"] != "+C"]
        + each_site.records[-1]["warnings"]
    )


def shlex_like(text):
    """The words of HTCondor's new syntax, where '' inside quotes is a quote."""
    words, quoted, at = [""], False, 0
    while at < len(text):
        if text[at] == "'" and not (quoted and text[at + 1 : at + 2] == "'"):
            quoted = not quoted
        elif text[at] == " " and not quoted:
            words.append("")
        else:
            words[-1] += text[at]
            at += text[at] == "'"
        at += 1
    return words


@pytest.mark.parametrize(
    ("own", "words"), [("x it's", ["x", "it's"]), ("\"'x y' z\"", ["x y", "z"]), ("x", ["x"])]
)
def test_a_wrapper_gets_the_jobs_own_arguments(each_site, own, words):
    each_site.install(
        V2, "rules: [{name: r, set: {executable: other, arguments: '{job.executable} {job.arguments}'}}]"
    )
    ad = each_site.submit(JOB.format(f"arguments = {own}")).ad
    assert (shlex_like(ad["Arguments"][1:-1]) if "Arguments" in ad else ad.value("Args").split()) == [
        "a",
        *words,
    ]


def test_messages(site):
    site.install(
        "version: 2",
        f"tables: {{many: {list(range(100, 150))}}}",
        "rules: [{name: r, refuse: '{job.+X} {job.arguments} {job.+Y} {job.+R}; {many}'}]",
    )
    result = site.submit(JOB.format('+X = "\x1b[2J"\narguments = secret\n+R = $RANDOM_CHOICE(1)'))
    keys = ", ".join(map(str, range(100, 120)))
    assert (
        result.err
        == f"condor_submit: refused: \\x1b[2J secret (not set) (not known); {keys} and 30 more [r]\n"
    )
    assert "(not recorded) (not set)" in site.records[-1]["warnings"][0] and "secret" not in str(site.records)


def test_a_jobs_expression_is_one_operand_wherever_it_stands(each_site):
    each_site.install(
        """
        rules:
          - name: r
            match: {expr: "{job.+N} * 2 == 6"}
            set:
              +First: {expr: "{job.+N} * 2"}
              +Last: {expr: "2 * {job.+N}"}
              +Alone: "{job.+N}"
              rank: "{job.+N} * 2"
              priority: "{job.+N} * 2"
              max_retries: "2 * {job.+N}"
              request_disk: "{job.+N} * 1000"
              request_memory: "2 * {job.request_memory}"
              batch_name: "{job.+N} of them"
            require: "{job.+N} * 2 <= TARGET.Size"
        """,
        V2,
    )
    ad = each_site.submit(JOB.format("+N = 1 + 2\nrequest_memory = 1GB")).ad
    names = (
        "First",
        "Last",
        "Rank",
        "JobPrio",
        "JobMaxRetries",
        "RequestDisk",
        "RequestMemory",
        "JobBatchName",
    )
    assert [ad.value(name) for name in names] == [6, 6, 6, 6, 6, 3000, 2048, "3 of them"]
    assert ad["Alone"] == "3" and "(3 * 2 <= TARGET.Size)" in ad["Requirements"]
