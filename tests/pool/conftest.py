"""Real pools for the tests in this folder, with our .deb in place of their condor_submit."""

import shutil

import pytest

import roots
from support.pool.batch_site import BatchSite
from support.pool.driver import Pool, Root


def pytest_itemcollected(item):
    item.add_marker(pytest.mark.pool)
    if "batch" in item.fixturenames:
        item.add_marker(pytest.mark.xdist_group("batch"))


def running(pool):
    pool.run(f"dpkg -i {pool.build('deb')}")
    pool.start()
    yield pool
    pool.stop()
    shutil.rmtree(pool.path, ignore_errors=True)


@pytest.fixture(
    scope="session",
    params=[pytest.param(it, marks=pytest.mark.xdist_group(it)) for it in (roots.STABLE, roots.TESTING)],
)
def suite(request):
    return request.param


@pytest.fixture(scope="session")
def pool(suite, tmp_path_factory):
    """HTCondor 23.9, and then 25.14 or later."""
    yield from running(Pool(tmp_path_factory.mktemp("pool") / "root", roots.pool(suite)))


@pytest.fixture(scope="module")
def batch(tmp_path_factory):
    yield from running(BatchSite(tmp_path_factory.mktemp("batch") / "root"))


@pytest.fixture
def root(tmp_path):
    root = Root(tmp_path / "root")
    yield root
    shutil.rmtree(root.path)
