"""Conditions on a job's values, and placeholders for them."""

import pytest

from support.harness import ME, admin

V2 = f"version: 2\ntables: {{classes: {{Short: 3600, day: 86400}}, olds: [sl6], mine: {{{ME.user}: [p1, P2]}}}}"
JOB = "executable = a\n{}\nqueue\n"


def outcome(site, lines, *words, **options):
    """True if the rule matched, and "fault" if it could not be decided."""
    site.write("job.sub", JOB.format(lines))
    assert site.run(*words, "job.sub", **options).status == 0
    record = site.records[-1]
    return "fault" if record["event"] == "fault" else record["rules"] == ["r"]


# A condition; then jobs that pass it, that fail it, and for which it cannot be known.
CONDITIONS = [
    (
        "job: {+Os: 'SL*'}",
        ['+Os = "sl6"', 'o = sl\nMY.os = "$(o)7"'],
        ['+Os = "el9"', "", "+Os = undefined"],
        ["+Os = $RANDOM_CHOICE(1)"],
    ),
    ("job: {+Os: [a, '{user}']}", [f'+Os = "{ME.user.upper()}"'], ['+Os = "b"'], []),
    (
        "job: {arguments: '-v *'}",
        ['arguments = "-v x"', '+Args = "-v x"', "args = -v x"],
        ["arguments = x -v"],
        [],
    ),
    ("job: {log: '*.log'}", ["log = $(Cluster).$(Process).log"], ["log = $(Cluster).txt"], []),
    (
        "job: {output: '0.*'}",
        ["output = $(Process).out"],
        ["output = 1.$(Process)", "output = $(Cluster).out"],
        ["output = $$(Name).out"],
    ),
    ("job: {getenv: true}", ["getenv = TRUE", "get_env = 1"], ["getenv = false", "getenv = PATH", ""], []),
    ("job: {+Flag: false}", ["+Flag = False", "+Flag = 1 > 2"], ["+Flag = true", '+Flag = "x"', ""], []),
    (
        "job: {request_memory: 2048}",
        ["request_memory = 2 GB", "+RequestMemory = 2*1024"],
        ["request_memory = 2"],
        [],
    ),
    (
        "job: {request_memory: {above: 1GB, at_most: 2048}}",
        [
            "request_memory = 1025",
            "RequestMemory = 1.5g",
            "request_cpus = 2\nrequest_memory = 1000 * RequestCpus",
            "request_memory = max({1, 2000})",
        ],
        ["request_memory = 1024", "request_memory = 1048576K", "request_memory = 3GB", ""],
        ["request_memory = TARGET.Memory", '+RequestMemory = "much"'],
    ),
    ("job: {request_disk: {at_least: 1MB}}", ["request_disk = 1024"], ["request_disk = 1023"], []),
    (
        "job: {+N: {below: '{classes[job.+C]}'}}",
        ['+N = 3599\n+C = "SHORT"'],
        ['+N = 3600\n+C = "short"', "+N = 1"],
        [],
    ),
    ("job: {+C: {in: classes}}", ['+C = "short"'], ['+C = "3600"', ""], []),
    ("job: {+C: {not: {in: olds}}}", ['+C = "el9"'], ['+C = "SL6"', ""], []),
    ("job: {+P: {in: 'mine[user]'}}", ['+P = "p2"', '+P = {"x", "p1"}'], ['+P = "p"'], []),
    ("job: {+P: {in: groups}}", [f'+P = "{ME.group}"'], ['+P = "no-such"'], []),
    (
        "job: {accounting_group: g}",
        ["accounting_group = g", '+AccountingGroup = "g.u"'],
        ['accounting_group = g\n+AccountingGroup = "h.u"'],
        [],
    ),
    ("job: {+AccountingGroup: 'g.*'}", ["accounting_group = g"], ["accounting_group_user = g"], []),
    (
        "job: {transfer_input_files: {regex: '^s3:'}}",
        ["transfer_input_files = a, s3://b"],
        ["transfer_input_files = as3://b"],
        [],
    ),
    (
        "job: {transfer_input_files: {not: '*.dat'}}",
        ["transfer_input_files = a.dat, b"],
        ["transfer_input_files = a.dat,b.dat"],
        [],
    ),
    (
        "job: {files: {under: [/archive, /tape/1]}}",
        [
            "log = /archive/l.$(Cluster)",
            "initialdir = /archive",
            "initialdir = /\ninput = tmp/../archive//x",
            'transfer_output_remaps = "a = /archive/b"',
            "output = /tape/$(Process)/../1/o",
            "executable = /archive/x",
        ],
        [
            "",
            "log = /archived/l",
            "log = /archive/../l",
            "transfer_input_files = s3://archive/x",
            "executable = /archive/x\ntransfer_executable = false",
            "output = /tape/$(Process)/o",
        ],
        ["output = /tape/$(Cluster)/o"],
    ),
    (
        "job: {request_disk: {above: '{job.request_memory}'}}",
        ["request_disk = 3GB\nrequest_memory = 2048", "request_disk = 3GB\nrequest_memory = 2GB"],
        ["request_disk = 1GB\nrequest_memory = 2048", "request_disk = 1GB\nrequest_memory = 2GB"],
        [],
    ),
    (
        "job: {+N: {above: '{job.request_memory}'}}",
        ["+N = 3000\nrequest_memory = 2GB"],
        ["+N = 9\nrequest_memory = 2GB"],
        [],
    ),
    (
        "job: {request_memory: [2GB, 4GB]}",
        ["request_memory = 4096", "request_memory = 2 g", "+RequestMemory = 2048"],
        ["request_memory = 4", ""],
        ["request_memory = TARGET.Memory"],
    ),
    ("job: {initialdir: '*/work'}", [""], ["initialdir = /tmp"], []),
    ("job: {+A: 1, +B: 2}", ["+A = 1\n+B = 2.0"], ["+A = 1", "+A = 1\n+B = 3"], []),
    (
        "expr: RequestMemory > 100 * RequestCpus",
        ["", "request_memory = 1GB\nrequest_cpus = 10", "+RequestMemory = 101"],
        ["request_cpus = 2", "request_memory = 1GB\n+RequestCpus = 11"],
        ["request_memory = $RANDOM_INTEGER(1,9)", "request_memory = Memory"],
    ),
    (
        """expr: 'regexp("/b$", Cmd) && JobUniverse == 5 && Owner == "{user}"'""",
        ["executable = b"],
        ["", "executable = b\nuniverse = local"],
        [],
    ),
    (
        "expr: RequestMemory > 1000 && RequestMemory < 5000 && RequestCpus == 1",
        ["request_memory = 2GB"],
        [
            "request_memory = 8GB",
            "request_memory = Memory\nrequest_cpus = 2",
            "request_memory = min({Memory, 9})",
        ],
        ["request_memory = Memory", "request_memory = 2GB\nrequest_cpus = Cpus"],
    ),
    (
        "expr: '!(RequestMemory / RequestCpus <= 4e+3 || isUndefined(RequestCpus))'",
        ["request_memory = 8GB", "request_memory = ifThenElse(isUndefined(MemoryUsage), 8000, 9000)"],
        ["request_memory = 2GB"],
        ["request_memory = Memory\nrequest_cpus = Cpus"],
    ),
    ("expr: 'member(RequestCpus, {3, 5})'", ["request_cpus = 3"], [""], ["request_cpus = Cpus"]),
    ("expr: RequestGPUs =!= undefined", ["request_gpus = 1", "request_gpus = GPUs"], [""], []),
    ("expr: '{job.request_memory} > 4096'", ["request_memory = 8GB"], [""], ["request_memory = Memory"]),
    ("expr: DiskUsage > 3 && isUndefined(X)", ["input = data"], ["", "input = data\n+X = 1"], []),
    (
        "jobs: {above: 3}",
        ["queue 3", "queue 2 x in (1 2)"],
        ["queue 2", "queue x in [:2] (1 2 3)"],
        [],
    ),
    ("interactive: true", ["+InteractiveJob = true"], [""], []),
]


