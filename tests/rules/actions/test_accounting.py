"""The three accounting attributes agree, however a group was asked for."""

import json

import pytest

from condor_submit_shim.submission.submitter import Submitter

from support.harness import GROUP, ME, admin

U = ME.user
# name: the job's lines, the command line, and the group and the user that they ask for
SPELLINGS = {
    "nothing": ("", [], None, None),
    "command": ("accounting_group = {g}", [], "{g}", None),
    "bare attribute name": ("AccountingGroup = {g}", [], "{g}", None),
    "with a user": ("accounting_group = {g}\naccounting_group_user = u.v", [], "{g}", "u.v"),
    "a user alone": ("accounting_group_user = u", [], None, "u"),
    "lone attribute": ('+AccountingGroup = "{g}.u"', [], "{g}", "u"),
    "lone attribute with the login": (f'my.accountinggroup = "{{g}}.{U}"', [], "{g}", U),
    "lone attribute without a dot": ('+AccountingGroup = "{g}"', [], "{g}", None),
    "attribute beats command": ('accounting_group = lost\n+AccountingGroup = "{g}.u"', [], "{g}", "u"),
    "expression": ('+AccountingGroup = strcat("{g}", ".u")', [], "{g}", "u"),
    "AcctGroup": ('+AcctGroup = "{g}"', [], "{g}", None),
    "macro": ('g = {g}\n+AccountingGroup = "$(g).u"', [], "{g}", "u"),
    "append": ("", ["-a", "accounting_group = {g}"], "{g}", None),
    "loose word": ("", ['My.AccountingGroup="{g}.u"'], "{g}", "u"),
    "queue variable": ("", ["-queue", "accounting_group", "in", "{g}", "-terse"], "{g}", None),
    "empty": ("accounting_group =\n+AccountingGroup =", [], None, None),
    "not nice": ("nice_user = false", [], None, None),
}


def policy(mode, more=""):
    return f"rules: [{{name: charge, {more}accounting: {{group: 'group_{{group}}', requested: {mode}}}}}]"


def charged(result):
    triples = zip(*(result.values(name) for name in ("AcctGroup", "AcctGroupUser", "AccountingGroup")))
    for group, user, whole in triples:
        assert whole == (group and f"{group}.{user}")
        yield group, user


def ask(site, name, group):
    lines, words, asked, user = SPELLINGS[name]
    queue = "" if "-queue" in words else "queue\n"
    result = site.submit(
        f"executable = a\n{lines.format(g=group)}\n{queue}", *(it.format(g=group) for it in words)
    )
    return result, asked and group, user


@pytest.mark.parametrize("mode", ["override", "keep", "if-member"])
def test_every_spelling_of_a_request(each_site, mode):
    each_site.install(policy(mode))
    for name in SPELLINGS:
        result, group, user = ask(each_site, name, "theirs")
        if mode == "if-member" and group:
            message = f"{U} may not charge the accounting group theirs; use one of: {GROUP}"
            assert (result.status, result.out) == (1, "") and message in result.err, name
            result = ask(each_site, name, GROUP.upper())[0]
        expected = (group or GROUP, user or U) if mode == "keep" else (GROUP, U)
        assert (list(charged(result)), result.err) == ([expected], ""), name


@pytest.mark.parametrize("mode", ["override", "keep", "if-member"])
def test_a_nice_job_stays_nice(each_site, mode):
    each_site.install(policy(mode, "mandatory: true, "))
    result = each_site.submit("executable = a\nnice_user = $(n)\nqueue n in (true false true)\n")
    assert (list(charged(result)), result.err) == ([("nice-user", U), (GROUP, U), ("nice-user", U)], "")


@pytest.mark.several_queues
def test_rows_and_statements_are_charged_one_by_one(each_site):
    each_site.install(policy("keep"))
    result = each_site.submit(
        """
        executable = a
        queue
        accounting_group = $(g)
        queue g in (x y)
        executable = b
        accounting_group =
        queue
        """
    )
    assert list(charged(result)) == [(GROUP, U), ("x", U), ("y", U), (GROUP, U)]


