"""What a finished job ad can tell of the commands that made it, and which of those a schedd can redo."""

from __future__ import annotations

from ...base.errors import NotExportable
from ...base.host import Host
from ...job.accounting import HALVES
from ...language.commands import Command, command_for, is_attribute, is_htcondors_own, shown

NEEDS_CONDOR_SUBMIT = "only condor_submit can turn this command into attributes"
# HTCondor filled these in until 10.8.
PERIODIC = ("onexithold", "periodichold", "periodicrelease", "periodicremove")
# HTCondor fills these in, so a schedd cannot tell whether the user did. None stands for "it varies".
DEFAULTS: dict[str, str | None] = {
    **dict.fromkeys(("arguments", "args", "environment", "env"), ""),
    **dict.fromkeys(("in", "out", "err"), "/dev/null"),
    **dict.fromkeys(PERIODIC, "false"),
    "jobprio": "0",
    "rank": "0.0",
    "requestcpus": "1",
    "requestmemory": "128",
    "requestdisk": "1024",
    **dict.fromkeys(("cmd", "iwd", "jobleaseduration", "jobnotification", "jobuniverse", "requirements")),
    **dict.fromkeys(("shouldtransferfiles", "whentotransferoutput", "diskusage", "imagesize", "coresize")),
    **dict.fromkeys(("leavejobinqueue", "onexitremove", "transfererr", "transferin", "transferout")),
    **dict.fromkeys(("streamerr", "streamout", "maxhosts", "minhosts", "buffersize", "bufferblocksize")),
}
# The starts of the names of commands whose attributes have a say in the requirements.
_SHAPING = (
    *("require_", "gpus_", "container_", "docker_", "transfer_", "should_", "deferral_", "cron_"),
    *("tool_", "vm_", "universe", "cuda_version", "when_to_transfer_output"),
)


def attribute_of(key: str) -> str:
    """Its name in the ad; empty for a command that has none."""
    command = None if is_attribute(key) else command_for(key)
    return (key if is_attribute(key) else "".join(command.attributes[:1] if command else []))[3:]


def attributes_behind(key: str) -> set[str]:
    """All that a change to `key` may show in, in lower case."""
    command = command_for(key)
    names = [key] if is_attribute(key) else command.attributes if command else []
    more = {"accountinggroup"} if command and command.name in HALVES else set()
    return (
        {name[3:].lower() for name in names} | more | ({"wantcontainer"} if key.endswith("_image") else set())
    )


def has_a_default(key: str) -> bool:
    name = attribute_of(key).lower()
    return name in DEFAULTS and name not in PERIODIC


def settable(key: str, host: Host) -> Command | None:
    """The command for `key`, if any. Raises NotExportable if it does more than set its attribute."""
    command = command_for(key)
    if is_attribute(key):
        if _shapes_requirements(command) if command else _is_derived(key):
            raise NotExportable(f"condor_submit derives the job's requirements from {shown(key)}")
    elif not command or "derives" in command.columns or not (command.is_plain or key in HALVES):
        raise NotExportable(NEEDS_CONDOR_SUBMIT)
    elif host.is_before(*command.since):
        raise NotExportable("this host's HTCondor does not have that command")
    return command


def resource_of(key: str) -> str:
    """The machine's resource that `key` requests, if any."""
    name = attribute_of(key)
    return name[7:] if name.lower().startswith("request") and len(name) > 8 else ""


def _shapes_requirements(command: Command) -> bool:
    return "derives" in command.columns or command.name.startswith(_SHAPING)


def _is_derived(key: str) -> bool:
    return is_htcondors_own(key) and key[3:].lower().startswith(
        ("require", "wantdocker", "wantcontainer", "filesys")
    )
