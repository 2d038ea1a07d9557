"""`diff`, and the walk over other people's files that it shares with `check --against`."""

import json
import os
import pty
import subprocess
import sys

import pytest

from condor_submit_shim.admin.reports import submit_files

from support import generators
from support.harness import SHIPPED, admin

TOOL = [sys.executable, "-m", "condor_submit_shim.admin"]
CAP = "{name: cap, match: {job: {request_memory: {above: %s}}}, set: {request_memory: %s}}"


def policy(*rules, top=""):
    return f"version: 2\n{top}\nrules: [{', '.join(rules)}]"


def diff(site, old, new, *words):
    site.install(old).write_policy(new)
    return admin("diff", "--against", "jobs", *words)


def test_files_are_grouped_by_their_difference(site):
    for name, memory in {"small": "1GB", "large": "6GB", "deep/large": "6GB", "huge": "20GB"}.items():
        site.write(f"jobs/{name}.sub", f"executable = a\nrequest_memory = {memory}\nqueue\n")
    site.write("jobs/old.SUB", "executable = b\nrequest_memory = 20GB\nqueue\n")
    old = policy(CAP % ("8GB", "8GB"))
    new = policy(CAP % ("4GB", "4GB"), "{name: retired, match: {executable: b}, refuse: Use a.}")
    result = diff(site, old, new)
    assert (result.status, result.err) == (1, "")
    assert result.out.splitlines() == [
        "Now refused [retired]: 1 file",
        "  + Use a.",
        "      jobs/old.SUB",
        "",
        "Other values [cap]: 3 files",
        "  - request_memory = 6GB",
        "  + request_memory = 4GB",
        "      jobs/deep/large.sub",
        "      jobs/large.sub",
        "  - request_memory = 8GB",
        "  + request_memory = 4GB",
        "      jobs/huge.sub",
        "",
        "4 of 5 submit files would fare differently.",
    ]
    answer = json.loads(admin("diff", site.policy, "--against", "jobs", "--json").out)
    assert (answer["files"], answer["unreadable"], len(answer["differences"])) == (5, 0, 4)
    assert answer["differences"][0] == {
        "file": "jobs/deep/large.sub",
        "rules": ["cap"],
        "before": [{"kind": "value", "key": "request_memory", "text": "6GB", "rules": []}],
        "after": [{"kind": "value", "key": "request_memory", "text": "4GB", "rules": ["cap"]}],
    }
    assert admin("reload").status == 0
    result = admin("diff", "--against", "jobs")
    assert (result.status, result.out) == (0, "None of 5 submit files would fare differently.\n")


SET, REFUSE = "{name: r, set: {+X: 1}}", "{name: r, refuse: never}"
ONLY = "{name: r, match: {executable: %s}, set: {+X: 1}}"
EDITS = {
    None: [
        (policy(SET), policy("{name: renamed, default: {+X: 1}}")),
        (policy(SET), policy(SET, "{name: s, mode: observe, refuse: soon}")),
        (policy(), policy("{name: r, set: {request_cpus: 2}}")),
        (policy(), policy("{name: r, match: {executable: other}, refuse: never}")),
        (policy(REFUSE), policy(REFUSE, "{name: s, set: {+X: 1}}")),
        (policy(SET), policy(ONLY % "[a, b]")),
    ],
    "Other values [r]": [
        (policy(SET, top="mode: observe"), policy(SET)),
        (policy(SET), policy()),
        (policy(ONLY % "a"), policy(ONLY % "b")),
        (policy(SET), policy(ONLY % "a")),
    ],
    "No longer refused [r]": [(policy(REFUSE), policy(SET))],
    "Refused with another message [r]": [(policy(REFUSE), policy("{name: r, refuse: not now}"))],
    "Now warned [r]": [(policy(), policy("{name: r, warn: careful}"))],
    "Now given options [r]": [(policy(), policy("{name: r, options: [-spool]}"))],
    "Starts another program [r]": [
        (
            policy("{name: r, run: {command: [/bin/true]}}"),
            policy("{name: r, run: {command: [/bin/true, '{user}']}}"),
        )
    ],
    "Now undecided [r]": [(policy(), policy("{name: r, match: {job: {+Y: 1}}, warn: m}"))],
}


@pytest.mark.parametrize(("title", "edit"), [(title, it) for title, edits in EDITS.items() for it in edits])
def test_what_counts_as_a_difference(site, title, edit):
    site.write("jobs/a.sub", "request_cpus = 2\n+Y = $RANDOM_INTEGER(1,2)\nqueue executable in (a a b)\n")
    old, new = site.write("old.yaml", edit[0]), site.write("new.yaml", edit[1])
    result = admin("diff", new, "--policy", old, "--against", "jobs")
    titles = [line.removesuffix(": 1 file") for line in result.out.splitlines() if line.endswith(": 1 file")]
    assert (result.status, titles) == ((1, [title]) if title else (0, [])), result.err


def test_it_names_the_files_whose_real_ads_differ(site, seeds):
    cases = {f"{seed}.sub": generators.case(f"diff {seed}") for seed in seeds}
    cases |= {f"{it}.sub": generators.Case(f"executable = {it}\nqueue\n", []) for it in "ab"}
    for name, case in cases.items():
        generators.prepare(site).write(name, case.text.encode())
    old, new = policy(ONLY % "[a, b]"), policy(ONLY % "[a, povray]")
    outcomes, undecided = [], set()
    for text in (new, old):
        site.install(text)
        outcomes.append({})
        for name, case in cases.items():
            if (outcomes[-1].setdefault(name, site.dry_run(name))).status == 0:
                for _, message in site.undecided:
                    case.assert_has_cause_for(message)
                    undecided.add(name)
    site.write_policy(new)
    answer = json.loads(admin("diff", "--against", ".", "--json").out)
    found = {it["file"] for it in answer["differences"]}
    for name in cases:
        after, before = (outcome[name] for outcome in outcomes)
        assert after.status == before.status, name
        # Of a file that HTCondor rejects, it prints the jobs up to the faulty one.
        differs = [ad.value("X") for ad in after.ads] != [ad.value("X") for ad in before.ads]
        if name in undecided:
            assert name in found | {it["file"] for it in answer["undecided"]}, name
        elif after.status:
            assert name in found or not differs, name
        else:
            assert differs == (name in found), name


