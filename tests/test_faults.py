"""The shim never takes a submit host down: `on_error`, the limits, and the audit record."""

import json
import os
import random
import resource
import signal
import socket
import subprocess

import pytest
from harness import ME, SHIPPED, admin, assert_tagged

from condor_submit_shim.admin.compiler.source import read_source
from condor_submit_shim.admin.installation import draining
from condor_submit_shim.admin.installation.launcher import Launcher
from condor_submit_shim.audit import sinks
from condor_submit_shim.base import limits

JOB = "executable = a\nqueue\n"
RULES = "rules: [{name: all, set: {+All: 1}}, {name: some, match: {executable: a}, set: {+Some: 1}}]"
FIELDS = [
    "timestamp",
    "event",
    "user",
    "host",
    "file",
    "rules",
    "changes",
    "warnings",
    "jobs",
    "dry_run",
    "policy",
]


def test_a_value_that_cannot_be_known(site):
    job = "include command : echo executable = a\nqueue\n"
    result = site.install(RULES).submit(job)
    assert (result.ad.value("All"), result.ad.value("Some"), result.err) == (1, None, "")
    assert site.records[-1]["event"] == "fault" and list(site.records[-1]) == [*FIELDS, "kinds"]

    result = site.install(RULES, "on_error: refuse").submit(job)
    assert (result.status, result.out) == (1, "")
    assert "cannot know the output of `include command`" in result.err and "[some]" in result.err
    assert site.submit("include command : echo x = 1\n" + JOB).values("Some") == [1]
    site.write("job.sub", "bad words\n")
    assert "Failed to parse" in site.same_as_bare("job.sub").err


PAST_A_LIMIT = {
    "include cycle": "include : job.sub\n",
    "include fan-out": "include : 0.inc\n",
    "self-doubling macro": "x = x\n" + "x = $(x)$(x)\n" * 60,
    "doubling macros": "".join(f"m{n} = $(m{n + 1})$(m{n + 1})\n" for n in range(60))
    + "executable = $(m0)\n",
    "circular macros": "x = $(y)\ny = $(x)\nexecutable = $(x)\n",
    "circular functions": "x = $INT(x)$INT(x)$INT(x)\nexecutable = $(x)\n",
    "multiplying functions": "".join(f"m{n} = {f'$SUBSTR(m{n + 1},0,0)' * 99}\n" for n in range(9))
    + "executable = $(m0)\n",
    "numbered jobs": "executable = p$(Process)\nqueue 1000000000\n",
}


@pytest.mark.parametrize("name", PAST_A_LIMIT)
def test_past_a_limit(site, name):
    for number in range(15):
        site.write(f"{number}.inc", f"include : {number + 1}.inc\n" * 4 * (number < 14))
    site.write("job.sub", PAST_A_LIMIT[name] + "queue\n")
    site.install(RULES).record_instead()  # the real binary would not return from some of these
    assert site.run("job.sub").out == "-append\0MY.All = 1\0job.sub\0"
    assert site.records[-1]["event"] == "fault"
    result = site.install(RULES, "on_error: refuse").run("job.sub")
    assert (result.status, result.out) == (1, "") and "refused: the shim cannot" in result.err


