"""`check` warns of a rule that is valid and cannot do what it seems to, and of no other."""

import pytest

from support.harness import admin_json

HEAD = "version: 2\ntables: {roots: [/a, /b], times: {short: 60, long: 600}, own: {al: [a, b]}}\nrules:\n"
CLASS = "default: {+Class: short}"
LIMIT = "match: {job: {+Class: short}}, set: {+Limit: 1}"
INPUT = "append: {transfer_input_files: [site.cfg]}"
RENAME = "rewrite: {accounting_group: {from: ^old, to: new}}"
KEEP = "accounting: {group: 'group_{group}', requested: keep}"


def warnings_of(site, *rules):
    site.write("p.yaml", HEAD + "".join(f"  - {{name: r{n}, {rule}}}\n" for n, rule in enumerate(rules)))
    _, answer = admin_json("check", "p.yaml")
    assert not answer["errors"]
    return [(it["line"], it["message"]) for it in answer["warnings"]]


@pytest.mark.parametrize(
    ("rules", "remedy"),
    [
        ([CLASS + ', set: {+Time: "{times[job.+Class]}"}'], "move it to a later rule"),
        (["set: {+A: 1, +B: {eval: A + 1}}"], "move it to a later rule"),
        ([CLASS, LIMIT], "add `sees: edited`"),
        ([CLASS, "match: {has: +Class}, set: {+Limit: 1}"], "add `sees: edited`"),
        ([CLASS, "match: {expr: 'Class == \"short\"'}, set: {+Limit: 1}"], "add `sees: edited`"),
        ([CLASS, "unless: {job: {+Class: {in: times}}}, warn: W."], "add `sees: edited`"),
        (["set: {+Class: short}", LIMIT], "add `sees: edited`"),
        (
            ["default: {request_gpus: 1}", "match: {job: {request_gpus: {above: 0}}}, require: HasCuda"],
            "add `sees: edited`",
        ),
        ([INPUT, "default: {transfer_input_files: x}"], "move it before that rule"),
        ([INPUT, "set: {transfer_input_files: x}"], "move it before that rule"),
        ([RENAME, KEEP], "move it before that rule"),
        (["default: {accounting_group: x}", KEEP], "move it before that rule"),
        (["set: {accounting_group_user: x}", "accounting: {group: g}"], "move it before that rule"),
        (["match: {universe: [grid, local]}, require: HasX"], "the rule matches no others"),
        (["match: {job: {request_memory: {above: 8GB, below: 512MB}}}, warn: W."], "no value passes both"),
        (['match: {job: {output: {under: "{roots}"}}}, warn: W.'], "all the keys of that table"),
        (['match: {job: {output: {not: "{roots}*"}}}, warn: W.'], "all the keys of that table"),
        (['set: {output: "{roots}/out"}'], "all the keys of that table"),
        (['set: {request_memory: "{times}"}'], "all the keys of that table"),
        (["require: 'Machine == \"{roots}\"'"], "all the keys of that table"),
        (["match: {expr: 'Owner == \"{roots}\"'}, warn: W."], "all the keys of that table"),
        (['match: {job: {output: {under: "/{own[user]}"}}}, warn: W.'], "as in {own[user][0]}"),
        (['match: {job: {+Project: "{own[user]}"}}, warn: W.'], "test with `in: own[user]`"),
        (['match: {job: {+Project: "{groups}"}}, warn: W.'], "test with `in: groups`"),
        (['accounting: {group: "{own[user]}"}'], "as in {own[user][0]}"),
        (['accounting: {group: "group_{groups}"}'], "as in {group}"),
        (['default: {initialdir: "/data/{own[user]}"}'], "as in {own[user][0]}"),
        (["unset: [+Class]", 'set: {+Asked: "{job.+Class}"}'], "never sees the user's +Class"),
        (
            ["unset: [request_disk]", "set: {+Asked: {eval: RequestDisk}}"],
            "never sees the user's request_disk",
        ),
        (["default: {docker_image: el9}", "match: {universe: container}, require: X"], "add `sees: edited`"),
        (["default: {universe: local}", "match: {universe: local}, set: {+A: 1}"], "add `sees: edited`"),
        (['match: {user: "{roots}"}, warn: W.'], "use {in: TABLE}"),
        (['match: {executable: "/home/{user}/*"}, warn: W.'], "test it under `job`"),
        ([f"match: {{has: +Class}}, {CLASS}"], "its default fills no gap"),
        (["set: {+RequestMemory: 4GB}"], "use the command request_memory"),
        (["default: {+PeriodicRemove: NumJobStarts > 3}"], "use the command periodic_remove"),
        (["set: {+Limit: RequestCpus * 2}"], "write {expr: ...}"),
        (["set: {+Class: '\"short\"'}"], "leave them out"),
        (["require: 'Arch == \"ARM64\"'"], 'write `Arch == "aarch64"`'),
        (["append: {requirements: {and: OpSys == LINUX}}"], 'write `OpSys == "LINUX"`'),
        (['set: {environment: "N=$$([Cpus * 2])"}'], "write $$([Cpus*2])"),
        (['append: {environment: {N: "$$([Cpus * 2])"}}'], "write $$([Cpus*2])"),
        (['append: {arguments: ["$$([Cpus * 2])"]}'], "write $$([Cpus*2])"),
    ],
)
def test_a_warning_has_the_line_and_the_remedy(site, rules, remedy):
    ((line, message),) = warnings_of(site, *rules)
    assert line == 3 + len(rules) and remedy in message


