import pytest

from support.harness import ME, admin

JOB = "executable = a\nqueue\n"
RULES = "rules: [{name: optional, set: {+Optional: 1}}]"
BOTH = "rules: [{name: optional, set: {+Optional: 1}}, {name: must, mandatory: true, set: {+Must: 1}}]"


@pytest.fixture(params=["flag", "variable", "file"])
def form(request, site):
    """The words and the environment with which a user opts out."""
    if request.param == "file":
        assert admin("opt-out").status == 0
    return ["--no-shim"] * (request.param == "flag"), {
        "CONDOR_SUBMIT_NO_SHIM": "1"
    } if request.param == "variable" else {}


def test_the_real_binary_gets_the_users_arguments_byte_for_byte(site, form):
    site.install(RULES).record_instead()
    words = ["-a", "x = 'y'", "", "\udcff.sub"]
    assert site.run(*form[0], *words, env=form[1]).out.split("\0")[:-1] == words
    assert site.records[-1]["event"] == "opted-out"


def test_mandatory_rules_stay_and_checks_go(site, form):
    site.install(BOTH, "checks: {unquoted-platform: refuse}")
    ad = site.submit("requirements = Arch == Linux\n" + JOB, *form[0], env=form[1]).ad
    assert (ad.value("Optional"), ad.value("Must")) == (None, 1)


@pytest.mark.parametrize("who", ["nobody", "{users: [someone-else], groups: [other]}"])
def test_a_user_who_may_not_opt_out(site, form, who):
    result = site.install(RULES, f"opt_out: {who}").submit(JOB, *form[0], env=form[1])
    if form[0]:
        assert (result.status, result.out) == (1, "")
        assert f"does not let {ME.user} opt out; submit without --no-shim" in result.err
    else:
        assert (result.values("Optional"), result.err) == ([1], "")
        assert "is ignored: this user may not opt out" in site.records[-1]["warnings"][0]


@pytest.mark.parametrize("who", [f"{{users: {ME.user}}}", f"{{groups: ['{ME.group[:1]}*']}}"])
def test_a_user_who_is_listed(site, who):
    assert site.install(RULES, f"opt_out: {who}").submit(JOB, "--no-shim").values("Optional") == [None]


def test_opting_back_in(site):
    site.install(BOTH)
    assert "mandatory, and still apply: must" in admin("opt-out").out
    assert admin("opt-in").status == admin("opt-in").status == 0
    assert site.submit(JOB).values("Optional") == [1]
