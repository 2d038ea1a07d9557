"""`diff --ads`."""

from support.harness import ME, admin, admin_json
from support.job_ads import POLICY, as_long, from_bindings, queued


def diff(site, ads, new):
    site.write("ads.txt", as_long(ads))
    return admin_json("diff", site.write("new.yaml", f"version: 2\n{new}"), "--ads", "ads.txt")


def effects(answer):
    return [(it["kind"], it["rules"], it["before"], it["after"], it["ids"]) for it in answer["differences"]]


def test_a_stamped_job_is_taken_as_it_was_submitted(site):
    site.install(POLICY)
    ads = [queued(site, f"request_memory = {size}") for size in ("1GB", "6GB", "9GB")]
    status, answer = diff(site, ads, POLICY.replace("4GB", "8GB"))
    assert (status, answer["jobs"], answer["differing"]) == (1, 3, 2)
    assert sorted(effects(answer)) == [
        ("value", ["cap"], "4GB", "(the job's own)", ["2.0"]),
        ("value", ["cap"], "4GB", "8GB", ["3.0"]),
    ]


def test_like_effects_are_counted_with_their_owners(site):
    site.install(POLICY)
    ads = [from_bindings(site, '+Class = "long"', Owner=f'"{it}"') for it in (ME.user, "gone", "gone")]
    _, answer = diff(site, [*ads, queued(site)], POLICY.replace("mode: observe, ", ""))
    (refusal,) = answer["differences"]
    assert (refusal["jobs"], refusal["owners"]) == (3, {"gone": 2, ME.user: 1})
    assert admin("diff", "new.yaml", "--ads", "ads.txt").out.startswith("Now refused [no-long]: 3 jobs\n")


def test_the_same_policy_and_a_rule_that_an_ad_cannot_decide(site):
    site.install(POLICY)
    status, answer = diff(
        site, [queued(site)], POLICY + "  - {name: env, match: {env: {A: b}}, warn: Careful.}\n"
    )
    assert (status, answer["differences"], [it["rule"] for it in answer["undecidable"]]) == (0, [], ["env"])


def test_a_job_that_opted_out_meets_only_a_new_mandatory_rule(site):
    site.install(POLICY)
    rules = "  - {name: a, set: {+A: 1}}\n  - {name: b, mandatory: true, set: {+B: 1}}\n"
    _, answer = diff(site, [queued(site, "", "--no-shim")], POLICY + rules)
    assert [it["rules"] for it in answer["differences"]] == [["b"]]


def test_each_effect_is_told_once(site):
    site.install("rules:")
    ad = from_bindings(site, 'request_memory = 9GB\nnotify_user = "me"')
    _, answer = diff(site, [ad], POLICY + "  - {name: mail, set: {notify_user: us}}\n")
    assert sorted(it["key"] for it in answer["differences"]) == [
        "+AcctGroup",
        "notify_user",
        "request_memory",
        "requirements",
    ]
