"""The programs in examples/programs that need a schedd, started by `run` on the pool."""

import base64
import json
import time

import workspace
from support.pool.driver import wait_for

LOCAL, REMOTE = "ap1.example.org", "remote@ap1.example.org"
IDLE = "executable = /bin/true\nrequirements = false\n+Picked = true\nqueue {}\n"


def run(pool, name, *words):
    pool.write(f"/usr/libexec/site/{name}", (workspace.ROOT / "examples/programs" / name).read_text())
    command = json.dumps([f"/usr/libexec/site/{name}", *words])
    pool.policy(
        f"on_error: refuse\nrules: [{{name: r, match: {{schedd: local}}, run: {{command: {command}}}}}]"
    )


def test_the_less_busy_schedd_is_picked(pool):
    run(pool, "pick-schedd", f"{LOCAL},{REMOTE}")
    for busy, count, other in ((LOCAL, 40, REMOTE), (REMOTE, 80, LOCAL)):
        pool.submit(IDLE.format(count), words=f"-name {busy}")
        query = f"""
            condor_reschedule -name {busy} >/dev/null
            condor_status -schedd -constraint 'Name == "{busy}"' -af TotalIdleJobs
        """
        wait_for(lambda count=count, query=query: int(pool.run(query).stdout or 0) >= count)
        cluster = pool.submit(IDLE.format(1), "bob")
        assert pool.jobs(f'Owner == "bob" && Picked && ClusterId == {cluster}', other, ["q -allusers"])
    pool.run(f"condor_rm -name {LOCAL} -constraint Picked; condor_rm -name {REMOTE} -constraint Picked")
    run(pool, "pick-schedd", "down.example.org")
    assert "No schedd is up" in pool.run("condor_submit job.sub", "bob", check=False).stderr


def test_a_token_must_last(pool):
    run(pool, "check-token", "--hours", "3")
    pool.write("job.sub", "hold = true\n" + IDLE.format(1), "alice")
    submit = "BEARER_TOKEN_FILE=token condor_submit -terse job.sub"
    assert "There is no token in token" in pool.run(submit, "alice", check=False).stderr

    def with_token(hours, name="token"):
        claims = base64.urlsafe_b64encode(json.dumps({"exp": time.time() + hours * 3600}).encode())
        pool.write(name, f"e30.{claims.decode().rstrip('=')}.signature", "alice")
        return pool.run(submit, "alice", check=False)

    assert "Your token lasts 2.0 more hours, and needs 3" in with_token(2).stderr
    (ad,) = pool.jobs(f"ClusterId == {with_token(4).stdout.split('.')[0]}")
    assert ad["ScitokensFile"] == "/home/alice/token"

    run(pool, "check-token", "--hours", "5", "--renew", "/bin/cp", "-v", "fresh", "token")
    assert "lasts 4.0 more hours, and needs 5" in pool.run(submit, "alice", check=False).stderr
    assert with_token(6, "fresh").returncode == 0
    pool.run("condor_rm -constraint Picked")