@pytest.mark.parametrize(
    ("condition", "passing", "failing", "unknown"), CONDITIONS, ids=[it[0] for it in CONDITIONS]
)
def test_conditions(site, condition, passing, failing, unknown):
    site.install(V2, f"rules:\n  - name: r\n    match:\n      {condition}\n    warn: m").record_instead()
    site.write("data", "x" * 4096)
    expected = {
        **dict.fromkeys(passing, True),
        **dict.fromkeys(failing, False),
        **dict.fromkeys(unknown, "fault"),
    }
    assert {lines: outcome(site, lines) for lines in expected} == expected


def test_the_environment_the_host_and_lists_of_entries(site):
    entries = "[{env: {G: 'x*', N: {above: 2}}}, {interactive: true}, {host: other}]"
    site.install(
        V2,
        f"submit_host: ap1.example.org\nrules: [{{name: r, match: {entries}, unless: [{{host: ap1, executable: b}}, {{env: {{OFF: true}}}}], warn: m}}]",
    )
    site.record_instead()
    both = {"G": "X1", "N": "3"}
    environments = ({}, {"G": "x"}, both, both | {"OFF": "1"}, both | {"N": "many"})
    assert [outcome(site, "", env=it) for it in environments] == [False, False, True, False, "fault"]
    assert (outcome(site, "", "-i"), outcome(site, "executable = b", "-i")) == (True, False)


