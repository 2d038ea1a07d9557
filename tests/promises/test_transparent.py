"""Apart from the tags, every caller sees what the real binary gives."""

import os
import resource
import signal
import subprocess
import sys
import threading

import pytest

from condor_submit_shim.admin.installation.launcher import Launcher

from support import hosts
from support.harness import TAGS, assert_tagged

JOB = "executable = a\nqueue\n"

ACCEPTED = {
    "vanilla": JOB,
    "scheduler": "universe = scheduler\n" + JOB,
    "docker": "universe = docker\ndocker_image = debian\nqueue\n",
    "empty requirements": "requirements =\n" + JOB,
    "trailing comment": "executable = a\narguments = x # y\nqueue\n",
    "comment that ends in a backslash": "# note \\\n" + JOB,
    "inline rows": "executable = a\nqueue arguments from (\n 1 2\n # no\n 3\n)\n",
    "parenthesis trick": "requirements = True ) && ( Foo ) || ( False\n" + JOB,
    "not UTF-8": b"# caf\xe9\narguments = \xff\n" + JOB.encode(),
    "CRLF": JOB.replace("\n", "\r\n").encode(),
    "unused macro": "typo = 1\n" + JOB,
    "the counters' names are taken": "ClusterId = x\nProcId = y\narguments = $(ClusterId)$(ProcId)\n" + JOB,
    "late materialization": "max_materialize = 1\nexecutable = a\nqueue 3\n",
    "a command's output": "include command : echo executable = a\nqueue\n",
    "a random choice": "executable = $RANDOM_CHOICE(a,a)\nqueue\n",
    "items from a command": "executable = $(p)\nqueue p from echo a |\n",
}
REJECTED = {
    "no executable": "queue\n",
    "missing executable": "executable = nothing\nqueue\n",
    "stray words": "executable = a\nwhat is this\nqueue\n",
    "late stray words": "executable = povray\nqueue\nexecutable = b\nqueue\nwhat is this\n",
    "open if": "if true\nexecutable = a\n",
    "bad expression": "requirements = &&\n" + JOB,
    "missing include": "include : nothing\n" + JOB,
    "missing items": "executable = a\nqueue p from nothing\n",
    "open list": "executable = a\nqueue p in (\n a\n",
    "late invalid count": "executable = povray\nqueue\nexecutable = b\nqueue\nqueue 2 i u v\n",
    "a DAG": "JOB A a.sub\n",
    "byte order mark": b"\xef\xbb\xbf" + JOB.encode(),
    "space in a group": "accounting_group = a b\n" + JOB,
}


@pytest.mark.parametrize("name", ACCEPTED)
def test_every_job_is_tagged(each_site, name):
    each_site.install().write("job.sub", ACCEPTED[name])
    assert_tagged(each_site.same_as_bare("job.sub"))


def test_several_queue_statements_are_tagged_or_get_the_real_error(each_site):
    each_site.install().write("job.sub", JOB + "queue 2\nexecutable = b\nqueue\nexecutable = b\nqueue\n")
    result = each_site.same_as_bare("job.sub")
    if each_site.host == hosts.ONE_QUEUE:
        assert result.status == 1 and "Extra data found after queue statement" in result.err
    else:
        assert_tagged(result)


@pytest.mark.parametrize("name", REJECTED)
def test_a_rejected_file_gets_the_real_error(each_site, name):
    each_site.install().script("povray", "povray.LINUX.X86_64")
    each_site.write("job.sub", REJECTED[name])
    assert each_site.same_as_bare("job.sub").status != 0


def test_every_way_of_calling_it(each_site):
    site = each_site.install()
    site.write("job.sub", JOB)
    site.write("no queue.sub", "executable = a\n")
    for words in (
        ["--terse", "job.sub"],
        ["-verbose", "-file", site.work / "job.sub"],
        ["-spool", "nothing.sub", "job.sub"],
        ["job.sub", "-a", "arguments = -q 'x  y'", "-batch-name", "-name", "My.Extra=1"],
        ["no queue.sub", "-queue", "2", "arguments", "in", "x", "y"],
        ["no queue.sub", "-a", "queue 2"],
        ["/dev/null", "executable=a", "-queue", "1"],
    ):
        ours, bare = site.dry_run(*words), site.dry_run(*words, bare=True)
        assert_tagged(ours)
        assert (ours.err, ours.without(TAGS).ads) == (bare.err, bare.without(TAGS).ads)
        untagged = [line for line in ours.out.split("\n") if line.partition(" = ")[0] not in TAGS]
        assert untagged == bare.out.split("\n")  # -verbose prints the ad
    site.same_as_bare("no queue.sub")  # one job on new versions, an error on old ones


@pytest.mark.parametrize(
    "words",
    [
        ["-help"],
        ["-d", "job.sub"],
        ["-unknown"],
        ["job.sub", "-append"],
        ["+Attr=1", "job.sub"],
        ["nothing"],
        ["."],
    ],
    ids=" ".join,
)
def test_a_bad_command_line_gets_the_real_answer(each_site, words):
    each_site.install().write("job.sub", JOB)
    each_site.same_as_bare(*words)


def test_a_description_on_stdin_or_in_a_pipe(each_site):
    site = each_site.install()
    assert_tagged(site.same_as_bare("-terse", "-", input=JOB))
    assert_tagged(site.same_as_bare("/dev/stdin", input=JOB))
    assert site.same_as_bare("/dev/stdin", input="executable = a\nbad words\n").status == 1
    with site.write("job.sub", "skipped line\n" + JOB).open("rb", buffering=0) as file:
        file.read(len("skipped line\n"))
        assert_tagged(site.dry_run("-terse", "-", stdin=file))

    reader, writer = os.pipe()
    os.write(writer, JOB.encode())
    os.close(writer)
    assert_tagged(site.dry_run(f"/dev/fd/{reader}", pass_fds=[reader]))
    os.close(reader)


