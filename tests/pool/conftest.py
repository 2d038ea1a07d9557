"""One real pool for all the tests in this folder, with our .deb in place of its condor_submit."""

import shutil

import pytest

from tests.pool.driver import Pool, Root


def pytest_itemcollected(item):
    item.add_marker(pytest.mark.pool)
    if "pool" in item.fixturenames:
        item.add_marker(pytest.mark.xdist_group("pool"))


@pytest.fixture(scope="session")
def pool(tmp_path_factory):
    pool = Pool(tmp_path_factory.mktemp("pool") / "root")
    pool.run(f"dpkg -i {pool.build('deb')}")
    pool.start()
    yield pool
    pool.process.kill()
    pool.process.wait()
    shutil.rmtree(pool.path, ignore_errors=True)


@pytest.fixture
def root(tmp_path):
    root = Root(tmp_path / "root")
    yield root
    shutil.rmtree(root.path)