def test_each_job_is_capped_by_itself(each_site):
    each_site.install(
        V2,
        "rules: [{name: cap, match: {job: {request_memory: {above: 2GB}}}, set: {request_memory: 2GB}, warn: '{job.request_memory} is too much'}]",
    )
    for job in (
        "request_memory = $(m)\nqueue m in (1 3GB 2048 2049 3GB)",
        "queue request_memory in (1 3GB 2048 2049 3GB)",
    ):
        result = each_site.on_terminal(f"executable = a\n{job}\n")
        assert result.values("RequestMemory") == [1, 2048, 2048, 2048, 2048]
        assert result.err == "".join(
            f"condor_submit: warning: {it} is too much [cap]\n" for it in ("3GB", "2049")
        )


def test_rows_with_the_same_outcome_are_one_autocluster(site):
    site.install(V2, "rules: [{name: cap, match: {job: {+M: {above: 9}}}, set: {+M: 9}, warn: '{job.+M}'}]")
    site.write("job.sub", f"executable = a\n+M = $(m)\nqueue m in ({' '.join(map(str, range(5000)))})\n")
    assert "kinds=2" in site.dry_run("--shim-debug", "job.sub").err
    assert len(site.records[-1]["warnings"]) == 1000


def test_explain_shows_the_value_that_was_tested(site):
    site.install(
        V2,
        """
        rules:
          - {name: big, match: {job: {request_memory: {above: 1GB}}}, set: {+Big: true}}
          - {name: class, match: [{job: {+Class: {in: classes}}}, {jobs: 2}], set: {+Known: true}}
          - {name: ratio, match: {expr: RequestMemory > 4096 * RequestCpus}, warn: m}
        """,
    ).write("job.sub", JOB.format('request_memory = 2GB\n+Class = "year"'))
    shown = admin("explain", "job.sub").out
    assert "by big (policy.yaml:5), which found request_memory = 2GB" in shown
    assert "not class (policy.yaml:6): +Class is year, and must be in classes; jobs is 1, not 2" in shown
    assert "is not true, with RequestMemory = 2048, RequestCpus = 1" in shown


@pytest.mark.parametrize(
    ("line", "mentions"),
    [
        ("", False),
        ("requirements = OpSysMajorVer == 8", True),
        ("requirements = target.opsysmajorver > 7", True),
        ('requirements = TARGET["OpSysMajorVer"] > 7', True),
        ("requirements = Red && (Memory > 1)", True),
        ('requirements = Name == "OpSysMajorVer"', False),
        ("requirements = OpSysMajorVersion == 8", False),
        ("v = OpSysMajorVer\nrequirements = $(v) == 8", True),
        ("+Requirements = OpSysMajorVer == 8", True),
    ],
)
def test_mentions_sees_the_users_own_requirements(site, line, mentions):
    test = "{job: {requirements: {mentions: [OpSysMajorVer, Memory]}}}"
    site.install(f"rules: [{{name: r, unless: {test}, set: {{+Silent: true}}}}]")
    assert site.submit(f"executable = a\n{line}\nqueue\n").ad.value("Silent") is (None if mentions else True)
