"""Rules see a job's values, and never its macro text. Each input here is one example of a kind."""

import json

import pytest

from support.harness import admin, whole

CAP = "match: {job: {request_memory: {above: 4GB}}}, set: {request_memory: 4GB}"
GROWING = "ifThenElse(MemoryUsage =!= undefined, MemoryUsage * 3, 2048)"


def under(site, rule, lines, *words):
    site.install(f"rules: [{{name: r, {rule}}}]")
    return site.submit(f"executable = a\n{lines}\n" + "queue\n" * ("queue" not in lines), *words)


@pytest.mark.parametrize(
    ("condition", "passing", "failing", "unknown"),
    [
        (
            "job: {getenv: true}",
            [f"getenv = {text}" for text in ("*", "PATH, *", "PATH;*", "2", "1 == 1", "(TRUE)")],
            [f"getenv = {text}" for text in ("yes", "false", "!true", "true,", "1 > 2", "PATH HOME")],
            [],
        ),
        ("job: {getenv: HOME}", ["getenv = PATH;HOME"], ["getenv = PATH"], []),
        (
            "job: {environment: '*LIB=/x*'}",
            ["environment = \"A='1 2' LIB='/x'\"", "environment = LIB=/x"],
            ["environment = \"LIB='''/x'''\"", "environment = LIB='/x'"],
            [],
        ),
        ("job: {arguments: '--bad \"x\"'}", ['arguments = "--b\'a\'d ""x"""'], ['arguments = "--bad x"'], []),
        ("job: {notification: always}", ["+JobNotification = 1"], ["+JobNotification = 2"], []),
        (
            "job: {accounting_group_user: bob}",
            ['+AccountingGroup = "g.bob"'],
            ['+AccountingGroup = "bob"'],
            [],
        ),
        (
            "job: {+Class: [short]}",
            ['+Class = "short"', '+Class = strcat("sh", "ort")', '+Class = Kind\n+Kind = "short"'],
            ["+Class = short"],
            ['+Class = TARGET.Big ? "short" : "long"'],
        ),
        ("job: {+Class: {not: [short]}}", ["+Class = short"], ['+Class = "short"'], []),
        (
            "job: {arguments: {regex: forbidden}}",
            ["arguments = forbidden $(Cluster)"],
            ["arguments = fine $(Cluster) $(Year)"],
            ["arguments = $RANDOM_CHOICE(a,b)", "arguments = $$(Name)"],
        ),
        ("job: {arguments: {regex: '^1$'}}", [], ["arguments = $(Process)"], ["arguments = $(Cluster)"]),
        (
            "job: {request_memory: {above: 4GB}}",
            ["request_memory = max({MemoryUsage ?: 0, 5000})", "request_memory = +5G"],
            [
                "request_memory = min({TARGET.Memory, 4096})",
                "+NumParts = 2\nrequest_memory = NumParts * 1024",
                "",
            ],
            ["request_memory = TARGET.Memory", f"request_memory = {GROWING}"],
        ),
        (
            "expr: RequestMemory > 4096",
            ["request_memory = 5GB"],
            ["", "request_memory = min({TARGET.Memory, 4096})"],
            [f"request_memory = {GROWING}"],
        ),
        ("expr: isUndefined(RequestMemory)", ["request_memory = undefined"], ["", "request_memory ="], []),
        ("expr: WantDockerImage", ["universe = container\ncontainer_image = docker://x"], [""], []),
        ("expr: 'x509userproxysubject == \"x\"'", [], [""], ['+x509userproxy = "/p"']),
        ("expr: A40 > 0", [], [], ["+A0 = 1\n" + "".join(f"+A{n + 1} = A{n} + A{n}\n" for n in range(40))]),
    ],
)
def test_a_condition_sees_what_htcondor_makes_of_the_text(each_site, condition, passing, failing, unknown):
    each_site.install(f"rules: [{{name: r, match: {{{condition}}}, warn: m}}]")

    def outcome(lines):
        each_site.submit(f"executable = a\n{lines}\nqueue\n")
        return None if each_site.undecided else each_site.records[-1]["rules"] == ["r"]

    expected = dict.fromkeys(passing, True) | dict.fromkeys(failing, False) | dict.fromkeys(unknown)
    assert {lines: outcome(lines) for lines in expected} == expected


