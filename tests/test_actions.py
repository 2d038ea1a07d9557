"""`append`, `unset`, `rewrite`, subgroups, `options` and a user's own defaults, held against the same by hand."""

import pytest
from harness import GROUP, ME
from test_exact import CONFIG, whole

JOB = "executable = a\n{}\nqueue\n"
ENVIRONMENT = "append: {environment: {A: ours, B: 'x y'}}"
MIRROR = r"rewrite: {container_image: {from: '^docker://([^/]+)$', to: 'docker://{user}/\1'}}"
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


@pytest.mark.parametrize(
    ("subgroups", "asked", "charged"),
    [("true", ".Sub.x", True), ("true", "x", False), ("false", ".sub", False)],
)
def test_subgroups(site, subgroups, asked, charged):
    site.install(
        f"rules: [{{name: r, accounting: {{group: 'group_{{group}}', requested: if-member, subgroups: {subgroups}}}}}]"
    )
    result = site.submit(JOB.format(f"accounting_group = {GROUP.upper()}{asked}"))
    assert [ad.value("AcctGroup") for ad in result.ads] == [GROUP + asked] * charged
    assert ("may not charge" in result.err) != charged


def test_an_option_counts_for_the_other_rules_too(site):
    site.install(
        "platforms: {arm: {opsys: LINUX, arch: aarch64}, x86: {opsys: LINUX, arch: X86_64}}",
        "rules: [{name: b, builds: {arm: a, x86: b}}, {name: o, match: {executable: b}, options: -spool}]",
    )
    result = site.submit("executable = $(e)\nqueue e in a b\n")
    assert (result.values("JobStatus"), [ad.runs() for ad in result.ads]) == ([5, 5], [{"arm": "a"}] * 2)


def test_an_observed_warning_is_recorded_and_not_shown(site):
    site.install("rules: [{name: r, mode: observe, warn: careful, options: -spool}]")
    result = site.on_terminal(JOB.format(""))
    assert (result.err, result.ad["JobStatus"]) == ("", "1")
    assert site.records[-1]["warnings"] == ["would warn: careful [r]", "would give the options: -spool [r]"]


def defaults(site, text):
    path = site.root / ".config/condor-submit-shim/defaults"
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text.encode())
    return path


def test_a_users_defaults_hold_job_by_job_and_rules_see_them(each_site):
    each_site.install(
        """
        version: 2
        user_defaults: true
        rules:
          - {name: seen, match: {job: {+Project: mine}}, set: {+Seen: "{job.request_memory}"}}
          - {name: site, default: {request_memory: 1, priority: 3}, append: {environment: {B: 2}}}
        """
    )
    defaults(
        each_site,
        '\ufeff# mine\r\n\r\nRequestMemory = 2GB\r\n+Project = "mine"\r\nenvironment = A=$(Process)\r\n',
    )
    result = each_site.submit('executable = a\nqueue\n+RequestMemory = 5\nqueue\n+Project = "other"\nqueue\n')
    assert [result.values(it) for it in ("RequestMemory", "Project", "Seen", "JobPrio")] == [
        [2048, 5, 5],
        ["mine", "mine", "other"],
        [2048, 5, None],
        [3, 3, 3],
    ]
    assert [sorted(it.split()) for it in result.values("Environment")] == [
        [f"A={n}", "B=2"] for n in range(3)
    ]
    assert each_site.submit(JOB.format(""), "--no-shim").ad.value("Project") is None
    assert each_site.switch_to("user_defaults: false").submit(JOB.format("")).ad.value("Project") is None


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("request_memroy = 1", "request_memroy is no submit command; did you mean request_memory?"),
        ("Project = x", "Project is no submit command; for an attribute, begin it with +"),
        ("queue 5", "this is not a `key = value` line"),
        ('+P = "x', "a string's closing quote is missing"),
        ("request_memory = 3GB  # large", "a comment needs a line of its own"),
        ("request_memory = \\", "a value must fit on one line"),
        ('queue 5\r+P = "a #é"\r+Q = X is undefined', "this is not a `key = value` line"),
        *(
            (f"+P = {text}", 'put text in plain double quotes, as in +Name = "text"')
            for text in ("two words", "'x'", "\u201cx\u201d", "/data")
        ),
    ],
)
def test_a_mistake_in_the_defaults_is_named_with_its_line(site, line, message):
    path = defaults(site, f"priority = 4\n{line}\n")
    result = site.install("user_defaults: true").on_terminal(JOB.format(""))
    assert (result.ad["JobPrio"], result.err) == (
        "4",
        f"condor_submit: warning: {path}:2: {message} [user_defaults]\n",
    )
    refused = site.switch_to("user_defaults: true\non_error: refuse").submit(JOB.format(""))
    assert refused.status == 1 and f"{path}:2: {message}" in refused.err