def test_a_job_that_no_rule_matches_is_not_charged(each_site):
    each_site.install(policy("override", "match: {executable: a}, "))
    result = each_site.submit("executable = $(p)\naccounting_group = $(g)\nqueue p,g from (\na x\nb y\n)\n")
    assert list(charged(result)) == [(GROUP, U), ("y", U)]
    assert list(charged(each_site.submit("executable = $(p)\nqueue p in (a b)\n"))) == [
        (GROUP, U),
        (None, None),
    ]


@pytest.mark.parametrize(
    ("mode", "hidden", "expected"),
    [
        ("keep", "accounting_group = x", "x"),
        ("keep", "arguments = x", GROUP),
        ("override", "accounting_group = x", GROUP),
        ("override", "nice_user = true", "nice-user"),
    ],
)
def test_a_request_that_only_the_real_binary_can_read(each_site, mode, hidden, expected):
    each_site.install(policy(mode))
    result = each_site.submit(f"executable = a\ninclude command : echo {hidden}\nqueue\n")
    assert list(charged(result)) == [(expected, U)]


def test_names_stay_text(site, monkeypatch):

    site.install(
        "rules: [{name: r, accounting: {group: 'g_{group}'}, set: {+G: '{group}'}, require: 'G2 =!= \"{group}\"'}]"
    )
    odd = 'domain users"$(executable)\\x'
    monkeypatch.setattr(Submitter, "current", lambda: Submitter("carol.jones", [odd]))
    site.write("job.sub", 'executable = a\n+AccountingGroup = "x.carol.jones"\nqueue\n')

    command = json.loads(admin("explain", "--json", "--", "job.sub").out)["command"]
    ad = site.dry_run(*command[1:], bare=True).ad
    assert ad.value("AccountingGroup") == f"g_{odd.replace(' ', '_')}.carol.jones"
    assert ad.value("G") == odd and "linux" not in ad.runs(G2=odd) and "linux" in ad.runs()


def test_a_new_user_replaces_the_one_in_the_jobs_own_attribute(each_site):
    each_site.install("rules: [{name: r, set: {accounting_group_user: pool}}]")
    ad = each_site.submit('executable = a\n+AccountingGroup = "blue.x"\nqueue\n').ad
    assert [ad.value(it) for it in ("AcctGroup", "AcctGroupUser", "AccountingGroup")] == [
        "blue",
        "pool",
        "blue.pool",
    ]


JOB = "executable = a\n{}\nqueue\n"


@pytest.mark.parametrize(
    ("subgroups", "asked", "charged"),
    [("true", ".Sub.x", True), ("true", "x", False), ("false", ".sub", False)],
)
def test_subgroups(site, subgroups, asked, charged):
    site.install(
        f"rules: [{{name: r, accounting: {{group: 'group_{{group}}', requested: if-member, subgroups: {subgroups}}}}}]"
    )
    result = site.submit(JOB.format(f"accounting_group = {GROUP.upper()}{asked}"))
    assert [ad.value("AcctGroup") for ad in result.ads] == [GROUP + asked] * charged
    assert ("may not charge" in result.err) != charged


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


def test_the_user_in_a_whole_name_is_given(each_site):
    each_site.install("""rules:
      - {name: usual, default: {accounting_group_user: usual}}
      - {name: seen, match: {has: accounting_group_user}, set: {+Seen: true}}
    """)
    result = each_site.submit('executable = a\n+AccountingGroup = "$(name)"\nqueue name in (red.bob blue)\n')
    assert result.values("AccountingGroup") == ["red.bob", "blue.usual"]
    assert result.values("Seen") == [True, None]


@pytest.mark.parametrize(("name", "left"), [("red.bob", f"red.{U}"), ("red", "red")])
def test_an_unset_takes_the_user_out_of_a_whole_name(each_site, name, left):
    each_site.install("rules: [{name: own, unset: [accounting_group_user]}]")
    result = each_site.submit(f'executable = a\n+AccountingGroup = "{name}"\nqueue\n')
    assert result.ad.value("AccountingGroup") == left


ATTRIBUTES = ("AcctGroup", "AcctGroupUser", "AccountingGroup")
ONE_TO_TWO = "rewrite: {{{}: {{from: '1', to: '2'}}}}"


