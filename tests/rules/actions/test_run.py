"""`run`: the admin's program, and all that it can do wrong."""

import json
import os
import signal
import subprocess

import pytest

from support.harness import ME, admin

JOB = "executable = $(e)\nqueue e in a b a\n"


def install(site, script, *more, rule=""):
    program = site.write("program", f"#!/bin/sh\ncat >> asked; echo >> asked\n{script}\n")
    program.chmod(0o755)
    return site.install(
        "version: 2",
        f"rules: [{{name: r, {rule}match: {{executable: a}}, run: {{command: [{program}, '{{user}} $x'], timeout: 2}}}}, {{name: all, set: {{+All: 1}}}}]",
        *more,
    )


def answer(**fields):
    return f"cat <<'END'\n{json.dumps(fields)}\nEND"


def test_it_runs_once_and_its_answer_reaches_the_matching_jobs(each_site):
    fields = {
        "set": {"+S": '"$(e)', "+N": 2, "+E": {"expr": "N + 1"}, "arguments": "$(e)"},
        "default": {"priority": 4},
    }
    install(
        each_site, 'echo "$1" > given; echo noise >&2\n' + answer(**fields, warn="{user}", options=["-spool"])
    )
    result = each_site.submit(JOB)
    assert [[ad.value(it) for it in ("S", "E", "Args", "JobPrio", "JobStatus")] for ad in result.ads] == [
        ['"$(e)', 3, "$(e)", 4, 5],
        [None, None, None, 0, 5],
        ['"$(e)', 3, "$(e)", 4, 5],
    ]
    assert result.err == "" and "{user} [r]" in each_site.records[-1]["warnings"]
    assert (each_site.work / "given").read_text() == f"{ME.user} $x\n"
    (asked,) = map(json.loads, (each_site.work / "asked").read_text().splitlines())
    assert asked | {"host": ""} == {
        "user": ME.user,
        "groups": ME.groups,
        "host": "",
        "arguments": ["-dry-run", str(each_site.root / "ads"), "job.sub"],
        "directory": str(each_site.work),
        "dry_run": True,
    }


def test_it_can_refuse_and_speak_on_a_terminal_and_leaves_stdin_alone(site):
    install(site, "echo renewing >&2\n" + answer(refuse="no token"))
    assert site.on_terminal(JOB).err == "renewing\ncondor_submit: refused: no token [r]\n"
    assert len(install(site, "").dry_run("-terse", "-", input=JOB).ads) == 3


@pytest.mark.parametrize(
    ("script", "problem"),
    [
        ("exit 3", "ended with status 3"),
        ("echo hello", "printed something that is not JSON"),
        ("echo '[]'", "must be a JSON object"),
        (answer(sett={}), "`sett` is not one of"),
        (answer(set={"+X": {"expr": "1 +"}}), "is not a ClassAd expression"),
        (answer(set={"+X": [1]}), "is no string, number, boolean or expr"),
        (answer(set={"a\nb": 1}), "neither a submit command nor a +Attribute"),
        (answer(set={"+X": "\ud800"}), "half of a surrogate pair"),
        (answer(options=["-batch-name", "\udfff"]), "half of a surrogate pair"),
        (answer(options=["other.sub"]), "options takes a list of condor_submit's options"),
        (answer(options=["-append", "x = 1"]), "options cannot describe jobs"),
        ("yes", "printed more than 1 MiB"),
        ("sleep 600 & sleep 600", "did not finish in 2 s"),
        ("exec >&-; sleep 600", "did not finish in 2 s"),
    ],
)
@pytest.mark.slow
def test_a_failure_follows_on_error(site, script, problem):
    result = install(site, script).submit(JOB)
    assert (result.values("All"), result.err, site.records[-1]["event"]) == ([1, 1, 1], "", "fault")
    assert problem in site.records[-1]["warnings"][0]
    if "sleep" not in script:
        refused = install(site, script, "on_error: refuse").submit(JOB)
        assert refused.status == 1 and problem in refused.err


@pytest.mark.parametrize(
    "script",
    [
        answer(refuse="no token", why="x"),
        answer(refuse="no token", set=3),
        answer(refuse="no token") + "\nexit 1",
    ],
)
def test_its_refusal_stands_beside_a_mistake(site, script):
    assert install(site, script).submit(JOB).err == "condor_submit: refused: no token [r]\n"


def test_a_crash_under_a_mandatory_rule_refuses(site):
    result = install(site, "kill -9 $$", "on_error: submit", rule="mandatory: true, ").submit(JOB)
    assert result.status == 1 and "ended with status" in result.err


def test_a_child_that_it_leaves_behind_is_not_waited_for(site):
    result = install(site, "sleep 5 &\n" + answer(set={"+X": 1})).submit(JOB)
    assert result.values("X") == [1, None, 1]


def test_a_refusal_with_a_lone_surrogate_is_shown(site):
    assert install(site, answer(refuse="no \ud800")).submit(JOB).err.endswith("refused: no \\ud800 [r]\n")
    assert site.records[-1]["event"] == "refused"


@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGTERM])
def test_it_ends_with_its_children_when_the_submission_is_killed(site, number):
    os.mkfifo("alive")
    install(site, "exec > alive; sleep 0.3; echo started; (sleep 20; echo over) & wait").write("job.sub", JOB)
    with subprocess.Popen([site.front, "-dry-run", "-", "job.sub"]) as submission, open("alive") as alive:
        assert alive.readline() == "started\n"
        submission.send_signal(number)
        assert alive.read() == ""  # which returns once nobody holds the pipe


def test_nothing_but_a_real_submission_starts_it(site):
    test = 'tests: [{submit: "executable = a\\nqueue", expect: {All: 1}}]'
    install(site, "", test).write("job.sub", JOB)
    assert "program is not started here" in admin("explain", "job.sub").out
    assert "does not start" in admin("check", "--against", ".").out
    assert site.submit("executable = b\nqueue\nexecutable = a\nqueue x matching none*\n").status == 0
    install(site, "", rule="mode: observe, ").submit(JOB)
    assert "program is not started here" in site.records[-1]["warnings"][0]
    assert not os.path.exists("asked")
