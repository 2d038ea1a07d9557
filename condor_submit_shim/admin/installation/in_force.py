"""Puts a policy in force, by writing the compiled copy that submissions read."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from ...policy import compiled
from . import facts, files
from .launcher import Launcher
from .site import Site

if TYPE_CHECKING:
    from ...policy.model import Data


def put_in_force(site: Site, launcher: Launcher, policy: Data, digest: str) -> None:
    data = {"policy": policy, "digest": digest, "host": facts.learn(launcher.real, site.launcher_path)}
    owner = launcher.policy.stat().st_uid if launcher.policy.exists() else None
    files.make_directory(launcher.compiled.parent)
    files.write(sink_file(launcher.compiled), f"{policy['audit']}\n".encode(), owner=owner)
    files.write(launcher.compiled, compiled.dump(data), owner=owner)
    launcher.warm()


def sink_file(compiled_path: Path) -> Path:
    return compiled_path.with_name(compiled_path.name + compiled.SINK_SUFFIX)