@pytest.mark.parametrize(
    "rules",
    [
        [CLASS, f"sees: edited, {LIMIT}"],
        [CLASS, f"sees: submitted, {LIMIT}"],
        [CLASS, "match: {job: {+Class: long}}, set: {+Limit: 1}"],
        [CLASS, 'set: {+Time: "{times[job.+Class]}"}'],
        [CLASS, "unless: {has: +Class}, warn: Name a class."],
        ["default: {transfer_input_files: x}", INPUT],
        [KEEP, RENAME],
        [RENAME, 'accounting: {group: "{job.accounting_group|group}"}'],
        [RENAME, f"match: {{user: alice}}, {KEEP}"],
        [f"mandatory: true, {RENAME}", KEEP],
        ['set: {+Asked: "{job.request_memory}", request_memory: 1GB}'],
        ['warn: "Use one of {roots}."'],
        ['accounting: {group: "{own[user][0]}"}, set: {+Own: "{own[user]}", +Groups: "in {groups}"}'],
        ["require: 'stringListMember(TARGET.Site, \"{own[user]}\")'"],
        ['set: {transfer_input_files: "{own[user]}", allowed_job_duration: "{times[user]}"}'],
        ["match: {user: al}, unset: [+Class]", 'set: {+Asked: "{job.+Class}"}'],
        ["unset: [+Class]", CLASS, 'set: {+Asked: "{job.+Class}"}'],
        ['unset: [+Class], set: {+Asked: "{job.+Class}"}'],
        ["default: {docker_image: el9}", "match: {universe: [vanilla, container]}, require: X"],
        ["set: {+Team: Physics - Theory, +PeriodicHoldReason: It ran too long, +RequestLicence: matlab}"],
        [f"match: {{has: [+Class, +Other]}}, {CLASS}"],
        [f"match: {{has: +Class}}, unset: [+Class], {CLASS}"],
        ['set: {arguments: "$$([Cpus * 2])"}'],
        ['set: {+Asked: "{job.+Class|user}"}', CLASS],
        ['match: {has: +Class}, set: {+Time: "{times[job.+Class]}"}', CLASS],
        ["match: {universe: local}, set: {universe: vanilla}, require: HasX"],
        ["match: {job: {request_memory: {above: 4096, below: 8GB}}}, warn: W."],
        ['append: {environment: {N: "$$([Cpus*2])"}}'],
    ],
)
def test_no_false_alarm(site, rules):
    assert warnings_of(site, *rules) == []


@pytest.mark.parametrize("rule", ['set: {+Time: "{times[job.+Class]}"}', f"sees: edited, {LIMIT}"])
def test_a_rule_that_comes_before_the_default_that_it_needs(site, rule):
    assert warnings_of(site, rule, CLASS) == [
        (
            4,
            "the rule r0 needs +Class, and comes before the `default` of the rule r1; move it after that rule",
        )
    ]
