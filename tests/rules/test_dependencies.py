"""Each part declares the keys that it reads and writes."""

import pytest

from condor_submit_shim.admin.compiler.loading import load_policy
from condor_submit_shim.policy.model import Policy
from condor_submit_shim.rules import dependencies


def rule_of(text):
    loaded = load_policy(f"version: 2\ntables: {{t: {{a: 1}}}}\nrules: [{{name: r, {text}}}]".encode(), "p")
    assert not loaded.mistakes
    return Policy(loaded.data).rules[0]


@pytest.mark.parametrize(
    ("conditions", "keys"),
    [
        ("{user: a, executable: b, has: [+A, RequestCpus]}", "executable my.a request_cpus"),
        ("{job: {+RequestMemory: {not: {above: '{t[job.+B]|job.+C}'}}}}", "request_memory my.b my.c"),
        ("{env: {X: {in: 't[job.+A]'}}, jobs: {above: '{job.+N}'}}", "my.a my.n"),
        ("{expr: 'size(MY.A) > TARGET.Cpus && \"B\" == {job.log}'}", "my.a log"),
    ],
)
def test_what_conditions_look_at(conditions, keys):
    assert dependencies.tested_by(rule_of(f"unless: {conditions}, warn: w")) == set(keys.split())


@pytest.mark.parametrize(
    ("action", "reads", "writes"),
    [
        ("set: {+A: 'B {job.+C}', request_disk: D * 2, output: E}", "my.c my.d", "my.a request_disk output"),
        ("default: {+A: {expr: RequestCpus}}", "request_cpus", "my.a"),
        ("append: {arguments: ['{job.+A}'], periodic_hold: {or: B}}", "my.a my.b", "arguments periodic_hold"),
        ("rewrite: {log: {from: a, to: '{job.+A}'}}", "my.a", "log"),
        ("accounting: {group: '{t[job.+A]}'}", "my.a", "accounting_group accounting_group_user"),
        ("require: TARGET.Site == Home", "my.home", ""),
        ("warn: '{job.+A}'", "", ""),
    ],
)
def test_what_actions_read_and_write(action, reads, writes):
    (action,) = rule_of(action).actions
    assert dependencies.read_by(action) == set(reads.split())
    assert dependencies.written_by(action) == set(writes.split())
