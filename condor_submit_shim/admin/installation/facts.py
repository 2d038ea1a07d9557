"""Learns the facts of the host that a submission has no time to ask for."""

from __future__ import annotations

import os
import re
import shutil
import socket
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from ...base import programs
from ...language import templates
from ...language.macro_set import HOST_MACROS
from ...submission.dry_run import DRY_RUN, NO_CREDENTIALS, PROBE
from ..steps import log

if TYPE_CHECKING:
    from ...policy.model import Data

NEWEST_TESTED = (25, 14)
SETTINGS = (
    *HOST_MACROS,
    "APPEND_REQUIREMENTS",
    "APPEND_REQ_VANILLA",
    "DAGMAN_CONFIG_FILE",
    "DAGMAN_USE_DIRECT_SUBMIT",
    "DEFAULT_UNIVERSE",
    "EXTENDED_SUBMIT_COMMANDS",
    "INTERACTIVE_SUBMIT_FILE",
    "JOB_DEFAULT_REQUESTCPUS",
    "JOB_DEFAULT_REQUESTDISK",
    "JOB_DEFAULT_REQUESTGPUS",
    "JOB_DEFAULT_REQUESTMEMORY",
    "NICE_USER_ACCOUNTING_GROUP_NAME",
    "SUBMIT_ATTRS",
    "SUBMIT_CONTAINER_NEVER_XFER_ABSOLUTE_CMD",
    "SUBMIT_EXPRS",
    "SUBMIT_FACTORY_JOBS_BY_DEFAULT",
    "SUBMIT_PREVENT_MULTI_QUEUE",
    "SUBMIT_TEMPLATE_NAMES",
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


@dataclass
class Result:
    returncode: int
    stdout: str
    stderr: str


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
    return name if "." in name else canonical_name(name)


def canonical_name(host: str) -> str:
    try:
        return socket.getaddrinfo(host, None, flags=socket.AI_CANONNAME)[0][3] or host
    except (OSError, UnicodeError):
        return host


def dry_run(program: Path, *options: str) -> Result:
    """Submit a trivial job, to no schedd. Its ad is on stdout."""
    with tempfile.TemporaryDirectory() as directory:
        Path(directory, "probe.sub").write_text("universe = vanilla\n" + PROBE)
        return run([str(program), *options, DRY_RUN, "-", "probe.sub"], directory)


def version_in(output: str) -> tuple[int, ...]:
    found = re.search(r"\$CondorVersion: (\d+)\.(\d+)\.(\d+)", output)
    return tuple(map(int, found.groups())) if found else ()


def dotted(version: tuple[int, ...]) -> str:
    return ".".join(map(str, version)) or "unknown"


def tool_beside(real: Path, name: str) -> str | None:
    return shutil.which(name, path=os.pathsep.join([str(real.resolve().parent), str(real.parent)]))


def run(command: list[str], directory: str = "/") -> Result:
    result = _run(command, directory, {**os.environ, **NO_CREDENTIALS})
    if result.returncode and "CONDOR_CONFIG" in result.stderr:  # a host with the tools and no pool
        return _run(command, directory, {**os.environ, **NO_CREDENTIALS, "CONDOR_CONFIG": os.devnull})
    return result


def _run(command: list[str], directory: str, environment: dict[str, str]) -> Result:
    try:
        done = programs.run(command, 30, environment, cwd=directory)
    except (OSError, programs.Failed) as error:
        return Result(127, "", f"{command[0]}: {error}")
    return Result(done.status, done.output.decode(errors="replace"), done.errors.decode(errors="replace"))


def _settings(real: Path) -> dict[str, str]:
    found = tool_beside(real, "condor_config_val") or shutil.which("condor_config_val")
    if not found:
        return {}
    tool = [os.path.abspath(found), "-subsystem", "SUBMIT"]
    settings = _values(tool, list(SETTINGS))
    return settings | _templates(tool, settings.get("SUBMIT_TEMPLATE_NAMES", ""))


def _values(tool: list[str], names: list[str]) -> dict[str, str]:
    # Only -verbose names each value, which tells us those that are not defined.
    printed = _printed(run([*tool, "-verbose", *names]).stdout) if names else {}
    return {name: value for name, value in printed.items() if name in names}


def _printed(output: str) -> dict[str, str]:
    found = re.findall(r"(?ms)^(?:SUBMIT\.)?(\w+) (?:= ([^\n]+)|@=end\n(.*?)\n@end)$", output)
    return {name.upper(): line or lines for name, line, lines in found}


def _templates(tool: list[str], names: str) -> dict[str, str]:
    """As in the real binary, a reference is expanded only if the configuration defines its name."""
    wanted = [templates.SETTING + name.upper() for name in re.findall(r"\w+", names)]
    unexpanded = _printed(run([*tool, "-dump", templates.SETTING]).stdout) if wanted else {}
    bodies = {name: body for name, body in unexpanded.items() if name in wanted}
    reference = re.compile(r"(?<!\$)\$\(([A-Za-z_]\w*)(?::[^()]*)?\)")
    named = reference.findall("\n".join(bodies.values()).upper())
    defined = _values(tool, [name for name in named if name != "DOLLAR"])
    return {
        name: reference.sub(lambda found: defined.get(found[1].upper(), found[0]), body)
        for name, body in bodies.items()
    }
