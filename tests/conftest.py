import os
from pathlib import Path

import pytest

pytest.register_assert_rewrite("harness")
os.environ["CONDOR_CONFIG"] = os.devnull  # never this machine's own pool
os.environ.pop("CONDOR_SUBMIT_NO_SHIM", None)

import workspace  # noqa: E402
from harness import Site  # noqa: E402


def pytest_addoption(parser):
    parser.addoption("--corpus", type=Path, help="a folder with files/*.sub, and stage.py to lay one out")
    parser.addoption("--seeds", type=int, default=40, help="cases per property test and version")


def pytest_ignore_collect(collection_path, config):
    return True if collection_path.name == "test_corpus.py" and not config.getoption("--corpus") else None


def _site(version, tmp_path, monkeypatch):
    site = Site(tmp_path, version)
    monkeypatch.chdir(site.work)
    for name, value in site.env.items():
        monkeypatch.setenv(name, value)
    # Run in this process, `explain` would read the environment that pytest was started with.
    monkeypatch.setattr("condor_submit_shim.admin.commands.explain.callers_environment", os.environ.copy)
    return site


@pytest.fixture
def site(tmp_path, monkeypatch):
    """With the newest HTCondor."""
    return _site(workspace.VERSIONS[-1], tmp_path, monkeypatch)


@pytest.fixture(params=workspace.VERSIONS)
def each_site(request, tmp_path, monkeypatch):
    """With each HTCondor in turn."""
    return _site(request.param, tmp_path, monkeypatch)


@pytest.fixture
def seeds(request):
    return range(request.config.getoption("--seeds"))
