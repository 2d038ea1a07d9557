"""What a description's commands, pipes and templates give is read like the rest. Each runs exactly once."""

import os
import threading

import pytest

from support.harness import admin

CAP = "rules: [{name: r, match: {job: {request_memory: {above: 4GB}}}, set: {request_memory: 4GB}}]"
TEMPLATES = """
SUBMIT_TEMPLATE_NAMES = Big
HUGE = 200GB
SUBMIT_TEMPLATE_Big @=end
  request_memory = $(1:$(HUGE))
  +Given = "$(0#) $(2?) $(2+) $(x:none)"
@end
"""


def prepared(site):
    site.write("say", 'echo x >> runs\necho "$*"\n').chmod(0o755)  # as for execvp, it needs no #! line
    site.write("fail", "#!/bin/sh\necho x >> runs\nexit 3\n").chmod(0o755)
    site.write("part.inc", "include command : ./say request_memory = 200GB\n")
    return site.configure(TEMPLATES).install(CAP)


def runs(site):
    return len((site.work / "runs").read_text().split()) if (site.work / "runs").exists() else 0


@pytest.mark.parametrize(
    ("lines", "words"),
    [
        ("tool = ./say\ninclude command : $(tool) request_memory = 200GB\nqueue", []),
        ("include : \"./say 'request_memory = 200GB'\" |\nqueue", []),
        ("include : part.inc\nqueue", []),
        ("include command into saved : ./say request_memory = 200GB\nqueue", []),
        ("request_memory = $(m)\nsize = 200GB\nqueue m from ./say $(size) |", []),
        ("request_memory = $(m)", ["-queue", "m from ./say 200GB |", "-terse"]),
    ],
)
def test_a_command_runs_once_and_never_in_a_preview(each_site, lines, words):
    prepared(each_site).write("job.sub", f"executable = a\n{lines}\n")
    assert "only a real submission runs" in admin("explain", "--", *words, "job.sub").out and not runs(
        each_site
    )
    result = each_site.dry_run(*words, "job.sub")
    assert (result.values("RequestMemory"), result.err, runs(each_site)) == ([4096], "", 1)
    each_site.same_as_bare(*words, "job.sub", changed={"RequestMemory"})


@pytest.mark.parametrize(("ifexist", "status"), [("", 1), ("ifexist", 0)])
def test_a_command_that_fails_is_not_run_again(each_site, ifexist, status):
    result = prepared(each_site).submit(
        f"executable = a\ninclude {ifexist} command into saved : ./fail\nqueue\n"
    )
    assert (result.status, runs(each_site), os.path.exists("saved")) == (status, 1, False)


@pytest.mark.parametrize("command", ["./nothing", "./say a | b"])
def test_a_command_that_cannot_run_gets_the_real_binarys_error(each_site, command):
    prepared(each_site).write("job.sub", f"executable = a\ninclude command : {command}\nqueue\n")
    assert each_site.same_as_bare("job.sub").status == 1 and not runs(each_site)


@pytest.mark.parametrize(
    ("lines", "content"),
    [("include : pipe\nqueue", "request_memory = 200GB\n"), ("queue request_memory from pipe", "200GB\n")],
)
def test_a_named_pipe_is_read_once(each_site, lines, content):
    os.mkfifo(pipe := prepared(each_site).work / "pipe")
    threading.Thread(target=pipe.write_text, args=[content], daemon=True).start()
    assert each_site.submit(f"executable = a\n{lines}\n").values("RequestMemory") == [4096]


@pytest.mark.parametrize(("use", "memory"), [("big", 4096), ("Big(1GB, b c,d)", 1024), ("BIG(9GB)", 4096)])
def test_the_hosts_templates_are_learned(each_site, use, memory):
    prepared(each_site).write("job.sub", f"executable = a\nuse template : {use}\nqueue\n")
    assert each_site.same_as_bare("job.sub", changed={"RequestMemory"}).values("RequestMemory") == [memory]
    each_site.switch_to("rules: [{name: r, set: {+Copy: '{job.+Given}'}}]")
    ad = each_site.dry_run("job.sub").ad
    assert ad["Copy"] == ad["Given"]
