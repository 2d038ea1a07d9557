"""Keeps the schedd's configuration in step with the policy in force, and tells when it is not."""

from __future__ import annotations

import os
import re
import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ...base.host import Host
from ...base.unix import head
from ...policy.compiled import Compiled
from ...policy.model import Policy
from .. import Failure
from ..installation import facts, files
from .configuration import ACCOUNTS_FROM, HEADER, TRANSFORM_FILE, USERS_FILE, Export, export_of
from .maps import MAP

LIST_SUFFIX = ".export"  # a file beside the compiled copy lists ours, for the package's own scripts
_SAMPLE_JOB = """Owner = "nobody"
ClusterId = 1
ProcId = 0
JobUniverse = 5
Cmd = "/bin/true"
Iwd = "/"
Requirements = true
"""
_LISTS = ("JOB_TRANSFORM_NAMES", "SUBMIT_REQUIREMENT_NAMES", "SCHEDD_CLASSAD_USER_MAP_NAMES")


def wanted_files(policy: Policy, host: Host, real: Path) -> dict[Path, bytes]:
    """Raises Failure if they cannot be made, or HTCondor does not take them."""
    if not policy.export:
        return {}
    folder, users = Path(policy.export["to"]), policy.export.get("users")
    if not folder.is_dir():
        raise Failure(f"export: {folder} is not a directory; give `to` the schedd's config.d")
    export = export_of(policy, host, Path(users) if users else None)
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


def tell_schedd(real: Path) -> None:
    """The master passes the news on to every schedd, in its own time. The main one is also told at once."""
    tool = _tool(real, "condor_reconfig")
    why = "there is no condor_reconfig"
    if tool:
        facts.run([tool])
        result = facts.run([tool, "-daemon", "schedd"])
        if not result.returncode:
            return
        why = "".join((result.stderr or result.stdout).strip().splitlines()[:1])
    print(
        f"condor-submit-shim: warning: the schedd was not told ({why}); "
        "it reads the change when it starts, or on condor_reconfig",
        file=sys.stderr,
    )


def is_ours(path: Path) -> bool:
    return head(str(path)).startswith(HEADER.encode())


def problems(in_force: Compiled, real: Path, reload: str) -> Iterator[tuple[str, str]]:
    """For `doctor`: causes and remedies."""
    policy, tool = in_force.policy, _tool(real, "condor_config_val")
    words = ["-subsystem", "SCHEDD", "-verbose", f"JOB_TRANSFORM_{MAP}", f"SUBMIT_REQUIREMENT_{MAP}", *_LISTS]
    output = facts.run([tool, *words]).stdout if tool else ""
    settings = {
        found[1].upper(): found
        for found in re.finditer(r"(?ms)^(?:SCHEDD\.)?(\w+) (?:= |@=)(.*?)^ # at: ([^\n,]*)", output)
    }
    transform = settings.get(f"JOB_TRANSFORM_{MAP}".upper())
    if not transform:
        if policy.export and not Path(policy.export["to"], TRANSFORM_FILE).exists():
            yield f"the export is missing from {policy.export['to']}", reload
        elif policy.export and tool:
            yield (
                f"HTCondor does not read {policy.export['to']}",
                "give `export: to` a folder of LOCAL_CONFIG_DIR",
            )
        return
    path = Path(transform[3])
    again = (
        reload
        if policy.export
        else f"run `condor-submit-shim export --out {path.parent}`, and condor_reconfig"
    )
    for name in _LISTS:
        if MAP.lower() not in re.split(r"[\s,]+", settings[name][2].lower() if name in settings else ""):
            where = settings[name][3] if name in settings else "a later file"
            yield (
                f"the export is overridden: {name} leaves it out",
                f"in {where}, write `{name} = $({name}) ...`",
            )
    sources = {item[3] for name, item in settings.items() if name not in _LISTS}
    if foreign := [source for source in sorted(sources) if not is_ours(Path(source))]:
        yield (
            f"the export is overridden in {foreign[0]}",
            f"take the settings that end in {MAP} out of that file",
        )
    elif policy.export and path.parent.resolve() != Path(policy.export["to"]).resolve():
        yield f"the schedd reads another export, {path}", "remove it, and run condor_reconfig"
    else:
        yield from ((cause, again) for cause in _staleness(policy, in_force.host, path))


def _staleness(policy: Policy, host: Host, path: Path) -> Iterator[str]:
    users_path = path.with_name(USERS_FILE)
    users = users_path.read_bytes() if users_path.exists() else b""
    noted = re.search(rf"(?m)^{ACCOUNTS_FROM}(.*)$", os.fsdecode(users[:4096]))
    users_file = policy.export.get("users") if policy.export else noted[1] if noted else None
    try:
        export = export_of(policy, host, Path(users_file) if users_file else None)
    except (Failure, OSError) as error:
        yield f"the export cannot be checked: {error}"
        return
    exported = set(re.findall(r'(?m)^ *\* "0:(.*)" "yes"$', os.fsdecode(users)))
    if export.files[TRANSFORM_FILE] != path.read_bytes():
        yield f"{path} is stale: it is not what the policy in force gives"
    elif missing := [name for name in export.accounts if name not in exported]:
        yield f"the export lacks accounts that exist now: {', '.join(missing[:5])}" + ", ..." * (
            len(missing) > 5
        )
    elif export.files[USERS_FILE] != users:
        yield f"{users_path} is stale: groups or tables have changed"


def _validate(export: Export, real: Path) -> None:
    """A transform that fails would make the schedd turn every job away."""
    if tool := _tool(real, "condor_transform_ads"):
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "rules").write_text("\n".join([*export.transform, ""]), errors="surrogateescape")
            Path(folder, "job").write_text(_SAMPLE_JOB)
            result = facts.run([tool, "-rules", "rules", "job"], folder)
        if "ERROR" in result.stderr.upper() or (
            not result.stdout and "REQUIREMENTS false" not in export.transform
        ):
            raise Failure(f"export: HTCondor does not take the transform: {result.stderr.strip()}")


def _tool(real: Path, name: str) -> str | None:
    found = facts.tool_beside(real, name) or shutil.which(
        name, path=os.pathsep.join([*os.get_exec_path(), "/usr/sbin"])
    )
    return os.path.abspath(found) if found else None


def _put(path: Path, content: bytes | None) -> None:
    if content is None:
        files.remove(path)
    else:
        files.write(path, content)
