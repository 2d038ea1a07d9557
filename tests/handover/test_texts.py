import os

import pytest


@pytest.mark.parametrize("lines", ["executable = a\nqueue", "queue executable in a"])
def test_a_wrapper_is_never_handed_its_own_name(each_site, lines):
    each_site.install("rules: [{name: wrap, set: {executable: other, arguments: $(executable)}}]")
    ad = each_site.submit(f'+Was = "$Fn(executable)"\n{lines}\n').ad
    assert (os.path.basename(ad.value("Cmd")), ad.value("Args"), ad.value("Was")) == ("other", "a", "a")


def test_a_value_can_extend_its_own_text(each_site):
    each_site.install("rules: [{name: r, set: {arguments: $(arguments) -v}}]")
    result = each_site.submit("executable = a\ninclude command : echo arguments = own\nqueue\n")
    assert (result.values("Args"), each_site.undecided) == (["own -v"], [])


@pytest.mark.several_queues
def test_a_later_job_gets_the_users_text_back(each_site):
    each_site.install("rules: [{name: r, match: {executable: a}, set: {+X: 1}}]")
    assert each_site.submit("+X = 2\nexecutable = a\nqueue\nexecutable = b\nqueue\n").values("X") == [1, 2]


@pytest.mark.parametrize(
    ("rule", "lines", "attribute", "expected"),
    [
        (
            "set: {should_transfer_files: 'YES'}",
            "ShouldTransferFiles = NO\nqueue",
            "ShouldTransferFiles",
            ["YES"],
        ),
        ("set: {priority: 5}", "queue prio in 1 2", "JobPrio", [5, 5]),
        ("set: {+X: 5}", "queue MY.X in 1 2", "X", [5, 5]),
        ("accounting: {group: g}", 'queue MY.AcctGroup in "x" "y"', "AcctGroup", ["g", "g"]),
        ("set: {+AccountingGroup: g.u}", 'queue MY.AccountingGroup in "x.u"', "AccountingGroup", ["g.u"]),
    ],
)
def test_a_rule_wins_over_every_spelling(each_site, rule, lines, attribute, expected):
    result = each_site.install(f"rules: [{{name: r, {rule}}}]").submit(f"executable = a\n{lines}\n")
    assert (result.values(attribute), result.err, each_site.undecided) == (expected, "", [])
