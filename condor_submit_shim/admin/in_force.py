"""Puts a policy in force: the compiled copy that submissions read, its tables, and the schedd's export."""

from __future__ import annotations

import hashlib
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from ..base.errors import Unsure
from ..base.host import Host
from ..decide.on_error import refuses_without_the_shim
from ..policy import compiled, tables
from ..policy.model import Policy
from . import Failure
from .answer import Answer, message_for
from .choosing import Choice
from .installation import access, facts, files, kept
from .installation.launcher import Launcher
from .installation.site import Site
from .schedd import in_step, running
from .schedd.coverage import Coverage
from .terminal import warn

if TYPE_CHECKING:
    from ..policy.model import Data

_TABLE = ".table-"


def put_in_force(site: Site, launcher: Launcher, choice: Choice) -> bool:
    """Returns whether anything changed. Each step leaves a condor_submit that works."""
    path, before, policy = launcher.compiled, site.in_force(), dict(choice.data["policy"])
    host = facts.learn(launcher.real, site.launcher_path)
    as_stored = Policy(policy, str(path), choice.data["digest"])
    export = _export(as_stored, Host(**host), launcher.real, choice.history.is_stopped)
    owner = launcher.policy.stat().st_uid if launcher.policy.exists() else None
    files.make_directory(path.parent)
    with in_step.replacing(export, path) as export_changed:
        stored = {name: _stored(table, path, owner) for name, table in policy["tables"].items()}
        policy["tables"] = {name: table for name, (table, _) in stored.items()}
        policy["at_schedd"] = Coverage.of(choice.policy, Host(**host)).left_to_the_schedd() if export else []
        data = choice.data | {"policy": policy, "host": host}
        kept.write(path, choice.history, owner)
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
    launcher = replace(launcher, audit=policy["audit"], refuses=refuses_without_the_shim(choice.policy))
    is_written |= files.ensure(site.launcher_path, launcher.script(), mode=0o755)
    if site.is_system:
        is_written |= access.create_shared_sink(policy["audit"])
    if export_changed:
        running.tell_schedd(launcher.real)
    return is_written or export_changed or any(changed for _, changed in stored.values())


def _export(policy: Policy, host: Host, real: Path, is_stopped: bool) -> dict[Path, bytes]:
    try:
        return in_step.wanted_files(policy, host, real)
    except (Failure, OSError) as error:
        if not is_stopped:
            raise
        # The emergency stop must not fail, and a schedd without an export enforces nothing.
        warn(f"the export is removed ({message_for(error)})")
        return {}


def tell_coverage(site: Site, answer: Answer, is_quiet: bool = False) -> None:
    """Of the policy in force."""
    if (answer.is_json or not is_quiet) and (in_force := site.in_force()):
        with suppress(OSError, ValueError, Unsure):  # a table's file is lost, which `doctor` reports
            Coverage.of(in_force.policy, in_force.host).tell(answer)


def take_export_away(compiled_path: Path, real: Path) -> None:
    with in_step.replacing({}, compiled_path) as changed:
        pass
    if changed:
        running.tell_schedd(real)


def remove_state(compiled_path: Path) -> None:
    """The compiled copy goes last: while it is there, a second `uninstall` finishes the job."""
    for path in (*compiled_path.parent.glob(f"{compiled_path.name}.*"), compiled_path):
        files.remove(path)


def _stored(table: Data, compiled_path: Path, owner: int | None) -> tuple[Data, bool]:
    """A large table goes into a file of its own, so that a submission does not pay for its size."""
    if table["size"] <= tables.INLINE_ENTRIES or "entries" not in table:
        return table, False
    suffix = _TABLE + hashlib.sha256(repr(table["entries"]).encode()).hexdigest()[:16]
    stored = {key: value for key, value in table.items() if key != "entries"} | {"suffix": suffix}
    path = compiled_path.with_name(compiled_path.name + suffix)
    with suppress(OSError, ValueError):
        is_whole = tables.Table(stored, str(compiled_path)).entries() == table["entries"]
        if is_whole and files.is_as_written(path, owner=owner):
            return stored, False
    files.write(path, tables.dump(table["entries"]), owner=owner)
    return stored, True


def _table_files(compiled_path: Path) -> list[Path]:
    return sorted(compiled_path.parent.glob(f"{compiled_path.name}{_TABLE}*"))
