"""Put the real condor_submit back. The policy file stays."""

from __future__ import annotations

import argparse
import os
from pathlib import Path

from ...handover.process import is_launcher, unusable
from .. import Failure
from ..in_force import remove_state, take_export_away
from ..installation import draining, files
from ..installation.launcher import Launcher
from ..installation.site import Site, add_bindir
from .install import is_a_new_binary

_DIVERSIONS = Path("/var/lib/dpkg/diversions")


def configure(parser: argparse.ArgumentParser) -> None:
    add_bindir(parser)


def run(options: argparse.Namespace) -> int:
    site = Site.find(options.bindir)
    if site.is_system and _DIVERSIONS.exists() and "condor-submit-shim" in _DIVERSIONS.read_text().split():
        raise Failure("dpkg keeps the shim in place here; run `apt remove condor-submit-shim`")
    with files.locked(site.bindir):
        wrapped = is_launcher(str(site.launcher_path))
        if not wrapped and not site.compiled_path.exists():
            print(f"The shim is not installed in {site.bindir}.")
            return 0
        launcher = Launcher.read(site.launcher_path)
        take_export_away(site.compiled_path, launcher.real if launcher else site.real)
        if launcher and not unusable(str(launcher.real)):
            draining.step_aside(launcher, site.launcher_path)
        if launcher and launcher.real != site.real:
            files.remove(site.launcher_path)  # it only shadowed the real one
        elif wrapped or not site.launcher_path.exists():
            _restore(site)
        if launcher:
            draining.wait_for_submissions(launcher)
        _remove_spare_names(site)
        remove_state(site.compiled_path)
    print(f"Removed the shim from {site.bindir}.")
    return 0


def _restore(site: Site) -> None:
    problem = unusable(str(site.real))
    if not problem:
        files.link(site.previous if os.path.lexists(site.previous) else site.real, site.launcher_path)
    elif site.launcher_path.exists():
        raise Failure(f"the real binary, {site.real}, {problem}; reinstall HTCondor, then uninstall again")


def _remove_spare_names(site: Site) -> None:
    if site.launcher_path.exists():
        if site.previous.exists() and site.previous.read_bytes() == site.launcher_path.read_bytes():
            files.remove(site.previous)
        # A hand-written wrapper still needs the real binary, and so does a link to it.
        links_to_real = (
            site.launcher_path.is_symlink() and site.launcher_path.readlink().name == site.real.name
        )
        if is_a_new_binary(site) and not links_to_real:
            files.remove(site.real)
