"""Puts a policy in force, by writing the compiled copy that submissions read."""

from __future__ import annotations

import hashlib
from pathlib import Path
from typing import TYPE_CHECKING

from ...policy import compiled, tables
from . import facts, files
from .launcher import Launcher
from .site import Site

if TYPE_CHECKING:
    from ...policy.model import Data

_TABLE = ".table-"


def put_in_force(site: Site, launcher: Launcher, source: Data) -> None:
    """`source` has the policy, its digest, and those of its other files."""
    owner = launcher.policy.stat().st_uid if launcher.policy.exists() else None
    before, policy = site.in_force(), dict(source["policy"])
    files.make_directory(launcher.compiled.parent)
    policy["tables"] = {
        name: _stored(it, launcher.compiled, owner) for name, it in policy.get("tables", {}).items()
    }
    data = source | {"policy": policy, "host": facts.learn(launcher.real, site.launcher_path)}
    files.write(sink_file(launcher.compiled), f"{policy['audit']}\n".encode(), owner=owner)
    files.write(launcher.compiled, compiled.dump(data), owner=owner)
    # A submission that is under way may still need the tables of the policy before.
    in_use = [*policy["tables"].values(), *(before.policy.tables.values() if before else [])]
    for path in table_files(launcher.compiled):
        if not any(path.name.endswith(table.get("suffix", "/")) for table in in_use):
            files.remove(path)
    launcher.warm()


def _stored(table: Data, compiled_path: Path, owner: int | None) -> Data:
    """A large table goes into a file of its own, so that a submission does not pay for its size."""
    if table["size"] <= tables.INLINE_ENTRIES or "entries" not in table:
        return table
    content = tables.dump(table["entries"])
    suffix = _TABLE + hashlib.sha256(repr(table["entries"]).encode()).hexdigest()[:16]
    files.write(compiled_path.with_name(compiled_path.name + suffix), content, owner=owner)
    return {"size": table["size"], "first_keys": table["first_keys"], "suffix": suffix}


def table_files(compiled_path: Path) -> list[Path]:
    return sorted(compiled_path.parent.glob(f"{compiled_path.name}{_TABLE}*"))


def sink_file(compiled_path: Path) -> Path:
    return compiled_path.with_name(compiled_path.name + compiled.SINK_SUFFIX)
