"""`{eval: EXPR}` stores the value that an expression has when the job is submitted."""

import pytest

from support.harness import ME

HEAP = """strcat("-Xmx", int(RequestMemory * 0.9), "m")"""


def test_it_sees_the_job_as_earlier_rules_left_it(each_site):
    each_site.install(
        f"""
        rules:
          - {{name: cap, match: {{job: {{request_memory: {{above: 4GB}}}}}}, set: {{request_memory: 4GB}}}}
          - name: heap
            append: {{environment: {{HEAP: {{eval: '{HEAP}'}}}}}}
        """
    )
    result = each_site.submit("executable = a\nrequest_memory = $(m)\nqueue m in 1000 9GB\n")
    assert (result.values("Environment"), result.err) == (["HEAP=-Xmx900m", "HEAP=-Xmx3686m"], "")


@pytest.mark.parametrize(
    ("action", "attribute", "text"),
    [
        ("set: {+X: {eval: N * 2}}", "X", "6"),
        ("set: {+X: {eval: N / 2.0}}", "X", "1.5"),
        ("set: {+X: {eval: N > 2}}", "X", "true"),
        ("set: {+X: {eval: 'string(N)'}}", "X", '"3"'),
        ("set: {+X: {eval: 'toUpper(S)'}}", "X", r'"A \"B\" $(C)"'),
        ("""set: {+X: {eval: 'strcat("{user}", N)'}}""", "X", f'"{ME.user}3"'),
        ("set: {request_memory: {eval: N * 1024}}", "RequestMemory", "3072"),
        ("default: {request_cpus: {eval: 'max({N, 2})'}}", "RequestCpus", "3"),
        ("set: {batch_name: {eval: 'strcat(\"n\", N)'}}", "JobBatchName", '"n3"'),
        ("append: {arguments: [-n, {eval: N + 1}]}", "Arguments", '"-n 4"'),
    ],
)
def test_the_result_is_stored_with_its_type(site, action, attribute, text):
    site.install(f"rules: [{{name: r, {action}}}]")
    result = site.submit('executable = a\n+N = 1 + 2\n+S = "a \\"b\\" $(DOLLAR)(c)"\nqueue\n')
    assert (result.ad[attribute], result.err) == (text, "")


def test_an_undefined_result_is_a_missing_value(site):
    site.install("rules: [{name: r, set: {+X: {eval: N * 2}, +Y: 1}}]")
    ad = site.submit("executable = a\nqueue\n").ad
    assert (ad.value("X"), ad.value("Y"), site.undecided) == (None, 1, [])


def test_an_error_follows_on_error(site):
    site.install("rules: [{name: r, mandatory: true, set: {+X: {eval: N * 2}}}]")
    result = site.submit('executable = a\n+N = "three"\nqueue\n')
    assert (result.status, [rule for rule, _ in site.undecided]) == (1, ["r"]), result.err


def test_an_expression_that_changes_later_counts_at_its_first_value(site):
    site.install("rules: [{name: r, set: {+X: {eval: RequestMemory / 2}}}]")
    assert site.submit("executable = a\nrequest_memory = MemoryUsage ?: 2048\nqueue\n").ad["X"] == "1024"


def test_what_it_builds_from_a_secret_is_not_recorded(site):
    site.install("stamp: true\nrules: [{name: r, set: {+X: {eval: 'toLower(Environment)'}}}]")
    ad = site.submit('executable = a\nenvironment = "KEY=Hunter2"\nqueue\n').ad
    assert ad.value("X") == "key=hunter2"
    assert "hunter2" not in (site.audit_file.read_text() + ad["SubmitShimChanges"]).lower()


def test_an_expression_that_does_not_parse_is_an_error_with_its_line(site):
    result = site.check("version: 2\nrules:\n  - name: r\n    set: {+X: {eval: 'N *'}}\n")
    assert result.status == 1 and "p.yaml:4" in result.err


def test_the_clusters_number_is_put_back(site):
    site.install("""
        rules:
          - name: r
            set:
              batch_name: {eval: 'strcat("run.", ClusterId, ".", ProcId)'}
              +Own: {eval: ClusterId}
              +Twice: {eval: ClusterId * 2}
    """)
    result = site.submit("executable = a\nqueue 2\n")
    assert (result.values("JobBatchName"), result.values("Own")) == (["run.1.0", "run.1.1"], [1, 1])
    assert result.values("Twice") == [None, None] and "the cluster's number" in site.undecided[0][1]