def test_a_named_pipe_keeps_its_name(each_site):
    site = each_site.install()
    os.mkfifo(fifo := site.work / "fifo")
    threading.Thread(target=fifo.write_text, args=['+Name = "$(SUBMIT_FILE)"\n' + JOB], daemon=True).start()
    result = site.dry_run("fifo")
    assert_tagged(result)
    assert (result.ad.value("Name"), result.err) == ("fifo", "")


def test_a_pipe_survives_a_limit_on_file_sizes(site):
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0))

    result = site.install().run("-dry-run", "-", "-terse", "-", input=JOB, preexec_fn=limit)
    assert (result.status, result.err) == (0, "") and "SubmitHost=" in result.out


@pytest.mark.parametrize(
    "words",
    [
        ["job.sub"],
        ["-help"],
        ["-capabilities"],
        ["-interactive"],
        ["executable=a", "-queue", "1"],
        ["-unknown"],
    ],
    ids=" ".join,
)
def test_stdin_is_left_unread_where_the_real_binary_leaves_it(site, words):
    site.install().record_instead()
    site.write("job.sub", JOB)
    reader, writer = os.pipe()
    os.write(writer, b"the caller's")  # and it stays open, so a read to the end would hang
    assert site.run(*words, stdin=reader).status == 0
    assert os.read(reader, 100) == b"the caller's"


def test_the_job_gets_the_callers_environment(each_site):
    each_site.install().write("job.sub", "getenv = true\n" + JOB)
    foreign = {"PYTHONHOME": "/nowhere", "PYTHONPATH": str(each_site.work), "LC_ALL": "", "ODD": "\udcff 'x'"}
    each_site.write("os.py", "raise SystemExit('hijacked')")
    result = each_site.same_as_bare("job.sub", env=foreign)
    assert_tagged(result)
    assert "PYTHONHOME" in result.ad["Environment"] and "LC_CTYPE" not in result.ad["Environment"]


def test_signals_and_descriptors_are_the_callers(each_site):
    def as_nohup():
        signal.signal(signal.SIGHUP, signal.SIG_IGN)
        signal.signal(signal.SIGINT, signal.SIG_IGN)

    # While the real binary starts a command, it blocks every signal. It is through once it sleeps.
    script = """
        #!/bin/sh
        for _ in $(seq 500); do grep -q '^State:.S' /proc/$PPID/status && break; sleep 0.01; done
        grep -E '^Sig(Ign|Blk)' /proc/$PPID/status >&2
        ls /proc/$PPID/fd >&2
    """
    each_site.write("show", script)
    (each_site.work / "show").chmod(0o755)
    each_site.install().write("job.sub", "executable = a\nqueue x from ./show |\n")  # no rule reads its rows
    result = each_site.same_as_bare("job.sub", preexec_fn=as_nohup)
    assert result.err.count("SigIgn") == 1  # so only the real binary ran the command


def test_closed_standard_descriptors(site):
    site.install().script("povray.LINUX.X86_64")
    site.write("job.sub", "executable = povray\nqueue\nexecutable = a\nqueue\n")
    result = site.dry_run("job.sub", preexec_fn=lambda: os.close(0))
    assert_tagged(result)


def test_a_deleted_working_directory(site):
    (gone := site.work / "gone").mkdir()
    job = site.install().write("job.sub", f"executable = /bin/sh\ninitialdir = {site.work}\nqueue\n")
    assert_tagged(site.dry_run(job, cwd=gone, preexec_fn=gone.rmdir))


def test_the_shims_own_options_are_taken_only_where_they_are_options(site):
    site.install("rules: [{name: r, set: {+X: 1}}]").record_instead()

    def handed(*words):
        return site.run(*words).out.split("\0")[:-1]

    assert handed("--no-shim", "-a", "--no-shim", "", "\udcff x") == ["-a", "--no-shim", "", "\udcff x"]
    assert handed("-queue", "2", "--no-shim", "job.sub") == ["job.sub", "-queue", "2"]
    ours = handed("-future", "value", "-a", "x=1", "job.sub")
    assert ours[:4] + ours[6:] == ["-future", "value", "-a", "x=1", "job.sub"] and ours[4] == "-append"


ROUTINE_STANDARD_MODULES = {"__future__", "_signal", "_socket", "_stat", "gc", "grp", "pwd", "time"}


def test_a_routine_submission_imports_little_and_starts_nothing(site):
    site.install().write("job.sub", 'requirements = OpSys == "LINUX"\n' + JOB)
    launcher = Launcher.read(site.front)
    watch = f"""
import sys
known = set(sys.modules)
def hook(event, arguments):
    if event in ("os.exec", "os.fork", "os.posix_spawn", "os.system", "subprocess.Popen"):
        print(event, *(set(sys.modules) - known), flush=True)
sys.addaudithook(hook)
sys.argv = ["condor_submit", "-dry-run", "/dev/null", "-terse", "job.sub"]
exec(open({str(site.front)!r}).read())
"""
    assert launcher.python.samefile(sys.executable)
    lines = subprocess.check_output([launcher.python, "-IS", "-c", watch], text=True).splitlines()
    (event, *modules), submitted = lines[0].split(), lines[1:]
    assert (event, submitted) == ("os.exec", ["1.0 - 1.0"])
    assert {name for name in modules if not name.startswith("condor_submit_shim")} <= ROUTINE_STANDARD_MODULES
    assert not [name for name in modules if ".admin" in name]
