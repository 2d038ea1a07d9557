"""A node's submission, on the command line that DAGMan writes."""

import pytest

NODE = ["JOB=A", "accounting_group=dags", "accounting_group_user=me", "-a", "dag_node_name=A"]


def redirected(site, **more):
    return {
        "_CONDOR_DAGMAN_USE_DIRECT_SUBMIT": "false",
        "_CONDOR_DAGMAN_CONDOR_SUBMIT_EXE": str(site.front),
        **more,
    }


def test_warnings_are_said_although_there_is_no_terminal(site):
    site.install("rules: [{name: r, warn: Mind this.}]")
    assert "condor_submit: warning: Mind this. [r]\n" in site.submit("executable = a\nqueue\n", *NODE).err


@pytest.mark.parametrize(
    ("gave", "own", "charged"),
    [
        ("accounting_group=dags accounting_group_user=me", "", "nodes"),
        ("accounting_group=dags", "accounting_group = mine", "mine"),
        ("accounting_group=other", "", "dags"),
        ("", "", "dags"),
        ("accounting_group=dags", "executable = b", "dags"),
    ],
)
def test_a_group_that_the_policy_gave_dagman_is_no_request(each_site, gave, own, charged):
    each_site.install(
        "rules: [{name: r, match: {executable: a}, accounting: {group: nodes, requested: keep}}]"
    )
    environment = redirected(each_site, CONDOR_SUBMIT_SHIM_GAVE=gave)
    ad = each_site.submit(f"executable = a\ngetenv = true\n{own}\nqueue\n", *NODE, env=environment).ad
    assert ad.value("AcctGroup") == charged == ad.value("AccountingGroup").rpartition(".")[0]
    assert not any(name in ad["Environment"] for name in environment)


def test_a_file_is_read_as_dagman_reads_it(each_site):
    each_site.install("rules: [{name: r, set: {+Seen: 1}}]").write("crlf", b"#!/bin/sh\r\n")
    each_site.write("rate=0.1/a.sub", "executable = crlf\nqueue x in (\na\nb\n)\nqueue\nnot even a command\n")
    result = each_site.dry_run(*NODE, "rate=0.1/a.sub", env=redirected(each_site))
    assert result.values("Seen") == [1, 1]


@pytest.mark.several_queues
@pytest.mark.parametrize("chooser", ["site", "dag"])
def test_no_statement_is_lost_where_dagman_would_run_condor_submit_anyway(site, chooser):
    site.configure("DAGMAN_USE_DIRECT_SUBMIT = false" * (chooser == "site")).install("rules: []")
    environment = redirected(site) if chooser == "site" else {"_CONDOR_DAGMAN_USE_DIRECT_SUBMIT": "false"}
    assert len(site.submit("executable = a\nqueue\nqueue\n", *NODE, env=environment).ads) == 2
