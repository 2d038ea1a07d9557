import pytest

RULES = "rules: [{name: r, match: {job: {+Class: short}}, set: {+Limit: 60}}]"


def test_rules_see_the_mended_value(each_site):
    each_site.install("checks: {unquoted-string: fix}", RULES)
    result = each_site.submit("executable = a\n+Class = $(c)\nqueue c in short long\n")
    assert (result.values("Class"), result.values("Limit")) == (["short", "long"], [60, None])


@pytest.mark.parametrize(("level", "status"), [("warn", 0), ("refuse", 1)])
def test_the_message_says_what_to_write(site, level, status):
    site.install(f"checks: {{unquoted-string: {level}}}", RULES)
    result = site.on_terminal("executable = a\n+Class = short\nqueue\n")
    assert result.status == status and 'write `+Class = "short"`' in result.err
    assert [ad.value("Limit") for ad in result.ads] == [None] * (1 - status)


@pytest.mark.parametrize(
    "lines",
    [
        '+Class = Other\n+Other = "long"',
        "+Class = Owner",
        "+Class = true",
        "+Class = 7",
        '+Class = "long"',
        "+Unknown = word",
    ],
)
def test_anything_else_is_left_alone(site, lines):
    site.install("checks: {unquoted-string: fix}", RULES)
    site.write("job.sub", f"executable = a\n{lines}\nqueue\n")
    site.same_as_bare("job.sub", changed=set())