@pytest.mark.parametrize(
    ("rule", "lines", "by_hand"),
    [
        (CAP, "request_memory = TARGET.Memory", "request_memory = min({TARGET.Memory, 4096})"),
        *(
            (CAP, f"request_memory = {own}", f"request_memory = min({{{own}, 4096}})")
            for own in ("min({TARGET.Memory, 4096}) * 2", "time() - QDate > 60 ? 9000 : 1", 'eval("9000")')
        ),
        (CAP, *["request_memory = min({time() - QDate, 4096})"] * 2),
        (CAP, f"+RequestMemory = {GROWING}", f"request_memory = min({{{GROWING}, 4096}})"),
        (
            r"rewrite: {output: {from: '[^\w./-]', to: _}}",
            "output = o:$(Cluster).$(Process)\nqueue 3",
            "output = o_$(Cluster).$(Process)\nqueue 3",
        ),
        (
            r"rewrite: {error: {from: '\.1$', to: .one}}",
            "error = e.$(Process)\nqueue 2",
            "queue error in e.0 e.one",
        ),
        (
            "set: {+C: '{job.request_cpus}'}",
            "+W = 4\nrequest_cpus = MY.W",
            "+W = 4\nrequest_cpus = MY.W\n+C = 4",
        ),
        (
            "rewrite: {notification: {from: always, to: error}}",
            "+JobNotification = 1",
            "notification = error",
        ),
        ("append: {transfer_output_files: [site.log]}", "", ""),
        ("append: {transfer_output_files: [s]}", 'transfer_output_files = ""', "transfer_output_files = s"),
        (
            "append: {transfer_input_files: [b]}",
            'transfer_input_files = "other"',
            "transfer_input_files = other,b",
        ),
        ("append: {transfer_input_files: [/etc/b]}", "transfer_input_files = b", "transfer_input_files = b"),
        ("append: {transfer_input_files: [/etc/b]}", *["public_input_files = other, b"] * 2),
        ("append: {transfer_input_files: [./]}", "transfer_input_files = b", "transfer_input_files = ./,b"),
        *(
            ("append: {transfer_output_files: [s.log]}", *[f"transfer_output_files = o\n{line}"] * 2)
            for line in (
                "output = s.log",
                "log = ./s.log",
                '+Err = "s.log"',
                'transfer_output_remaps = "p = q; o = s.log"',
                "output = $(name).log\nqueue name in s",
            )
        ),
        (
            "append: {transfer_output_files: [s.$(Cluster)]}",
            *["transfer_output_files = o\nerror = s.$(ClusterId)"] * 2,
        ),
        *(
            (
                "append: {transfer_output_files: [s.log]}",
                f"transfer_output_files = o\n{line}",
                f"transfer_output_files = o,s.log\n{line}",
            )
            for line in ("output = ../s.log", "log = $(Process).log", 'transfer_output_remaps = "s.log = t"')
        ),
        ("append: {on_exit_remove: {or: Old}}", "", ""),
        ("append: {on_exit_remove: {and: Old}}", "", "on_exit_remove = Old"),
        ("append: {on_exit_remove: {or: Old}}", "max_retries = 1", "max_retries = 1\non_exit_remove = Old"),
        ("append: {retry_until: {or: Old}}", "retry_until = 5", "retry_until = (ExitCode =?= 5) || (Old)"),
        ("default: {on_exit_remove: true}", *["max_retries = 3"] * 2),
        ("default: {max_retries: 3}", *["on_exit_remove = false"] * 2),
        ("default: {max_retries: 3}", *["+OnExitRemove = Done"] * 2),
        ("default: {max_retries: 3}", "retry_until = 5", "retry_until = 5\nmax_retries = 3"),
        ("unset: [on_exit_remove], default: {max_retries: 3}", "on_exit_remove = false", "max_retries = 3"),
        ("default: {max_retries: 3, on_exit_remove: Done}", "", "max_retries = 3\non_exit_remove = Done"),
        ("append: {periodic_release: {and: Old}}", "", ""),
        ("append: {getenv: [HOME]}", "getenv = true", "getenv = true"),
        ("append: {getenv: [HOME]}", "getenv = false", "getenv = HOME"),
        (
            "append: {arguments: [-s]}",
            "args = $(JobListId) $(x)\nqueue x in a b",
            'args = "$(JobListId) $(x) -s"\nqueue x in a b',
        ),
        (
            "default: {when_to_transfer_output: ON_EXIT}",
            "should_transfer_files = NO",
            "should_transfer_files = NO",
        ),
    ],
)
def test_the_job_is_as_if_edited_by_hand(each_site, rule, lines, by_hand):
    ours = under(each_site, rule, lines)
    assert (ours.status, ours.err, each_site.undecided) == (0, "", [])
    expected = each_site.submit(
        f"executable = a\n{by_hand}\n" + "queue\n" * ("queue" not in by_hand), bare=True
    )
    assert list(map(whole, ours.ads)) == list(map(whole, expected.ads))


