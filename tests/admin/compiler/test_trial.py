"""A policy is held against the real binary, or against the table where there is none."""

import json

import pytest

from condor_submit_shim.language.commands import command_for

from support import samples
from support.harness import admin_json

RULE = "version: 2\ntables: {{sizes: {{a: 1GB, b: 2GiB}}}}\nrules:\n  - name: r\n    match: {{user: nobody}}\n    {}\n"


@pytest.mark.parametrize("has_htcondor", [True, False])
@pytest.mark.parametrize(
    ("action", "rejected"),
    [
        ("default: {request_memory: 2GiB}", "request_memory = 2GiB"),
        ("set: {request_disk: '{sizes[group]}'}", "request_disk = 2GiB"),
        ("set: {notification: sometimes}", "notification = sometimes"),
        ("set: {universe: vanila}", "universe = vanila"),
        ("set: {periodic_remove: 'A >'}", "periodic_remove = A >"),
        ("set: {periodic_remove: 'A > {job.+N} &&'}", "periodic_remove = A > {job.+N} &&"),
        ("set: {periodic_remove: 'A > {job.+N}', arguments: $$(Memory), notify_user: '{user}@x'}", None),
        ("set: {request_memory: 1.5 GB, when_to_transfer_output: ON_EXIT_OR_EVICT, universe: docker}", None),
        ("set: {executable: /opt/site/wrapper, output: $(x).out, max_retries: 3, getenv: true}", None),
    ],
)
def test_a_value_that_htcondor_rejects_is_an_error(site, monkeypatch, has_htcondor, action, rejected):
    if not has_htcondor:
        monkeypatch.setenv("PATH", "")
    result = site.check(RULE.format(action))
    assert result.status == bool(rejected)
    assert (f"p.yaml:6: HTCondor does not take {rejected}" in result.err) if rejected else not result.err


def test_only_the_real_binary_knows_some_values(each_site):
    assert "does not take kill_sig = SIGNONE" in each_site.check(RULE.format("set: {kill_sig: SIGNONE}")).err
    assert "does not take" in each_site.check(RULE.format("append: {concurrency_limits: [db, a-b]}")).err
    assert "does not take environment" in each_site.check(RULE.format("set: {environment: 'A={user};B'}")).err


def errors_for(site, lines):
    """Those of the pairs of a command and a text that `check` calls errors."""
    rules = [{"name": f"r{n}", "set": {command.name: text}} for n, (command, text) in enumerate(lines)]
    site.write("p.yaml", "version: 2\nrules:\n" + "".join(f"  - {json.dumps(rule)}\n" for rule in rules))
    return [lines[error["line"] - 3] for error in admin_json("check", "p.yaml")[1]["errors"]]


@pytest.mark.slow
def test_no_valid_value_is_an_error(each_site):
    commands = [*samples.COMMANDS, *map(command_for, ("max_idle", "max_materialize", "use_oauth_services"))]
    lines = [(command, text) for command in commands for text in samples.values_of(command)]
    assert [f"{command.name} = {text}" for command, text in errors_for(each_site, lines)] == []


@pytest.mark.slow
def test_check_and_the_real_binary_agree_on_every_command(site):
    """Those of a vanilla job that name no file."""
    samples.prepare(site)
    lines = [
        (command, text)
        for command in samples.COMMANDS
        if "universe" not in samples.context_of(command) and "path" not in command.columns
        for text in ("8GiB", "a-b c")
    ]

    def is_rejected(command, text):
        job = f"executable = a\n{samples.context_of(command)}\n{command.name} = {text}\nqueue\n"
        return site.submit(job, bare=True).status != 0

    errors = errors_for(site, lines)
    rejected = [line for line in lines if is_rejected(*line)]
    wrong = [f"{command.name} = {text}" for command, text in {*errors} ^ {*rejected}]
    assert not wrong, "\n".join(wrong)


@pytest.mark.parametrize("has_htcondor", [True, False])
@pytest.mark.parametrize(
    ("expected", "holds"),
    [
        ("request_memory: 4GB", True),
        ("request_memory: 4096", True),
        ("RequestMemory: 4096", True),
        ("notification: Always, getenv: true, request_disk: null, Cmd: a", True),
        ("request_memory: 3GB", False),
        ("request_memory: null", False),
        ("request_disk: 1", False),
    ],
)
def test_expect_takes_commands(site, monkeypatch, has_htcondor, expected, holds):
    if not has_htcondor:
        monkeypatch.setenv("PATH", "")
    rule = "rules: [{name: r, set: {request_memory: 4GB, notification: always}}]"
    test = f'tests: [{{submit: "executable = a\\ngetenv = *\\nqueue", expect: {{{expected}}}}}]'
    assert site.check(f"version: 2\n{rule}\n{test}\n").status == (not holds)


@pytest.mark.parametrize(
    ("expected", "problem"),
    [
        ("request_cpus: 1, universe: vanilla, priority: 0", ""),
        ("request_cpus: 2", "expected request_cpus to be 2"),
        ("gpus_minimum_memory: 1GB", "expected gpus_minimum_memory to be 1GB"),
        ("request_memroy: null", "did you mean request_memory?"),
    ],
)
def test_expect_sees_htcondors_default_for_a_command(each_site, expected, problem):
    result = each_site.check(
        f'version: 2\ntests: [{{submit: "executable = a\\nqueue", expect: {{{expected}}}}}]\n'
    )
    assert problem in result.err and bool(result.err) == bool(problem)


def test_a_test_sees_the_real_ad(each_site):
    expected = "JobNotification: 1, RequestCpus: 1, Iwd: /home/user, AccountingGroup: g.user"
    test = f'tests: [{{submit: "executable = a\\nnotification = always\\naccounting_group = g\\nqueue", expect: {{{expected}}}}}]'
    assert each_site.check(f"version: 2\n{test}\n").err == ""
