"""Runs docs/first-week.md on a pool that has never seen the shim."""

import re
import shutil

import pytest

import workspace
from support.pool.driver import POLICY, Pool, wait_for

PAGE = (workspace.ROOT / "docs" / "first-week.md").read_text()


def blocks(language):
    return re.findall(rf"(?s)```{language}\n(.*?)```", PAGE)


@pytest.fixture
def new_pool(tmp_path):
    pool = Pool(tmp_path / "root")
    pool.start()
    yield pool
    pool.stop()
    shutil.rmtree(pool.path, ignore_errors=True)


def test_each_command_prints_what_the_page_shows(new_pool):
    """On the page, `...` stands for any text."""
    new_pool.run(f"cp {new_pool.build('deb')} .")
    new_pool.write(POLICY, blocks("yaml")[0])
    for user in ("alice", "bob"):
        new_pool.write("job.sub", blocks("condor")[0], user)
    wait_for(lambda: new_pool.run("condor_status -af Name").stdout)
    steps = re.findall(r"(?m)^(?:#|(\w+)\$) (.*)\n((?:(?!# |\w+\$ ).*\n)*)", "".join(blocks("console")))
    for user, command, shown in steps:
        printed = new_pool.run(f"{command} 2>&1", user or "root", check=" diff " not in command).stdout
        assert re.fullmatch("(?s)" + ".*".join(map(re.escape, shown.split("..."))), printed), (
            command + printed
        )
    assert len(steps) == 11
