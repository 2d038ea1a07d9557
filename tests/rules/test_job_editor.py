"""`append`, `unset` and `rewrite`, held against the same edits by hand."""

import pytest

from support.harness import ME, whole
from support.samples import CONFIG

ENVIRONMENT = "append: {environment: {A: ours, B: 'x y'}}"
MIRROR = r"rewrite: {container_image: {from: '^docker://([^/]+)$', to: 'docker://{user}/\1'}}"
WRAPPER = "set: {executable: b, arguments: '{job.executable} {job.arguments}'}"
IMAGE = "universe = container\ncontainer_image = docker://"


@pytest.mark.parametrize(
    ("action", "own", "by_hand"),
    [
        (ENVIRONMENT, "", "environment = \"A=ours B='x y'\""),
        (
            ENVIRONMENT,
            "environment = \"A=own C='B=1 it''s'\"",
            "environment = \"A=own C='B=1 it''s' B='x y'\"",
        ),
        (ENVIRONMENT, "environment = A=o w n;C=1", "environment = A=o w n;C=1;B=x y"),
        (ENVIRONMENT, '+Environment = "B=own"', 'environment = "B=own A=ours"'),
        ("append: {environment: {A: 'x;y'}}", "environment = C=1 2", "environment = \"C='1 2' A=x;y\""),
        (
            "append: {transfer_input_files: [other, b, other]}",
            "transfer_input_files = b",
            "transfer_input_files = b, other",
        ),
        ("append: {transfer_input_files: other}", "", "transfer_input_files = other"),
        ("append: {concurrency_limits: [X, y]}", "concurrency_limits = x z", "concurrency_limits = x,y,z"),
        ("append: {+Sites: [n, s]}", '+Sites = "s"', '+Sites = "s,n"'),
        ("append: {arguments: [-v, x y]}", "arguments = it's", "arguments = \"it''''s -v 'x y'\""),
        ("append: {periodic_remove: {or: Ours}}", "", "periodic_remove = Ours"),
        (
            "append: {periodic_remove: {and: Ours}}",
            "+PeriodicRemove = A || B",
            "periodic_remove = (A || B) && (Ours)",
        ),
        (
            "append: {transfer_output_files: [log, more]}",
            "transfer_output_files = d/log",
            "transfer_output_files = d/log, more",
        ),
        (r"rewrite: {output: {from: '(.*)', to: '\1.txt'}}", "output = o", "output = o.txt"),
        *(
            ("set: {request_disk: '{job.request_memory}'}", line, f"{line}\nrequest_disk = 2GB")
            for line in ("request_memory = 2048", "request_memory = 2GB", "+RequestMemory = 2 * 1024")
        ),
        (
            "set: {request_disk: '{job.request_memory}'}",
            "request_memory = TARGET.Memory",
            "request_memory = TARGET.Memory\nrequest_disk = (TARGET.Memory) * 1024",
        ),
        (
            "append: {arguments: x}",
            'allow_arguments_v1 = true\narguments = old\narguments2 = "a b"',
            'arguments = "a b x"',
        ),
        (WRAPPER, "", "executable = b\narguments = a"),
        (WRAPPER, "arguments = \"1 'x y'\"", "executable = b\narguments = \"a 1 'x y'\""),
        ("append: {+Mine: {or: Ours}}", "+Mine = A", "+Mine = (A) || (Ours)"),
        ("unset: [notify_user, rank, +Own]", "notify_user = x\npreferences = 1\n+Own = 1", ""),
        ("unset: request_memory", "+RequestMemory = 9\nrequest_memory = 8", ""),
        (
            "unset: [+JobMaxRetries, request_fpgas, output]",
            "max_retries = 3\nrequest_fpgas = 1\noutput = o",
            "",
        ),
        (
            "unset: [accounting_group, requirements]",
            'accounting_group = g\n+AccountingGroup = "g.u"\n+Requirements = Red',
            "",
        ),
        ("unset: request_cpus, default: {request_cpus: 2}", "request_cpus = 9", "request_cpus = 2"),
        (MIRROR, IMAGE + "python", f"{IMAGE}{ME.user}/python"),
        (MIRROR, IMAGE + "a/b", IMAGE + "a/b"),
        (
            "rewrite: {transfer_input_files: {from: ^x, to: ''}}",
            "transfer_input_files = xb, xother",
            "transfer_input_files = b, other",
        ),
        (
            "rewrite: {+Own: [{from: a, to: b}, {from: b+, to: '\"'}]}",
            '+Own = "ab$$(X)"',
            '+Own = "\\"$$(X)"',
        ),
        ("rewrite: {+Own: {from: ^, to: x}}", "", ""),
        ("rewrite: {output: {from: out, to: log}}", "output = out.$(Cluster)", "output = log.$(Cluster)"),
        (
            "rewrite: {arguments: {from: old, to: new}}",
            "arguments = \"'old one'\"",
            "arguments = \"'new one'\"",
        ),
    ],
)
def test_the_job_is_as_if_edited_by_hand_and_the_other_is_untouched(each_site, action, own, by_hand):
    site = each_site.configure(CONFIG).install(
        f"version: 2\nrules: [{{name: r, match: {{executable: a}}, {action}}}]"
    )
    runs = "executable = {}\n{}\nqueue\n".format
    edited = whole(site.submit(runs("a", by_hand), bare=True).ad)
    assert whole(site.submit(runs("a", own)).ad) == edited
    site.script("xb", "xother")
    result = site.submit(f"executable = $(e)\n{own}\nqueue e in b a b\n")
    other = whole(site.submit(runs("b", own), bare=True).ad)
    assert list(map(whole, result.ads)) == [other, edited, other]
    assert site.records[-1]["event"] == "handed-over"


def test_each_row_gets_an_item_once(each_site):
    each_site.install("rules: [{name: r, append: {transfer_input_files: b, environment: {A: ours}}}]")
    result = each_site.submit(
        'executable = a\ntransfer_input_files = $(f)\nenvironment = "$(v)"\nqueue f,v from (\na A=1\nb B=2\n)\n'
    )
    assert result.values("TransferInput") == ["a,b", "b"]
    assert [sorted(it.split()) for it in result.values("Environment")] == [["A=1"], ["A=ours", "B=2"]]
