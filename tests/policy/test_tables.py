"""`patterns`, and the look-up by all of a user's groups. Tables' files are in admin/compiler/."""

import pytest

from support.harness import admin

TIER = 'rules: [{name: r, set: {+Tier: "{tiers[job.+Site]}"}}]'


def tiers_of(site, *names):
    rows = "\n".join(names)
    return site.submit(f'executable = a\n+Site = "$(s)"\nqueue s from (\n{rows}\n)\n').values("Tier")


def test_the_first_pattern_that_matches_wins(each_site):
    each_site.install('patterns: {tiers: {T1_X: 0, "T1_*": 1, "/^T[12]_/": 2, T2_Y: 3, "*": 9}}', TIER)
    assert tiers_of(each_site, "T1_X", "t1_de", "T2_Y", "t2_z", "other") == [0, 1, 2, 9, 9]


def test_a_value_may_copy_what_its_regular_expression_matched(site):
    site.install(r"patterns: {tiers: {'/^t(\d)_(.*)$/i': '\2 of \1'}}", TIER)
    assert tiers_of(site, "T1_de", "none") == ["de of 1", None]


def test_in_asks_whether_a_pattern_matches(site):
    site.install(
        """
        patterns: {images: ["/cvmfs/*", "/^docker://ok[.]example[.]org\\\\//"]}
        rules: [{name: r, match: {job: {+Image: {not: {in: images}}}}, refuse: Not that.}]
        """
    )
    images = {
        "/cvmfs/x": 0,
        "docker://ok.example.org/a": 0,
        "docker://okxexample.org/a": 1,
        "/tmp/cvmfs/x": 1,
    }
    assert {it: site.submit(f'executable = a\n+Image = "{it}"\nqueue\n').status for it in images} == images


def test_a_map_file(site):
    text = '# site to tier\n* T0_CH zero\n* /^T1_(.*)$/ one-\\1\n* /^t2 /i "two, or so"\n* /.*/ other\n'
    (site.root / "tiers.map").write_text(text)
    site.install("patterns: {tiers: tiers.map}", TIER)
    assert tiers_of(site, "T0_CH", "T1_DE", "T3") == ["zero", "one-DE", "other"]


def test_a_regular_expression_that_does_not_compile_is_an_error_with_its_line(site):
    result = site.check(f'version: 2\npatterns:\n  tiers:\n    "/T(/": 1\n{TIER}')
    assert result.status == 1 and "p.yaml:4" in result.err


@pytest.mark.parametrize(
    ("groups", "account"), [("[a, b]", "first"), ("[x, b, a]", "second"), ("[x, y]", "null")]
)
def test_the_first_of_the_users_groups_that_has_an_entry(site, groups, account):
    site.write_policy(
        f"""
        tables: {{accounts: {{a: first, b: second}}}}
        rules: [{{name: r, default: {{+Account: "{{accounts[groups]}}"}}}}]
        tests:
          - {{name: t, groups: {groups}, submit: "executable = a\\nqueue", expect: {{Account: {account}}}}}
        """
    )
    result = admin("check", "--strict", site.policy)
    assert (result.status, "Tests passed: 1" in result.out) == (0, True), result.err
