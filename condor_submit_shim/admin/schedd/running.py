"""What HTCondor has made of the export: what the running schedd has read, and what overrides it."""

from __future__ import annotations

import os
import re
import shutil
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from ...base.unix import head
from ..installation import facts
from ..terminal import warn
from .configuration import HEADER

_OURS = "Shim|_NAMES$|PROTECTED_JOB_ATTRS$"  # of the names of settings
_RECONFIG_SECONDS = 10


@dataclass
class Setting:
    words: list[str]
    file: str


Settings = dict[str, Setting]  # by name, in upper case


def in_files(real: Path) -> Settings | None:
    """As a schedd would read them now; None without HTCondor's tools."""
    return _settings(real, "-subsystem", "SCHEDD")


def in_schedd(real: Path) -> Settings | None:
    """None if no schedd answers."""
    return _settings(real, "-schedd")


def overrides(real: Path, settings: Settings, paths: list[Path]) -> Iterator[tuple[str, str]]:
    """Where these settings are not what our files say: causes and remedies."""
    text = re.sub(r"\\\n *", "", "".join(os.fsdecode(path.read_bytes()) for path in paths if path.exists()))
    for name, value in re.findall(r"(?m)^(\w+) (?:= |@=)(.*)", text):
        found = settings.get(name.upper())
        if value.startswith(f"$({name})"):
            listed = {word.lower() for word in found.words} if found else set()
            if not listed >= set(value.lower().split()[1:]):
                where = _file_that_resets(real, name) or (found.file if found else "a later file")
                cause = f"the export is overridden: {name} leaves it out, in {where}"
                yield cause, f"in {where}, write `{name} = $({name}) ...`"
        elif found and not is_ours(Path(found.file)):
            yield f"the export is overridden in {found.file}", f"take {name} out of that file"


def is_behind(running: Settings, files: Settings) -> bool:
    """Whether the schedd would enforce something else after condor_reconfig."""

    def ours(settings: Settings) -> dict[str, list[str]]:
        """Of a list, only our entries: a schedd may add some of its own."""
        found = {}
        for name, setting in settings.items():
            is_all_ours = "SHIM" in name or "PROTECTED" in name
            if words := [word for word in setting.words if is_all_ours or "Shim" in word]:
                found[name] = words
        return found

    return ours(running) != ours(files)


def tell_schedd(real: Path) -> None:
    """The master passes the news on to every schedd, in its own time. The main one is told, and awaited."""
    why = "there is no condor_reconfig"
    if reconfig := tool(real, "condor_reconfig"):
        facts.run([reconfig])
        result = facts.run([reconfig, "-daemon", "schedd"])
        if not result.returncode:
            files, deadline = in_files(real), time.monotonic() + _RECONFIG_SECONDS
            while files and time.monotonic() < deadline and is_behind(in_schedd(real) or files, files):
                time.sleep(0.1)
            return
        why = "".join((result.stderr or result.stdout).strip().splitlines()[:1])
    warn(f"the schedd was not told ({why}); it reads the change when it starts, or on condor_reconfig")


def is_ours(path: Path) -> bool:
    return head(str(path)).startswith(HEADER.encode())


def tool(real: Path, name: str) -> str | None:
    path = os.pathsep.join([*os.get_exec_path(), "/usr/sbin"])
    found = facts.tool_beside(real, name) or shutil.which(name, path=path)
    return os.path.abspath(found) if found else None


def _settings(real: Path, *whose: str) -> Settings | None:
    program = tool(real, "condor_config_val")
    result = facts.run([program, *whose, "-dump", "-verbose", _OURS]) if program else None
    if not result or result.returncode or "# Parameters" not in result.stdout:
        return None
    pattern = r"(?ms)^(SCHEDD\.)?(\w+) (?:= ?|@=)(.*?)^ # at: ([^\n,]*)[^\n]*(?:\n # expanded: ([^\n]+))?"
    found = sorted(re.findall(pattern, result.stdout, re.IGNORECASE))  # the schedd's own come last, and win
    settings = {}
    for _, name, raw, file, expanded in found:
        text = expanded if name.endswith("NAMES") and expanded else raw
        settings[name.upper()] = Setting(re.findall(r"[^\s,]+", text), file)
    return settings


def _file_that_resets(real: Path, name: str) -> str:
    """HTCondor names only the last file that sets a list, and that may be one which adds to it."""
    program = tool(real, "condor_config_val")
    listed = facts.run([program, "-config"]).stdout.split("\n") if program else []
    resetting = re.compile(rf"(?im)^\s*(SCHEDD\.)?{name}\s*=(?!.*\$\({name}\b)")
    paths = [path for path in map(str.strip, listed) if os.path.isfile(path) and os.access(path, os.R_OK)]
    found = [path for path in paths if resetting.search(Path(path).read_text(errors="replace"))]
    return found[-1] if found else ""
