"""A policy is held against the real binary, or against the table where there is none."""

import pytest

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
    assert "does not take environment" in each_site.check(RULE.format("set: {environment: 'A={user};B'}")).err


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


def test_a_test_sees_the_real_ad(each_site):
    expected = "JobNotification: 1, RequestCpus: 1, Iwd: /home/user, AccountingGroup: g.user"
    test = f'tests: [{{submit: "executable = a\\nnotification = always\\naccounting_group = g\\nqueue", expect: {{{expected}}}}}]'
    assert each_site.check(f"version: 2\n{test}\n").err == ""
