"""`report` on what a real rsyslog, journald and logrotate make of the records."""

import json

from support.pool.driver import POLICY

RULES = (
    "rules: [{name: tag, set: {+Tag: 1}}, {name: no-bob, match: {user: bob}, refuse: 'Not \"you\", Björn.'}]"
)
# There is no schedd, so the real binary fails; by then the record is written.
SUBMIT = """
    for user in alice alice bob; do
        su $user -c 'cd; echo "queue 2" | condor_submit executable=/bin/true' >/dev/null 2>&1 || true
    done
    su alice -c 'cd; condor_submit -dry-run /dev/null /dev/null executable=/bin/true -queue 1' >/dev/null
"""
UNTIL = 'until_() { for _ in $(seq 200); do eval "$1" && return; sleep 0.1; done; false; }\n'
LIBRARY = "/usr/share/condor-submit-shim/condor_submit_shim"
TEMPLATES = ("FileFormat", "TraditionalFileFormat", "SyslogProtocol23Format")
OUTPUTS = ("short", "short-iso", "short-precise", "short-full", "short-unix", "short-monotonic", "json")


def install(root, sink):
    root.write(POLICY, f"version: 2\naudit: {sink}\n{RULES}\n")
    root.run(f"dpkg -i {root.build('deb')}")


def assert_whole(output, times=1):
    answer = json.loads(output)
    counts = [answer[it] for it in ("submissions", "jobs", "dry_runs", "unreadable")]
    assert counts == [3 * times, 6 * times, times, 0], answer["sources"]
    assert answer["details"][0] == {
        "rule": "no-bob",
        "outcome": "refused",
        "submissions": times,
        "users": {"bob": times},
        "messages": {'Not "you", Björn.': times},
    }


def test_syslog_and_the_journal(root):
    install(root, "syslog")
    actions = "".join(f"*.* /var/log/{it};RSYSLOG_{it}\n" for it in TEMPLATES)
    root.write("/srv/rsyslog.conf", 'module(load="imuxsock")\n' + actions)
    others = "logger -t other '{\"a\": 1}'; logger -t other $'two\\nlines'"
    root.run(
        f"""{UNTIL}
        rsyslogd -n -f /srv/rsyslog.conf & until_ 'test -S /dev/log'
        {SUBMIT}
        {others}; until_ 'grep -q lines /var/log/{TEMPLATES[-1]}'; kill $!; wait
        """
    )
    for template in TEMPLATES:
        assert_whole(root.run(f"condor-submit-shim report --json /var/log/{template}").stdout)

    # It leaves the kernel's log and audit alone, and gets a read-only view of a cgroup namespace of its own.
    root.write("/etc/systemd/journald.conf", "[Journal]\nStorage=persistent\nReadKMsg=no\nAudit=\n")
    journald = "mount -r -t cgroup2 none /sys/fs/cgroup && exec /usr/lib/systemd/systemd-journald"
    root.run(
        f"""{UNTIL}
        echo 0123456789abcdef0123456789abcdef > /etc/machine-id
        mkdir -p /sys/fs/cgroup; rm -f /dev/log
        unshare --cgroup sh -c '{journald}' & until_ 'test -S /run/systemd/journal/dev-log'
        ln -s /run/systemd/journal/dev-log /dev/log
        {SUBMIT}
        {others}; until_ 'journalctl -q | grep -q lines'; kill $!; wait
        """
    )
    assert_whole(root.run("condor-submit-shim report --json").stdout)
    assert_whole(root.run("condor-submit-shim report --json --since 1h").stdout)
    for output in OUTPUTS:
        assert_whole(root.run(f"journalctl -o {output} | condor-submit-shim report --json -").stdout)
    root.run(
        f"""{UNTIL}
        rm /dev/log; rsyslogd -n -f /srv/rsyslog.conf & until_ 'test -S /dev/log'
        mv {LIBRARY} /srv/away; {SUBMIT}
        until_ 'grep -q "its package" /var/log/{TEMPLATES[0]}'; kill $!; wait; mv /srv/away {LIBRARY}
        """
    )
    report = root.run(f"condor-submit-shim report --json /var/log/{TEMPLATES[0]}")
    assert json.loads(report.stdout)["events"]["fault"] == 3
    closed = root.run("condor-submit-shim report", "alice", check=False)
    assert closed.returncode == 1 and "run this as root" in closed.stderr
    without = root.run("rm /usr/bin/journalctl; condor-submit-shim report", check=False)
    assert "name the syslog daemon's files" in without.stderr


def test_records_outlive_rotation(root):
    folder = "/var/log/condor-submit-shim"
    install(root, f"{folder}/{{user}}.jsonl")
    rounds = f"{SUBMIT}\n    logrotate --force /etc/logrotate.d/condor-submit-shim\n" * 2 + SUBMIT
    assert root.run(rounds).stderr == ""
    assert root.run(f"cd {folder}; echo bob*").stdout == "bob.jsonl bob.jsonl.1 bob.jsonl.2.gz\n"
    assert_whole(root.run("condor-submit-shim report --json").stdout, 3)

    root.run(f"condor-submit-shim doctor; rm {folder}/*; su alice -c 'touch {folder}/bob.jsonl'")
    assert f"chown bob {folder}/bob.jsonl" in root.run("condor-submit-shim doctor", check=False).stdout

    root.run(f"rm {folder}/*; sed -i 's/{{user}}/audit/' {POLICY}; condor-submit-shim reload\n{rounds}")
    assert_whole(root.run("condor-submit-shim report --json").stdout, 3)
    closed = root.run("condor-submit-shim report", "alice", check=False)
    assert closed.returncode == 1 and "Permission denied" in closed.stderr
