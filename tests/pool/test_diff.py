"""`diff` among real accounts."""

import json

from support.pool.driver import POLICY


def test_each_file_is_its_owners_and_closed_ones_are_counted(root):
    root.write(POLICY, "version: 2\naudit: none\n")
    root.run(f"dpkg -i {root.build('deb')}; chmod 755 /home/*")
    root.write(POLICY, "version: 2\nrules: [{name: r, match: {group: render}, set: {+Who: '{user}'}}]\n")
    for user in ("alice", "bob"):
        root.write("job.sub", "executable = /bin/true\nqueue\n", user)
    root.run("mkdir closed; cp job.sub closed/; cp job.sub secret.sub; chmod 700 closed secret.sub", "bob")

    def diff(user):
        done = root.run("condor-submit-shim diff --against /home --json", user, check=False)
        assert (done.returncode, done.stderr) == (1, "")
        answer = json.loads(done.stdout)
        assert {it["after"][0]["text"] for it in answer["differences"]} == {'"bob"'}
        return answer["files"], len(answer["differences"]), [it["reason"] for it in answer["passed_over"]]

    assert diff("root") == (4, 3, [])
    assert diff("alice") == (2, 1, ["Permission denied"] * 2)
