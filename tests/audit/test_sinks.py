import json
import os
import random
import resource
import socket

import pytest

from condor_submit_shim.audit import sinks

JOB = "executable = a\nqueue\n"
RULES = "rules: [{name: all, set: {+All: 1}}, {name: some, match: {executable: a}, set: {+Some: 1}}]"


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


def test_a_users_file_is_private(site):
    site.install(RULES, f"audit: {site.root}/{{user}}.jsonl").submit(JOB, umask=0)
    assert [path.stat().st_mode & 0o777 for path in site.root.glob("*.jsonl")] == [0o600]


def test_syslog_gets_whole_lines_and_is_never_waited_for(site, monkeypatch):
    monkeypatch.setattr(sinks, "SYSLOG", "log")
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as daemon:
        daemon.bind("log")
        for _ in range(1000):  # far more than its queue holds
            sinks.write("syslog", {"event": "handed-over", "user": "u", "rules": ["r" * 50] * 200})
        header, _, body = daemon.recv(1 << 16).decode().partition(": ")
    assert header == f"<14>condor-submit-shim[{os.getpid()}]"
    assert json.loads(body)["truncated"] and len(body) < 4096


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