@pytest.mark.parametrize(
    ("rule", "lines"),
    [
        ("append: {transfer_input_files: [b]}", "should_transfer_files = NO"),
        ("set: {should_transfer_files: 'NO'}", "transfer_input_files = b"),
        ("set: {initialdir: /no/such}", ""),
        ("set: {request_memory: '{job.+M}'}", '+M = "2GiB"'),
    ],
)
def test_a_change_that_htcondor_would_reject_is_undecided(each_site, rule, lines):
    under(each_site, rule, lines)
    assert each_site.same_as_bare("job.sub", changed=set()).status == 0
    ((name, message),) = each_site.undecided
    assert name == "r" and "of the rule r" in message


@pytest.mark.parametrize(
    "lines",
    [
        "request_memory = 1GB, 200GB",
        *(
            f"request_memory = 1GB\nretry_request_memory{retry}"
            for retry in (" = 200GB", "_increase = 3500", "_max = 9GB", " = RequestMemory * 2")
        ),
        "request_memory = 1GB\nretry_request_memory = min({MY.RequestMemory * 2, 9000})",
    ],
)
def test_a_cap_holds_for_retries(site, lines):
    ours = whole(under(site, CAP, lines).ad)
    assert ours == site.alone("a", "request_memory = 1GB\nretry_request_memory = 4GB")
    assert whole(under(site, "set: {request_memory: 2GB}", lines).ad) == site.alone(
        "a", "request_memory = 2GB"
    )


@pytest.mark.parametrize("request_", ["RequestMemory", "{job.request_memory}"])
@pytest.mark.parametrize(
    ("lines", "outcome"),
    [
        ("request_memory = 1GB, 200GB", "Too much"),
        ("request_memory = 1GB\nretry_request_memory = 200GB", "Too much"),
        ("request_memory = 1GB\nretry_request_memory_increase = 4GB", "Too much"),
        ("request_memory = 8GB\nretry_request_memory = RequestMemory * 2", "Too much"),
        ("request_memory = 1GB\nretry_request_memory = $(m)\nqueue m in 2GB 200GB", "Too much"),
        ("request_memory = 1GB\nretry_request_memory = RequestMemory * 2", "cannot know"),
        ("request_memory = 1GB\nretry_request_memory = 4GB", ""),
        ("request_memory = 1GB\nretry_request_memory = 8GB\nrequest_cpus = 2", ""),
        ("request_memory = 1GB\nretry_request_memory = min({RequestMemory * 2, 4096})", ""),
    ],
)
def test_an_expression_counts_a_request_at_its_largest_retry(site, request_, lines, outcome):
    rule = f"mandatory: true, match: {{expr: '{request_} > 4096 * RequestCpus'}}, refuse: Too much."
    result = under(site, rule, lines)
    assert (result.status, outcome in result.err) == (1 if outcome else 0, True), result.err


def test_an_operand_takes_in_what_htcondor_adds(each_site):
    ad = under(
        each_site,
        "append: {leave_in_queue: {or: Keep}}",
        "",
        "-spool",
        "-dry-run:cluster=1",
        each_site.root / "ads",
    ).ad
    assert "CompletionDate" in ad["LeaveJobInQueue"] and "Keep" in ad["LeaveJobInQueue"]
    ad = under(each_site, "append: {on_exit_remove: {and: Done}}", "max_retries = 1").ad
    assert "JobMaxRetries" in ad["OnExitRemove"] and ad["OnExitRemove"].endswith("&& (Done)")


