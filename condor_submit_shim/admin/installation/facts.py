"""Learns the facts of the host that a submission has no time to ask for."""

from __future__ import annotations

import os
import re
import shutil
import socket
import subprocess
import tempfile
from pathlib import Path
from typing import TYPE_CHECKING

from ...language.macro_set import HOST_MACROS
from ..steps import log

if TYPE_CHECKING:
    from ...policy.model import Data

NEWEST_TESTED = (25, 14)
SETTINGS = (
    *HOST_MACROS,
    "DEFAULT_UNIVERSE",
    "EXTENDED_SUBMIT_COMMANDS",
    "INTERACTIVE_SUBMIT_FILE",
    "JOB_DEFAULT_REQUESTCPUS",
    "JOB_DEFAULT_REQUESTDISK",
    "JOB_DEFAULT_REQUESTGPUS",
    "JOB_DEFAULT_REQUESTMEMORY",
    "NICE_USER_ACCOUNTING_GROUP_NAME",
    "SUBMIT_ATTRS",
    "SUBMIT_EXPRS",
    "SUBMIT_FACTORY_JOBS_BY_DEFAULT",
    "TRANSFORM_FACTORY_AND_JOB_ADS",
)
_OF_THE_PROBE = (
    "Cmd",
    "Iwd",
    "Owner",
    "QDate",
    "EnteredCurrentStatus",
    "JobSubmitFile",
    "TransferExecutable",
)
_PROBE = "universe = vanilla\nexecutable = /bin/sh\ntransfer_executable = false\nqueue\n"


def learn(real: Path, launcher: Path) -> Data:
    """The arguments of a Host."""
    ad = dry_run(real).stdout
    version = version_in(ad)
    facts = {"name": full_name(), "version": version, "config": _settings(real), "launcher": str(launcher)}
    log("learned", **facts)
    lines = dict(re.findall(r"(?m)^(\w+)=(.*)$", ad))
    defaults = (f"{name.lower()}={text}" for name, text in sorted(lines.items()) if name not in _OF_THE_PROBE)
    return facts | {"defaults": "\n".join(defaults)}


def full_name() -> str:
    name = socket.gethostname()
    try:
        return (
            name if "." in name else socket.getaddrinfo(name, None, flags=socket.AI_CANONNAME)[0][3] or name
        )
    except OSError:
        return name


def dry_run(program: Path, *options: str) -> subprocess.CompletedProcess[str]:
    """Submit a trivial job, to no schedd. Its ad is on stdout.

    With a cluster number given, the real binary does not even look for a schedd, which may be down.
    """
    with tempfile.TemporaryDirectory() as directory:
        Path(directory, "probe.sub").write_text(_PROBE)
        return run([str(program), *options, "-dry-run:cluster=1", "-", "probe.sub"], directory)


def version_in(output: str) -> tuple[int, ...]:
    found = re.search(r"\$CondorVersion: (\d+)\.(\d+)\.(\d+)", output)
    return tuple(map(int, found.groups())) if found else ()


def dotted(version: tuple[int, ...]) -> str:
    return ".".join(map(str, version)) or "unknown"


def tool_beside(real: Path, name: str) -> str | None:
    return shutil.which(name, path=os.pathsep.join([str(real.resolve().parent), str(real.parent)]))


def run(command: list[str], directory: str = "/") -> subprocess.CompletedProcess[str]:
    result = _run(command, directory, dict(os.environ))
    if result.returncode and "CONDOR_CONFIG" in result.stderr:  # a host with the tools and no pool
        return _run(command, directory, {**os.environ, "CONDOR_CONFIG": os.devnull})
    return result


def _run(command: list[str], directory: str, environment: dict[str, str]) -> subprocess.CompletedProcess[str]:
    try:
        return subprocess.run(
            command,
            cwd=directory,
            env=environment,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            errors="replace",
            timeout=30,
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        return subprocess.CompletedProcess(command, 127, "", str(error))


def _settings(real: Path) -> dict[str, str]:
    tool = tool_beside(real, "condor_config_val") or shutil.which("condor_config_val")
    if not tool:
        return {}
    # Only -verbose names each value, which tells us those that are not defined.
    output = run([os.path.abspath(tool), "-subsystem", "SUBMIT", "-verbose", *SETTINGS]).stdout
    found = re.findall(r"(?ms)^(?:SUBMIT\.)?(\w+) (?:= ([^\n]+)|@=end\n(.*?)\n@end)$", output)
    return {name.upper(): line or lines for name, line, lines in found if name.upper() in SETTINGS}
