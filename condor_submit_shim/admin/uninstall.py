"""Put the real condor_submit back. The policy file stays."""

from __future__ import annotations

import argparse
import os
from pathlib import Path

from ..handover.process import is_launcher, unusable
from . import Failure, files
from .install import is_a_new_binary
from .launcher import Launcher
from .reload import sink_file
from .site import Site, add_bindir

_DIVERSIONS = Path("/var/lib/dpkg/diversions")


def configure(parser: argparse.ArgumentParser) -> None:
    add_bindir(parser)


def run(options: argparse.Namespace) -> int:
    site = Site.find(options.bindir)
    if site.is_system and _DIVERSIONS.exists() and "condor-submit-shim" in _DIVERSIONS.read_text().split():
        raise Failure("dpkg keeps the shim in place here; run `apt remove condor-submit-shim`")
    with files.locked(site.bindir):
        wrapped = is_launcher(str(site.front))
        if not wrapped and not site.state.exists():
            print(f"The shim is not installed in {site.bindir}.")
            return 0
        launcher = Launcher.read(site.front)
        if launcher and launcher.real != site.real:
            files.remove(site.front)  # it only shadowed the real one
        elif wrapped or not site.front.exists():
            _restore(site)
        _remove_spare_names(site)
        files.remove(sink_file(site.state))
        files.remove(site.state)  # last: while it is there, a second run finishes the job
    print(f"Removed the shim from {site.bindir}.")
    return 0


def _restore(site: Site) -> None:
    problem = unusable(str(site.real))
    if not problem:
        files.link(site.previous if os.path.lexists(site.previous) else site.real, site.front)
    elif site.front.exists():
        raise Failure(f"the real binary, {site.real}, {problem}; reinstall HTCondor, then uninstall again")


def _remove_spare_names(site: Site) -> None:
    if site.front.exists():
        if site.previous.exists() and site.previous.read_bytes() == site.front.read_bytes():
            files.remove(site.previous)
        # A hand-written wrapper still needs the real binary, and so does a link to it.
        links_to_real = site.front.is_symlink() and Path(os.readlink(site.front)).name == site.real.name
        if is_a_new_binary(site) and not links_to_real:
            files.remove(site.real)
