"""Puts a policy in force: the compiled copy that submissions read, its tables, and the schedd's export."""

from __future__ import annotations

import hashlib
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from ..base.host import Host
from ..policy import compiled, tables
from ..policy.model import Policy
from .installation import facts, files
from .installation.launcher import Launcher
from .installation.site import Site
from .schedd import in_step

if TYPE_CHECKING:
    from ..policy.model import Data

_TABLE = ".table-"


def put_in_force(site: Site, launcher: Launcher, source: Data) -> bool:
    """`source` has the policy and the digests of its files. Returns whether anything changed."""
    path, before, policy = launcher.compiled, site.in_force(), dict(source["policy"])
    host = facts.learn(launcher.real, site.launcher_path)
    export = in_step.wanted_files(Policy(policy, str(path)), Host(**host), launcher.real)
    owner = launcher.policy.stat().st_uid if launcher.policy.exists() else None
    files.make_directory(path.parent)
    with in_step.replacing(export, path) as export_changed:
        stored = {name: _stored(table, path, owner) for name, table in policy["tables"].items()}
        policy["tables"] = {name: table for name, (table, _) in stored.items()}
        data = source | {"policy": policy, "host": host}
        sink_changed = files.ensure(_sink_file(path), f"{policy['audit']}\n".encode(), owner=owner)
        # The data is compared, because marshal may spell the same data in other bytes.
        is_new = not before or before.is_migrated or before.data != data
        if is_written := is_new or not files.is_as_written(path, owner=owner):
            files.write(path, compiled.dump(data), owner=owner)
    if is_new:  # a submission that is under way may still need the tables of the policy before
        in_use = [*policy["tables"].values(), *(before.policy.tables.values() if before else [])]
        for table_path in _table_files(path):
            if not any(table_path.name.endswith(table.get("suffix", "/")) for table in in_use):
                files.remove(table_path)
    launcher.warm()
    if export_changed:
        in_step.tell_schedd(launcher.real)
    return is_written or sink_changed or export_changed or any(changed for _, changed in stored.values())


def take_export_away(compiled_path: Path, real: Path) -> None:
    with in_step.replacing({}, compiled_path) as changed:
        pass
    if changed:
        in_step.tell_schedd(real)


def remove_state(compiled_path: Path) -> None:
    """The compiled copy goes last: while it is there, a second `uninstall` finishes the job."""
    for path in (_sink_file(compiled_path), *_table_files(compiled_path), compiled_path):
        files.remove(path)


def _stored(table: Data, compiled_path: Path, owner: int | None) -> tuple[Data, bool]:
    """A large table goes into a file of its own, so that a submission does not pay for its size."""
    if table["size"] <= tables.INLINE_ENTRIES or "entries" not in table:
        return table, False
    suffix = _TABLE + hashlib.sha256(repr(table["entries"]).encode()).hexdigest()[:16]
    stored = {"size": table["size"], "first_keys": table["first_keys"], "suffix": suffix}
    path = compiled_path.with_name(compiled_path.name + suffix)
    with suppress(OSError, ValueError):
        is_whole = tables.Table(stored, str(compiled_path)).entries() == table["entries"]
        if is_whole and files.is_as_written(path, owner=owner):
            return stored, False
    files.write(path, tables.dump(table["entries"]), owner=owner)
    return stored, True


def _table_files(compiled_path: Path) -> list[Path]:
    return sorted(compiled_path.parent.glob(f"{compiled_path.name}{_TABLE}*"))


def _sink_file(compiled_path: Path) -> Path:
    return compiled_path.with_name(compiled_path.name + compiled.SINK_SUFFIX)