def test_it_says_where_it_cannot_tell(site):
    site.write("jobs/a.sub", "include command : echo executable = a\nqueue\n")
    result = diff(site, policy(ONLY % "a"), policy(ONLY % "b"))
    assert (
        result.status == 0
        and "(1):\n  jobs/a.sub: the shim cannot read the jobs: it cannot know the output of" in result.out
    )


def test_trouble_is_status_2(site):
    site.write("jobs/a.sub", "executable = a\nqueue\n")
    site.write("broken/a.sub", "what is this\n")
    (site.work / "empty").mkdir()
    assert admin("diff", "--against", "jobs").status == 2  # nothing is in force
    site.install()
    for words, message in {
        ("--against", "nowhere"): "is not a directory",
        ("--against", "empty"): "there are no submit files",
        ("--against", "broken"): "broken/a.sub:1 is not a submit command",
        ("missing.yaml", "--against", "jobs"): "cannot read the policy",
        (site.write("bad.yaml", "version: 2\nrulez: []"), "--against", "jobs"): "unknown key rulez",
    }.items():
        result = admin("diff", *words)
        assert (result.status, result.out) == (2, "") and message in result.err


@pytest.mark.parametrize("command", ["diff", "check"])
def test_nothing_is_run_and_nothing_is_waited_for(site, command):
    ran, jobs = site.root / "ran", site.work / "jobs"
    read = [
        "executable = a\nqueue",
        f"include command : /bin/touch {ran}\nqueue",
        f"include : /bin/touch {ran} |\nqueue",
        f"include command into {ran} : /bin/echo\nqueue",
        f"queue executable from /bin/touch {ran} |",
        *(f"include : {it}\nqueue" for it in ("pipe.sub", "/dev/zero", "/dev/stdin", "/dev/fd/2")),
        *(f"queue executable from {it}" for it in ("pipe.sub", "-", "/dev/fd/2")),
    ]
    for number, text in enumerate(read):
        site.write(f"jobs/{number}.sub", text + "\n")
    os.mkfifo(jobs / "pipe.sub")
    os.mkfifo(jobs / "pipe")
    for name, target in {
        "loop.sub": "loop.sub",
        "gone.sub": "no",
        "zero.sub": "/dev/zero",
        "up": "..",
    }.items():
        (jobs / name).symlink_to(target)
    site.write("jobs/binary.sub", b"\x7fELF\0")
    site.write("jobs/cycle.sub", "include : cycle.sub\n")
    site.write("jobs/\033[2Jrejected\n.sub", "what is this\n")
    rules = (f"{{name: p, run: {{command: [/bin/touch, {ran}]}}}}", ONLY % "a")
    site.install(policy(*rules, top="on_error: refuse")).write_policy(policy(*rules))

    ours, theirs = pty.openpty()  # nobody types on it
    words, options = [*TOOL, command, "--against", jobs], {"stdin": theirs, "stderr": theirs, "timeout": 60}
    answer = json.loads(subprocess.run([*words, "--json"], stdout=subprocess.PIPE, **options).stdout)
    text = subprocess.run(words, stdout=subprocess.PIPE, text=True, **options).stdout
    assert b"1 of 14 files" in os.read(ours, 1 << 16)
    answer = answer.get("against", answer)
    reasons = {os.path.basename(it["file"]): it["reason"] for it in answer["passed_over"]}
    assert (answer["files"] + answer["unreadable"], ran.exists()) == (len(read) + 7, False)
    assert answer["files"] >= len(read) and f"({answer['unreadable']}):" in text and "\033" not in text
    assert (reasons["pipe.sub"], reasons["zero.sub"], reasons["binary.sub"]) == (
        "not a regular file",
        "not a regular file",
        "not a text file",
    )
    assert "levels of symbolic links" in reasons["loop.sub"]


@pytest.mark.slow
def test_a_file_that_takes_too_long_is_passed_over(site, monkeypatch):
    site.write("jobs/quick.sub", "executable = a\nqueue\n")
    site.write("jobs/slow.sub", "executable = a\narguments = " + "a" * 60 + "\nqueue\n")
    site.install(SHIPPED).write_policy(
        policy("{name: r, match: {job: {arguments: {regex: '(a+)+b'}}}, warn: m}")
    )
    monkeypatch.setattr("condor_submit_shim.base.limits.REGEX_SECONDS", 600)
    monkeypatch.setattr(submit_files, "SECONDS_PER_FILE", 3)
    answer = json.loads(admin("diff", "--against", "jobs", "--json").out)
    assert answer["passed_over"] == [{"file": "jobs/slow.sub", "reason": "reading it takes more than 3 s"}]
    assert answer["files"] == 1


def test_a_statement_without_jobs_makes_no_difference(site):
    site.install(policy(ONLY % "b"))
    site.write("jobs/a.sub", "executable = a\nqueue\nexecutable = b\nqueue matching none*\n")
    site.write_policy(policy(ONLY % "other"))
    assert not json.loads(admin("diff", "--against", "jobs", "--json").out)["differences"]
