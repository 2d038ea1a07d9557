"""One real pool for all the tests in this folder, with our .deb in place of its condor_submit."""

import shutil

import pytest

from tests.pool.batch_site import BatchSite
from tests.pool.driver import Pool, Root


def pytest_itemcollected(item):
    item.add_marker(pytest.mark.pool)
    for name in {"pool", "batch"}.intersection(item.fixturenames):
        item.add_marker(pytest.mark.xdist_group(name))


def running(pool):
    pool.run(f"dpkg -i {pool.build('deb')}")
    pool.start()
    yield pool
    pool.stop()
    shutil.rmtree(pool.path, ignore_errors=True)


@pytest.fixture(scope="session")
def pool(tmp_path_factory):
    yield from running(Pool(tmp_path_factory.mktemp("pool") / "root"))


@pytest.fixture(scope="module")
def batch(tmp_path_factory):
    yield from running(BatchSite(tmp_path_factory.mktemp("batch") / "root"))


@pytest.fixture
def root(tmp_path):
    root = Root(tmp_path / "root")
    yield root
    shutil.rmtree(root.path)
