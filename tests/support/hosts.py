"""The HTCondor versions that dry runs are tested on."""

import functools
import os
import re
import subprocess

import pytest

import roots
import workspace

RECENT = workspace.VERSIONS[-1]
# Debian testing has 25.14 or later, which by default forbids a second queue statement.
ONE_QUEUE, SEVERAL_QUEUES = "newest", "newest-several-queues"
NAMES = (*workspace.VERSIONS, ONE_QUEUE, SEVERAL_QUEUES)


def available():
    return NAMES if roots.newest_tools() else workspace.VERSIONS


def tools_of(name):
    if name in workspace.VERSIONS:
        return workspace.htcondor(name)
    roots.pool(roots.TESTING)
    return roots.newest_tools()


def configuration_of(name):
    return "SUBMIT_PREVENT_MULTI_QUEUE = false\n" if name == SEVERAL_QUEUES else ""


@functools.cache
def version_of(tools):
    printed = subprocess.check_output(
        [tools / "condor_version"], env={"CONDOR_CONFIG": os.devnull}, text=True
    )
    return tuple(map(int, re.search(r"(\d+)\.(\d+)\.(\d+)", printed).groups()))


def several_queues(*values):
    """A test's parameters whose job has more than one queue statement."""
    return pytest.param(*values, marks=pytest.mark.several_queues)