@pytest.mark.parametrize(
    ("key", "lines", "names"),
    [
        ("accounting_group", "accounting_group = g1\naccounting_group_user = u1", ["g2", "u1", "g2.u1"]),
        ("accounting_group", '+AccountingGroup = "g1.u1"', [None, None, "g2.u1"]),
        ("accounting_group", '+AccountingGroup = "g1"', [None, None, "g2"]),
        ("accounting_group", '+AccountingGroup = strcat("g1", ".u1")', [None, None, "g2.u1"]),
        ("accounting_group", 'accounting_group = g1\n+AccountingGroup = "g1.u1"', ["g2", U, "g2.u1"]),
        ("accounting_group", 'accounting_group = g1\n+AcctGroup = "g1"', ["g2", U, f"g2.{U}"]),
        ("+AcctGroup", '+AccountingGroup = "g1.u1"', [None, None, "g2.u1"]),
        ("+AcctGroup", '+AcctGroup = "g1"', ["g2", None, None]),
        ("accounting_group_user", '+AccountingGroup = "g1.u1"', ["g1", "u2", "g1.u2"]),
        ("accounting_group_user", '+AcctGroupUser = "u1"', [None, "u2", None]),
        ("accounting_group_user", '+AcctGroup = "g1"\n+AcctGroupUser = "u1"', ["g1", "u2", None]),
        ("+AccountingGroup", '+AccountingGroup = "g1.u1"', [None, None, "g2.u2"]),
        ("+AccountingGroup", '+AcctGroup = "g1"', ["g1", None, None]),
    ],
)
def test_a_rewrite_of_one_part_of_the_name_keeps_the_other(each_site, key, lines, names):
    each_site.install(f"rules: [{{name: r, {ONE_TO_TWO.format(key)}}}]")
    result = each_site.submit(JOB.format(lines))
    assert ([result.ad.value(name) for name in ATTRIBUTES], result.err) == (names, "")


@pytest.mark.parametrize("lines", ["", "accounting_group = g1", '+AccountingGroup = "own.x"'])
@pytest.mark.parametrize("earlier", ["accounting: {group: g1}", "set: {accounting_group: g1}"])
def test_a_rewrite_of_an_earlier_rules_group_changes_who_is_charged(each_site, earlier, lines):
    each_site.install(
        f"rules: [{{name: a, {earlier}}}, {{name: b, {ONE_TO_TWO.format('accounting_group')}}}]"
    )
    ad = each_site.submit(JOB.format(lines)).ad
    assert [ad.value(name) for name in ATTRIBUTES] == ["g2", U, f"g2.{U}"]


def test_a_rewrite_of_an_earlier_rules_user_changes_who_is_charged(each_site):
    rewrite = ONE_TO_TWO.format("accounting_group_user")
    each_site.install(f"rules: [{{name: a, set: {{accounting_group_user: u1}}}}, {{name: b, {rewrite}}}]")
    ad = each_site.submit(JOB.format('accounting_group = g\n+AcctGroupUser = "own"')).ad
    assert [ad.value(name) for name in ATTRIBUTES] == ["g", "u2", "g.u2"]


@pytest.mark.parametrize("lines", ["accounting_group = g", f'+AccountingGroup = "g.{U}"'])
def test_a_group_that_is_rewritten_to_nothing_is_none(each_site, lines):
    each_site.install("rules: [{name: r, rewrite: {accounting_group: {from: '.+', to: ''}}}]")
    ad = each_site.submit(JOB.format(lines)).ad
    assert [ad.value(name) for name in ATTRIBUTES] == [None] * 3


def test_each_rows_group_is_rewritten(each_site):
    each_site.install(f"rules: [{{name: r, {ONE_TO_TWO.format('accounting_group')}}}]")
    result = each_site.submit(
        'executable = a\n+AccountingGroup = "$(n)"\nqueue n in (a1.x b.u1 c1 d1.e.u1)\n'
    )
    assert (result.values("AccountingGroup"), result.err) == (["a2.x", "b.u1", "c2", "d2.e.u1"], "")


def test_a_request_that_is_kept_can_be_renamed(each_site):
    keep = "accounting: {group: usual, requested: keep}"
    each_site.install(f"rules: [{{name: a, {keep}}}, {{name: b, {ONE_TO_TWO.format('accounting_group')}}}]")
    result = each_site.submit('executable = a\n+AccountingGroup = "$(n)"\nqueue n in (g1.u1 other.u1)\n')
    assert result.values("AccountingGroup") == ["g2.u1", "other.u1"]
