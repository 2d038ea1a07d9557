"""Check the installed policy and, if it passes, put it in force."""

from __future__ import annotations

import argparse

from .. import Failure
from ..compiler.source import read_source
from ..in_force import put_in_force
from ..installation import files
from ..installation.site import Site, add_bindir


def configure(parser: argparse.ArgumentParser) -> None:
    add_bindir(parser)


def run(options: argparse.Namespace) -> int:
    site = Site.find(options.bindir)
    with files.locked(site.bindir):
        launcher = site.launcher()
        source = read_source(launcher.policy)
        source.report()
        if source.errors:
            raise Failure("the policy in force stays as it was; mend the file and reload again")
        put_in_force(site, launcher, source.compiled)
    print(f"{launcher.policy} is in force.")
    return 0
