"""Where an installation's files are."""

from __future__ import annotations

import argparse
import os
import shutil
from dataclasses import dataclass
from pathlib import Path

from ...handover.process import NAME
from ...policy import compiled
from .. import Failure
from .launcher import PACKAGE, Launcher

DEFAULT_POLICY = Path("/etc/condor-submit-shim/site-config.yaml")
_SYSTEM_COMPILED = Path("/var/lib/condor-submit-shim/compiled")


@dataclass
class Site:
    bindir: Path

    @classmethod
    def find(cls, bindir: str | None) -> Site:
        if bindir is None:
            found = shutil.which(NAME)
            if not found:
                raise Failure(f"there is no {NAME} on PATH; name its directory with --bindir")
            bindir = os.path.dirname(found)
        if not os.path.isdir(bindir):
            raise Failure(f"{bindir} is not a directory; --bindir takes the one that holds {NAME}")
        return cls(Path(bindir).absolute())

    @property
    def launcher_path(self) -> Path:
        """What users run."""
        return self.bindir / NAME

    @property
    def real(self) -> Path:
        return self.bindir / f"{NAME}_real"

    @property
    def previous(self) -> Path:
        """A hand-written wrapper that the launcher has displaced."""
        return self.bindir / f"{NAME}.previous"

    @property
    def is_system(self) -> bool:
        return self.bindir.resolve() in (Path("/usr/bin"), Path("/bin"))

    @property
    def compiled_path(self) -> Path:
        return _SYSTEM_COMPILED if self.is_system else self.bindir / f".{NAME}.compiled"

    def launcher(self) -> Launcher:
        launcher = Launcher.read(self.launcher_path)
        if not launcher:
            raise Failure(
                f"the shim is not installed as {self.launcher_path}; run `{self.command('install')}`"
            )
        return launcher

    def in_force(self) -> compiled.Compiled | None:
        try:
            return compiled.load(str(self.compiled_path))
        except (OSError, ValueError):
            return None

    def command(self, name: str) -> str:
        return f"condor-submit-shim {name}" + ("" if self.is_system else f" --bindir {self.bindir}")


def add_bindir(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--bindir", metavar="DIR", help=f"the directory of {NAME} (default: found on PATH)")


def shipped_policy() -> Path:
    packaged = PACKAGE / "site-config.yaml"
    return packaged if packaged.exists() else PACKAGE.parent / "site-config.yaml"  # in a checkout


def launcher_on_path() -> Launcher | None:
    found = shutil.which(NAME)
    return Launcher.read(Path(found)) if found else None
