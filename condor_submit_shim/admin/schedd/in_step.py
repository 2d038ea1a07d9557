"""Keeps the schedd's configuration in step with the policy in force, and tells when it is not."""

from __future__ import annotations

import os
import re
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ...base.host import Host
from ...handover.escaping import literal
from ...policy.compiled import Compiled
from ...policy.model import Policy
from .. import Failure
from ..installation import facts, files
from ..terminal import warn
from . import running
from .configuration import ACCOUNTS_FROM, DIGESTS, TRANSFORM_FILE, USERS_FILE, Export, export_of
from .running import is_ours

LIST_SUFFIX = ".export"  # a file beside the compiled copy lists ours, for the package's own scripts
_SAMPLE_JOB = """Owner = "nobody"
ClusterId = 1
ProcId = 0
JobUniverse = 5
Cmd = "/bin/true"
Iwd = "/"
Requirements = true
"""


def wanted_files(policy: Policy, host: Host, real: Path) -> dict[Path, bytes]:
    """Raises Failure if they cannot be made, or HTCondor does not take them."""
    if not policy.export:
        return {}
    folder, users = Path(policy.export["to"]), policy.export.get("users")
    if not folder.is_dir():
        raise Failure(f"export: {folder} is not a directory; give `to` the schedd's config.d")
    export = export_of(policy, host, Path(users) if users else None, folder)
    _validate(export, real)
    for path in (folder / name for name in export.files):
        if os.path.lexists(path) and not is_ours(path):
            raise Failure(f"export: {path} is not a file that we wrote; move it away, then try again")
    return {folder / name: content for name, content in export.files.items()}


@contextmanager
def replacing(wanted: dict[Path, bytes], compiled_path: Path) -> Iterator[bool]:
    """Puts these in place of the files that we wrote before, and says if that changes anything.

    If that or the body fails, every file is put back.
    """
    listing = compiled_path.with_name(compiled_path.name + LIST_SUFFIX)
    listed = map(Path, listing.read_text().splitlines() if listing.exists() else [])
    after: dict[Path, bytes | None] = {listing: "".join(f"{path}\n" for path in wanted).encode() or None}
    after |= {path: None for path in listed if is_ours(path)} | wanted
    before = {path: path.read_bytes() if path.exists() else None for path in after}
    changing = [path for path in after if after[path] != before[path]]
    # The list is written first and removed last, so that a kill leaves no file of ours unlisted.
    changing.sort(key=lambda path: path != listing if wanted else path == listing)
    done = []
    try:
        for path in changing:
            _put(path, after[path])
            done.append(path)
        yield any(path != listing for path in done)
    except BaseException:
        for path in done:
            _put(path, before[path])
        raise


def catch_up(policy: Policy, real: Path, is_quiet: bool) -> bool:
    """After a reload: reconfigures a schedd that is behind, and names what overrides the export."""
    if not policy.export or not (in_files := running.in_files(real)):
        return False
    in_schedd = running.in_schedd(real)
    if is_behind := bool(in_schedd and running.is_behind(in_schedd, in_files)):
        running.tell_schedd(real)
    paths = [Path(policy.export["to"], name) for name in DIGESTS]
    if (is_behind or not is_quiet) and DIGESTS[TRANSFORM_FILE] in in_files:
        for cause, remedy in running.overrides(real, in_files, paths):
            warn(f"{cause}; {remedy}")
    return is_behind