def test_an_oversized_description_reaches_the_real_binary_whole(site):
    text = ("#" * 1023 + "\n") * (limits.FILE_BYTES // 1024 + 200) + JOB
    site.install(RULES)
    for result in (site.dry_run("-terse", "-", input=text), site.submit(text.encode())):
        assert (result.ad.value("All"), result.ad.value("Some")) == (1, None)
    assert all("larger than 64 MiB" in record["warnings"][0] for record in site.records)


def test_rows_that_no_rule_reads_are_not_read(site):
    site.install().record_instead()
    with site.write("rows", "").open("w") as file:
        file.truncate(limits.FILE_BYTES + 1)  # reading it would be a fault
    site.write(
        "job.sub",
        "executable = a\narguments = $(x)\nrequirements = Name == $(x)\nqueue 1000000 x from rows\n",
    )
    assert site.run("job.sub").status == 0 and site.records[-1]["event"] == "handed-over"


STEPS = [
    "shim.parse_arguments",
    "submission.submission.read_description",
    "base.descriptors.in_memory",
    "decide.applying.match",
    "handover.decide",
    "handover.simple_lines",
    "audit.record.of",
    "handover.route.Handover.open",
]


@pytest.mark.parametrize("step", STEPS)
@pytest.mark.parametrize("on_error", ["submit", "refuse"])
def test_an_exception_at_any_step_follows_on_error(site, step, on_error):
    site.install(RULES, f"on_error: {on_error}")
    module = "condor_submit_shim." + step.rpartition(".")[0].removesuffix(".Handover")
    sabotage = (
        f"import condor_submit_shim.shim, {module}\ncondor_submit_shim.{step} = lambda *_, **__: 1 / 0\n"
    )
    site.front.write_text(site.front.read_text().replace("sys.exit(main(", sabotage + "sys.exit(main("))
    result = site.dry_run("-terse", "-", input="arguments = intact\n" + JOB)
    if on_error == "submit":
        assert (result.ad.value("Args"), result.err) == ("intact", "")
    else:
        assert (result.status, result.out) == (1, "")
        assert "ZeroDivisionError" in result.err and "Traceback" not in result.err
    if step != "audit.record.of":
        assert site.records[-1]["event"] == {"submit": "fault", "refuse": "refused"}[on_error]


@pytest.mark.parametrize(
    "edit",
    ["rules: [", "", SHIPPED[: SHIPPED.index("  # Record")], None],
    ids=["broken", "empty", "half-written", "deleted"],
)
def test_users_never_see_the_policy_file(site, edit):
    site.install()
    site.policy.unlink() if edit is None else site.policy.write_text(edit)
    result = site.submit(JOB)
    assert_tagged(result)
    assert result.err == ""
    if not (edit and "version" in edit):
        assert admin("reload", "--bindir", site.bin).status == 1
        assert_tagged(site.submit(JOB))


def test_with_a_damaged_compiled_copy_jobs_go_through_untouched(site):
    site.install(RULES, "on_error: refuse").write("job.sub", JOB)
    good = site.state.read_bytes()
    for damaged in (b"", good[:-9], good.replace(b"some", b"sOme"), None):
        site.state.unlink() if damaged is None else site.state.write_bytes(damaged)
        assert site.same_as_bare("job.sub", changed=set()).status == 0
        assert site.dry_run("--no-shim", "job.sub").status == 0
    assert [record["event"] for record in site.records] == ["fault"] * 8


def test_without_its_package_the_launcher_still_submits(site):
    launcher = Launcher.read(site.install().front)
    launcher.package = site.root / "gone"
    site.front.write_bytes(launcher.script())
    assert site.submit(JOB, "--no-shim").status == 0


@pytest.mark.parametrize("problem", ["is missing", "is the shim's own launcher"])
def test_without_a_real_binary_there_is_one_clear_line(site, problem):
    (real := site.install().bin / "condor_submit_real").unlink()
    if "launcher" in problem:
        real.symlink_to(site.front)
    result = site.submit(JOB)
    assert (result.status, result.out) == (1, "")
    assert (
        result.err
        == f"condor_submit: the real binary, {real}, {problem}; ask your admin to run `condor-submit-shim doctor`\n"
    )


def test_the_audit_record(site):
    site.install(
        f"submit_host: ap1\naudit: {site.root}/{{user}}.log",
        RULES.replace("+Some: 1", "environment: K=secret"),
    )
    site.submit('arguments = secret\nrequirements = T == "secret"\n' + JOB, "-a", "+Key = 0 // secret")
    (line,) = (site.root / f"{ME.user}.log").read_text().splitlines()
    record = json.loads(line)
    assert list(record) == FIELDS and "secret" not in line
    assert {**record, "timestamp": ""} == {
        "timestamp": "",
        "event": "handed-over",
        "user": ME.user,
        "host": "ap1",
        "file": str(site.work / "job.sub"),
        "rules": ["all", "some"],
        "changes": [
            {"rule": "all", "key": "+All", "value": "1", "observed": False},
            {"rule": "some", "key": "environment", "value": None, "observed": False},
        ],
        "warnings": [],
        "jobs": 1,
        "dry_run": True,
        "policy": read_source(site.policy).digest[:12],
    }


def test_the_routine_record_is_json_whatever_it_holds():
    generator = random.Random(1)
    for _ in range(300):
        value = {
            "k": ["".join(generator.choices('a"\\\n\x00\x7f\xe9\u2028\U0001f600\udcff', k=5)), None, True]
        }
        assert json.loads(sinks.to_json(value)) == value and sinks.to_json(value).isascii()


@pytest.mark.parametrize("sink", ["/dev/full", "missing/audit", "unread", "stuck", "."])
def test_a_dead_sink_costs_nothing(site, sink):
    os.mkfifo("unread")
    os.mkfifo("stuck")
    stuck = os.open("stuck", os.O_RDWR | os.O_NONBLOCK)
    os.write(stuck, b"x" * (1 << 20))
    result = site.install(RULES, f"audit: {site.work / sink}").submit(JOB)
    os.close(stuck)
    assert (result.ad.value("Some"), result.err) == (1, "")


def test_syslog_gets_whole_lines_and_is_never_waited_for(site, monkeypatch):
    monkeypatch.setattr(sinks, "SYSLOG", "log")
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as daemon:
        daemon.bind("log")
        for _ in range(1000):  # far more than its queue holds
            sinks.write("syslog", {"event": "handed-over", "user": "u", "rules": ["r" * 50] * 200})
        header, _, body = daemon.recv(1 << 16).decode().partition(": ")
    assert header == f"<14>condor-submit-shim[{os.getpid()}]"
    assert json.loads(body)["truncated"] and len(body) < 4096


def test_the_debug_trace(site):
    result = site.install(RULES).submit(JOB, "--shim-debug")
    assert "condor-submit-shim: change key='+Some' value='1' rules=['some:1']\n" in result.err
    assert result.out == site.submit(JOB).out


def test_a_users_text_cannot_drive_the_terminal(site):
    site.install("rules: [{name: r, accounting: {group: g, requested: if-member}}]")
    assert "x\\x1b[2J" in site.submit("accounting_group = x\x1b[2J\n" + JOB).err


def test_no_job_is_lost_and_no_line_torn_while_the_admin_works(site):
    site.install().write("job.sub", JOB)
    loop = "for i in 1 2; do condor_submit -dry-run - job.sub || exit; done"
    users = [subprocess.Popen(["sh", "-c", loop], stdout=subprocess.PIPE, text=True) for _ in range(50)]
    rounds = 0
    while rounds < 2 or any(user.poll() is None for user in users):
        site.policy.write_text("rules: [half")
        assert admin("reload", "--bindir", site.bin).status == 1
        site.install(SHIPPED + f"# edit {rounds}\n")
        rounds += 1
    assert [user.communicate()[0].count("SubmitHost=") for user in users] == [2] * 50
    assert [record["event"] for record in site.records] == ["handed-over"] * 100


def test_no_submission_fails_while_the_shim_comes_and_goes(site):
    site.install().write("job.sub", JOB)
    loop = "while [ ! -e stop ]; do condor_submit -dry-run /dev/null job.sub || exit; done"
    users = [
        subprocess.Popen(["sh", "-c", loop], stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)
        for _ in range(6)
    ]
    for _ in range(8):
        assert admin("uninstall", "--bindir", site.bin).status == 0
        site.install()
    site.write("stop", "")
    assert [(user.communicate()[1], user.returncode) for user in users] == [(b"", 0)] * 6
    assert site.records


def test_a_submission_that_waits_for_stdin_outlives_an_uninstall(site, monkeypatch):
    monkeypatch.setattr(draining, "_PATIENCE_SECONDS", 1)
    site.install()
    user = subprocess.Popen(
        [site.front, "-dry-run", "-", "-"], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    )
    user.stdin.write("#" * 200_000 + "\n")  # more than a pipe holds, so the shim is reading by now
    assert admin("uninstall", "--bindir", site.bin).status == 0
    assert "SubmitHost=" in user.communicate(JOB)[0] and user.returncode == 0


def test_an_interrupt_while_the_package_loads_prints_nothing(site):
    interrupt = "import posix; posix.kill(posix.getpid(), 2)\n"
    site.install().front.write_text(site.front.read_text().replace("try:\n", interrupt + "try:\n", 1))
    result = site.submit(JOB, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL))
    assert (result.status, result.err) == (-2, "")


@pytest.mark.parametrize("cut", ["by a limit", "by a crash"])
def test_a_short_write_does_not_damage_the_next_record(site, cut):
    site.install().submit(JOB)
    if cut == "by a limit":
        size = site.audit_file.stat().st_size + 50
        site.run(
            "-dry-run",
            "/dev/null",
            "job.sub",
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (size, size)),
        )
        assert site.audit_file.read_text().endswith("\n")  # the next writer may not be allowed to look
    else:
        site.audit_file.write_text(site.audit_file.read_text() + '{"timest')
    site.submit(JOB)
    first, damaged, last = site.audit_file.read_text().splitlines()
    assert json.loads(first).keys() == json.loads(last).keys() and len(damaged) < 50
