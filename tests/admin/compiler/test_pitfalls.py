"""`check` warns of a rule that is valid and cannot do what it seems to, and of no other."""

import pytest

from support.harness import admin_json

HEAD = "version: 2\ntables: {roots: [/a, /b], times: {short: 60, long: 600}}\nrules:\n"
CLASS = "default: {+Class: short}"
LIMIT = "match: {job: {+Class: short}}, set: {+Limit: 1}"
INPUT = "append: {transfer_input_files: [site.cfg]}"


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
        (['match: {job: {output: {under: "{roots}"}}}, warn: W.'], "all the keys of that table"),
        (['match: {job: {output: {not: "{roots}*"}}}, warn: W.'], "all the keys of that table"),
        (['set: {output: "{roots}/out"}'], "all the keys of that table"),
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
        ['set: {+Asked: "{job.request_memory}", request_memory: 1GB}'],
        ['warn: "Use one of {roots}."'],
        ['append: {environment: {N: "$$([Cpus*2])"}}'],
    ],
)
def test_no_false_alarm(site, rules):
    assert warnings_of(site, *rules) == []