def problems(in_force: Compiled, real: Path, reload: str, notes: list[str]) -> Iterator[tuple[str, str]]:
    """For `doctor`: causes and remedies."""
    policy, in_files = in_force.policy, running.in_files(real)
    # The second is the one transform of an export by an earlier release.
    known = (DIGESTS[TRANSFORM_FILE], "JOB_TRANSFORM_CONDORSUBMITSHIM")
    found = next((in_files[name] for name in known if name in in_files), None) if in_files else None
    if not (in_files and found):
        if policy.export and not Path(policy.export["to"], TRANSFORM_FILE).exists():
            yield f"the export is missing from {policy.export['to']}", reload
        elif policy.export and in_files:
            cause = f"HTCondor does not read {policy.export['to']}"
            yield cause, "give `export: to` a folder of LOCAL_CONFIG_DIR"
        elif in_files and DIGESTS[TRANSFORM_FILE] in (running.in_schedd(real) or ()):
            yield "the running schedd still enforces an export that is gone", "run condor_reconfig"
        return
    path = Path(found.file)
    by_hand = f"run `condor-submit-shim export --out {path.parent}`, and condor_reconfig"
    if policy.export and path.parent.resolve() != Path(policy.export["to"]).resolve():
        yield f"the schedd reads another export, {path}", "remove it, and run condor_reconfig"
    elif stale := list(_staleness(policy, in_force.host, path)):
        yield from ((cause, reload if policy.export else by_hand) for cause in stale)
    elif overrides := list(running.overrides(real, in_files, [path.with_name(name) for name in DIGESTS])):
        yield from overrides
    elif not (in_schedd := running.in_schedd(real)):
        notes.append("no schedd answers on this host, so only the export's files were checked")
    elif running.is_behind(in_schedd, in_files):
        remedy = reload if policy.export else "run condor_reconfig"
        yield "the running schedd has not read the export as it is now", remedy


def _staleness(policy: Policy, host: Host, path: Path) -> Iterator[str]:
    users_path = path.with_name(USERS_FILE)
    users = users_path.read_bytes() if users_path.exists() else b""
    noted = re.search(rf"(?m)^{ACCOUNTS_FROM}(.*)$", os.fsdecode(users[:4096]))
    users_file = policy.export.get("users") if policy.export else noted[1] if noted else None
    try:
        export = export_of(policy, host, Path(users_file) if users_file else None, path.parent)
    except (Failure, OSError) as error:
        yield f"the export cannot be checked: {error}"
        return
    maps = map(path.with_name, re.findall(r"(?m)^CLASSAD_USER_MAPFILE.*/(.*)$", os.fsdecode(users)))
    entries = b"".join([users, *(map_file.read_bytes() for map_file in maps if map_file.exists())])
    exported = set(re.findall(r'(?m)^ *account "(.*)" "yes"$', os.fsdecode(entries)))
    if export.files[TRANSFORM_FILE] != path.read_bytes():
        yield f"{path} is stale: it is not what the policy in force gives"
    elif missing := [name for name in export.accounts if name not in exported]:
        more = ", ..." * (len(missing) > 5)
        yield f"the export lacks accounts that exist now: {', '.join(missing[:5])}{more}"
    elif export.files[USERS_FILE] != users:
        yield f"{users_path} is stale: groups or tables have changed"


def _validate(export: Export, real: Path) -> None:
    """A transform that fails would make the schedd turn every job away."""
    if not (export.transforms and (tool := running.tool(real, "condor_transform_ads"))):
        return
    with tempfile.TemporaryDirectory() as folder:
        # Each body is run whatever its REQUIREMENTS say, and these are parsed as the schedd parses them.
        lines = []
        for transform in export.transforms:
            lines += [
                f"SET Test {' && '.join(map(literal, transform.requirements)) or 'true'}",
                *transform.body,
            ]
        # The sample job lacks the values that a body takes from a job which meets its REQUIREMENTS.
        text = re.sub(r"\$\((shim_value\d+|MY\.\w+)\)", "1", "\n".join([*lines, ""]))
        Path(folder, "rules").write_bytes(os.fsencode(text))
        Path(folder, "job").write_text(_SAMPLE_JOB)
        result = facts.run([tool, "-rules", "rules", "job"], folder)
    if "ERROR" in result.stderr.upper() or not result.stdout:
        raise Failure(f"export: HTCondor does not take the transform: {result.stderr.strip()}")


def _put(path: Path, content: bytes | None) -> None:
    if content is None:
        files.remove(path)
    else:
        files.write(path, content)
