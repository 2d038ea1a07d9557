import os
from pathlib import Path

import pytest

pytest.register_assert_rewrite("support")
os.environ["CONDOR_CONFIG"] = os.devnull  # never this machine's own pool
os.environ.pop("CONDOR_SUBMIT_NO_SHIM", None)

from condor_submit_shim.admin.installation.launcher import Launcher  # noqa: E402

import workspace  # noqa: E402
from support import hosts  # noqa: E402
from support.harness import Site  # noqa: E402


def pytest_addoption(parser):
    parser.addoption("--corpus", type=Path, help="a folder with files/*.sub, and stage.py to lay one out")
    parser.addoption("--htcondor", action="append", choices=hosts.NAMES, help="test only on this one")
    parser.addoption("--seeds", type=int, default=40, help="cases per property test and version")
    parser.addoption("--one-case", action="store_true", help="of each test, but for promises/test_values.py")
    parser.addoption("--first-seed", type=int, default=0, help="to try other cases, or one case again")


def pytest_ignore_collect(collection_path, config):
    return True if collection_path.name == "test_corpus.py" and not config.getoption("--corpus") else None


def pytest_generate_tests(metafunc):
    """`each_site` is a submit host with each HTCondor in turn, and `site` one with a recent HTCondor."""
    for fixture, usual in (("each_site", hosts.available()), ("site", [hosts.RECENT])):
        if fixture in metafunc.fixturenames:
            metafunc.parametrize(fixture, metafunc.config.getoption("--htcondor") or usual, indirect=True)


def pytest_collection_modifyitems(config, items):
    """Where a second queue statement is an error, promises/test_transparent.py tests that error."""

    def has_invalid_jobs(item):
        return item.get_closest_marker("several_queues") and hosts.ONE_QUEUE in item.callspec.params.values()

    items[:] = [item for item in items if not has_invalid_jobs(item)]
    if config.getoption("--one-case"):
        last_cases = {item.function: item for item in items}
        items[:] = [it for it in items if last_cases[it.function] is it or it.path.name == "test_values.py"]


@pytest.fixture(scope="session", autouse=True)
def _bytecode_written_once():
    """Checking the checkout's cache of bytecode would take half of every `install`."""
    warm, is_warm = Launcher.warm, set()

    def warm_once(launcher):
        if launcher.package not in is_warm:
            warm(launcher)
            is_warm.update({launcher.package} & {workspace.ROOT})

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Launcher, "warm", warm_once)
        yield


def _site(host, tmp_path, monkeypatch):
    site = Site(tmp_path, host)
    monkeypatch.chdir(site.work)
    for name, value in site.env.items():
        monkeypatch.setenv(name, value)
    # Run in this process, `explain` would read the environment that pytest was started with.
    monkeypatch.setattr("condor_submit_shim.admin.commands.explain.callers_environment", os.environ.copy)
    return site


@pytest.fixture
def site(request, tmp_path, monkeypatch):
    return _site(request.param, tmp_path, monkeypatch)


@pytest.fixture
def each_site(request, tmp_path, monkeypatch):
    return _site(request.param, tmp_path, monkeypatch)


@pytest.fixture
def seeds(request):
    first = request.config.getoption("--first-seed")
    return range(first, first + request.config.getoption("--seeds"))
