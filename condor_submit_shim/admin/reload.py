"""Check the installed policy and, if it passes, put it in force."""

from __future__ import annotations

import argparse
import sys
from pathlib import Path
from typing import TYPE_CHECKING

from ..policy import compiled
from . import Failure, facts, files
from .launcher import Launcher
from .site import Site, add_bindir
from .source import read_source

if TYPE_CHECKING:
    from ..policy.model import Data


def configure(parser: argparse.ArgumentParser) -> None:
    add_bindir(parser)


def run(options: argparse.Namespace) -> int:
    site = Site.find(options.bindir)
    with files.locked(site.bindir):
        launcher = site.launcher()
        source = read_source(launcher.policy)
        if source.errors:
            print(*source.errors, sep="\n", file=sys.stderr)
            raise Failure("the policy in force stays as it was; mend the file and reload again")
        put_in_force(site, launcher, source.data, source.digest)
    print(f"{launcher.policy} is in force.")
    return 0


def put_in_force(site: Site, launcher: Launcher, policy: Data, digest: str) -> None:
    data = {"policy": policy, "digest": digest, "host": facts.learn(launcher.real, site.front)}
    owner = launcher.policy.stat().st_uid if launcher.policy.exists() else None
    files.make_directory(launcher.compiled.parent)
    files.write(sink_file(launcher.compiled), f"{policy['audit']}\n".encode(), owner=owner)
    files.write(launcher.compiled, compiled.dump(data), owner=owner)
    launcher.warm()


def sink_file(state: Path) -> Path:
    return state.with_name(state.name + compiled.SINK_SUFFIX)
