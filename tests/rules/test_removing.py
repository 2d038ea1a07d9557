"""`unset` in the shim."""

import pytest

from support.harness import whole


@pytest.mark.parametrize("spelling", ["priority", "JobPrio", "prio", "+JobPrio"])
def test_it_takes_every_spelling_away(each_site, spelling):
    each_site.install("rules: [{name: r, unset: [priority]}]")
    result = each_site.submit(f"executable = a\n{spelling} = 3\nqueue\n")
    assert (whole(result.ad), result.err) == (each_site.alone("a", ""), "")


@pytest.mark.parametrize(
    ("key", "line"),
    [
        ("concurrency_limits", 'concurrency_limits_expr = strcat("a", "b")'),
        ("environment", "env = A=1"),
        ("env", "environment = A=1"),
        ("arguments", 'arguments2 = "-v"'),
    ],
)
def test_it_takes_away_another_command_for_the_same_value(each_site, key, line):
    each_site.install(f"rules: [{{name: r, unset: [{key}]}}]")
    result = each_site.submit(f"executable = a\n{line}\nqueue\n")
    assert (whole(result.ad), result.err) == (each_site.alone("a", ""), "")


def test_one_that_cannot_be_made_does_not_undo_an_earlier_rule_in_silence(site):
    site.install(
        """
        rules:
          - {name: first, match: {executable: a}, set: {should_transfer_files: if_needed}}
          - {name: second, match: {executable: a}, unset: [should_transfer_files]}
        """
    )
    result = site.submit("should_transfer_files = NO\nexecutable = $(e)\nqueue e in a b\n")
    assert result.values("ShouldTransferFiles") == ["NO", "NO"]
    assert sorted(name for name, _ in site.undecided) == ["first", "second"]