def test_a_default_leaves_a_job_the_retries_that_it_has(site):
    lines = "request_memory = 1GB\nretry_request_memory_max = 4GB"
    assert whole(under(site, "default: {retry_request_memory: 20GB}", lines).ad) == site.alone("a", lines)


@pytest.mark.parametrize(
    ("rules", "words"),
    [
        ("{name: r, default: {leave_in_queue: Keep}}", ["-spool"]),
        ("{name: r, default: {+LeaveJobInQueue: {expr: Keep}}}", ["-spool"]),
        ("{name: s, options: [-spool]}, {name: r, default: {leave_in_queue: Keep}}", []),
        ("{name: r, default: {leave_in_queue: Keep}}, {name: s, options: [-spool]}", []),
        ("{name: r, append: {leave_in_queue: {or: Keep}}}, {name: s, options: [-spool]}", []),
    ],
)
def test_a_spooled_job_stays_until_its_output_is_fetched(each_site, rules, words):
    each_site.install(f"rules: [{rules}]")
    ad = each_site.submit("executable = a\nqueue\n", *words, "-dry-run:cluster=1", each_site.root / "ads").ad
    assert "CompletionDate" in ad["LeaveJobInQueue"]


def test_gpu_rows_keep_their_limits_beside_cpu_rows(site):
    rule = "match: {job: {request_gpus: {above: 0}}}, append: {require_gpus: {and: GlobalMemoryMb > 9}}"
    gpu, cpu = under(site, rule, "gpus_minimum_memory = 8GB\nqueue request_gpus in 1 0").ads
    assert "GlobalMemoryMb > 9" in gpu["RequireGPUs"] and "GPUsMinMemory" in gpu["RequireGPUs"]
    assert (site.undecided, cpu.value("RequireGPUs"), "GPU" in cpu["Requirements"]) == ([], None, False)


def test_a_program_sees_no_mark(site):
    site.write("tell", '#!/bin/sh\necho "$1" > told\n').chmod(0o755)
    under(site, f"run: {{command: [{site.work}/tell, '{{job.output}}']}}", "output = $(Process).$(Cluster)")
    assert (site.work / "told").read_text() == "0.$(Cluster)\n"


def test_what_is_built_from_a_private_value_is_private(site):
    under(
        site,
        "set: {+A: '{job.output}', +B: '{job.+C}'}",
        "arguments = secret\noutput = $(arguments)\n+C = Args",
    )
    assert len(site.records[-1]["changes"]) == 2 and "secret" not in json.dumps(site.records)


@pytest.mark.parametrize("lines", ["queue x in a b", "queue"])
def test_our_dry_runs_start_nothing(each_site, lines):
    each_site.write("produce", f"#!/bin/sh\necho x >> {each_site.work}/produced\nexit 1\n").chmod(0o755)
    each_site.configure(f"SEC_CREDENTIAL_PRODUCER = {each_site.work}/produce")
    each_site.install("rules: [{name: r, unless: {job: {arguments: a}}, set: {max_retries: 1}}]")
    each_site.write("job.sub", f"executable = a\narguments = $(x)\n{lines}\n")
    report = json.loads(admin("explain", "--json", "--", "-interactive", "job.sub").out)
    assert (report["notes"], admin("doctor", "--bindir", each_site.bin).status) == ([], 0)
    assert not (each_site.work / "produced").exists()


@pytest.mark.parametrize(
    "lines",
    [
        "retry_request_memory_increase = 3GB",
        "retry_request_memory_increase = RequestMemory * 3",
        "retry_request_memory_increase = 5GB\nretry_request_memory_max = 4GB",
        "retry_request_memory = 2GB\nretry_request_memory_max = 9GB",
        "retry_request_memory = min({RequestMemory * 2, 4096})",
    ],
)
def test_a_cap_leaves_retries_alone_that_stay_within_it(site, lines):
    lines = f"request_memory = 1GB\n{lines}"
    assert whole(under(site, CAP, lines).ad) == site.alone("a", lines)
    assert site.records[-1]["rules"] == []


@pytest.mark.parametrize(
    "lines", ["request_memory = undefined", "request_memory = $(m)\nqueue m in Undefined"]
)
def test_an_undefined_request_is_a_gap(each_site, lines):
    ours = under(each_site, "default: {request_memory: 3GB}", lines).ad
    assert whole(ours) == each_site.alone("a", "request_memory = 3GB")
