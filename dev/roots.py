"""The Debian roots in which the test pools run, kept in .cache/. Building one needs root."""

from __future__ import annotations

import hashlib
import os
import shutil
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

import workspace
from workspace import CACHE, from_conda_forge, run

SCRIPTS = workspace.ROOT / "tests" / "support" / "pool"
STABLE, TESTING = "trixie", "testing"  # Debian 13 has HTCondor 23.9, and testing has 25.14 or later
IN_POOL = {"client": "dask-jobqueue", "bindings": "htcondor>=25.14"}
# pyproject.toml allows 23.4. From there to 23.6, the oldest to be had as a package, the calls that
# `trace` makes did not change; the source of both says so.
OLDEST_BINDINGS = "python-htcondor==23.6.2, pyyaml, structlog"
# With Debian's 11.8.9, slurmdbd's first query fails: the library allows it "0 columns".
MARIADB_CLIENT = "mariadb-connector-c==3.4.8"


def why_unavailable() -> str | None:
    if os.geteuid() != 0:
        return "they need root"
    if not all(shutil.which(tool, path="/usr/sbin:/usr/bin:/sbin") for tool in ("debootstrap", "rpmbuild")):
        return "they need debootstrap and rpmbuild"
    if subprocess.run(
        ["unshare", "--mount", "--pid", "--net", "--fork", "true"], capture_output=True
    ).returncode:
        return "this machine does not allow new namespaces"
    return None


def pool(suite: str = STABLE) -> Path:
    """With a client of condor_submit and the newest bindings in /opt."""

    def build(root: Path) -> None:
        # An older host does not know the key that signs testing, and Debian 13 does.
        keyring = [] if suite == STABLE else [pool() / "usr/share/keyrings/debian-archive-keyring.gpg"]
        run([SCRIPTS / "pool.sh", "build", root, suite, *keyring])
        python = (root / "usr/bin/python3").readlink().name.removeprefix("python")
        pip = [sys.executable, "-m", "pip", "install", "--quiet", "--no-compile", "--only-binary=:all:"]
        for folder, package in IN_POOL.items():
            run([*pip, f"--python-version={python}", "--target", root / "opt" / folder, package])

    return _built(suite, build)


def batch() -> Path:
    """A copy of the stable root, with Slurm, Grid Engine, ARC, a directory and the oldest bindings too."""

    def build(root: Path) -> None:
        run(["cp", "-a", "--reflink=auto", pool().resolve(), root])
        run([SCRIPTS / "batch.sh", root])
        from_conda_forge(OLDEST_BINDINGS, root / "opt" / "oldest-bindings")
        from_conda_forge(MARIADB_CLIENT, root / "opt" / "mariadb-client")

    return _built("batch", build)


def newest_tools() -> Path | None:
    """Where Debian testing's condor_submit is, patched to run outside its root. None until that is built."""
    stamp = _stamp(TESTING)
    return stamp.parent / "opt" / "outside" if stamp.exists() else None


def _built(name: str, build: Callable[[Path], None]) -> Path:
    stamp = _stamp(name)
    with workspace.building(name):
        if not stamp.exists():
            print(f"Building the Debian root `{name}` ...", flush=True)
            shutil.rmtree(stamp.parent, ignore_errors=True)
            stamp.parent.parent.mkdir(exist_ok=True)
            build(stamp.parent)
            stamp.touch()
    return stamp.parent


def _stamp(name: str) -> Path:
    """A file that marks the root as complete, and as made by today's recipe in this very folder."""
    scripts = b"".join((SCRIPTS / script).read_bytes() for script in ("pool.sh", "batch.sh"))
    recipe = repr((scripts, IN_POOL, OLDEST_BINDINGS, MARIADB_CLIENT, str(CACHE.resolve())))
    return CACHE / "roots" / name / hashlib.sha256(recipe.encode()).hexdigest()
