"""Submit commands: their other spellings, and the job attribute that each one sets.

A *key* is a command or `MY.Attribute`. Commands that are not listed work too, under one spelling.
"""

from __future__ import annotations

from ..classad.quoting import quote

# What a command's text is: an expression, a string, a size in that unit, or something that
# HTCondor works over before it reaches the job's ad.
EXPRESSION, STRING, MIB, KIB, OTHER = "expression", "string", "MiB", "KiB", "other"

# command: (kind, attribute, other spellings)
COMMANDS = {
    "accounting_group": (OTHER, "AcctGroup", "accountinggroup"),
    "accounting_group_user": (STRING, "AcctGroupUser", "acctgroupuser"),
    "allowed_execute_duration": (EXPRESSION, "AllowedExecuteDuration", "allowedexecuteduration"),
    "allowed_job_duration": (EXPRESSION, "AllowedJobDuration", "allowedjobduration"),
    "arc_application": (STRING, "ArcApplication", "arcapplication"),
    "arguments": (OTHER, "Arguments", "args"),
    "batch_extra_submit_args": (STRING, "BatchExtraSubmitArgs", "batchextrasubmitargs"),
    "batch_name": (STRING, "JobBatchName", "jobbatchname"),
    "batch_project": (STRING, "BatchProject", "batchproject"),
    "batch_queue": (STRING, "BatchQueue", "batchqueue"),
    "concurrency_limits": (STRING, "ConcurrencyLimits", "concurrencylimits"),
    "container_image": (OTHER, "ContainerImage", "containerimage"),
    "copy_to_spool": (OTHER, "CopyToSpool", "copytospool"),
    "description": (STRING, "JobDescription", "jobdescription"),
    "docker_image": (OTHER, "DockerImage", "dockerimage"),
    "environment": (OTHER, "Environment", "env"),
    "error": (OTHER, "Err", "stderr"),
    "executable": (OTHER, "Cmd", "cmd"),
    "gce_metadata": (STRING, "GceMetadata", "gcemetadata"),
    "getenv": (OTHER, "", "get_env"),
    "globus_rsl": (STRING, "GlobusRSL", "globusrsl"),
    "grid_resource": (OTHER, "GridResource", "gridresource"),
    "initialdir": (OTHER, "Iwd", "iwd initial_dir job_iwd"),
    "input": (OTHER, "In", "stdin"),
    "job_lease_duration": (OTHER, "JobLeaseDuration", "jobleaseduration"),
    "job_max_vacate_time": (EXPRESSION, "JobMaxVacateTime", "jobmaxvacatetime"),
    "log": (OTHER, "UserLog", "userlog"),
    "max_job_retirement_time": (EXPRESSION, "MaxJobRetirementTime", "maxjobretirementtime"),
    "max_retries": (OTHER, "JobMaxRetries", "jobmaxretries"),
    "nice_user": (OTHER, "NiceUser", "niceuser"),
    "notification": (OTHER, "JobNotification", "jobnotification"),
    "notify_user": (STRING, "NotifyUser", "notifyuser"),
    "on_exit_hold": (EXPRESSION, "OnExitHold", "onexithold"),
    "output": (OTHER, "Out", "stdout"),
    "periodic_hold": (EXPRESSION, "PeriodicHold", "periodichold"),
    "periodic_hold_reason": (EXPRESSION, "PeriodicHoldReason", "periodicholdreason"),
    "periodic_release": (EXPRESSION, "PeriodicRelease", "periodicrelease"),
    "periodic_remove": (EXPRESSION, "PeriodicRemove", "periodicremove"),
    "priority": (EXPRESSION, "JobPrio", "jobprio prio"),
    "rank": (EXPRESSION, "Rank", "preferences"),
    "request_cpus": (EXPRESSION, "RequestCpus", "requestcpus"),
    "request_disk": (KIB, "RequestDisk", "requestdisk"),
    "request_gpus": (EXPRESSION, "RequestGPUs", "requestgpus"),
    "request_memory": (MIB, "RequestMemory", "requestmemory"),
    "requirements": (EXPRESSION, "Requirements", ""),
    "should_transfer_files": (OTHER, "ShouldTransferFiles", "shouldtransferfiles"),
    "transfer_executable": (OTHER, "TransferExecutable", "transferexecutable"),
    "transfer_input_files": (OTHER, "TransferInput", "transferinputfiles"),
    "transfer_output_files": (OTHER, "TransferOutput", "transferoutputfiles"),
    "transfer_output_remaps": (OTHER, "TransferOutputRemaps", "transferoutputremaps"),
    "universe": (OTHER, "JobUniverse", "jobuniverse"),
    "when_to_transfer_output": (OTHER, "WhenToTransferOutput", "whentotransferoutput"),
}
_UNITS = {"K": 1 << 10, "M": 1 << 20, "G": 1 << 30, "T": 1 << 40}


def is_attribute(key: str) -> bool:
    return key[:3].lower() == "my."


def spellings(key: str) -> list[str]:
    """The macros that stand for `key`, in lower case and in the order in which they count."""
    key = key.lower()
    return [key, *COMMANDS[key][2].split()] if key in COMMANDS else [key]


def canonical(name: str) -> str:
    """The key for a name as people write it: `+Name`, or any spelling of a command."""
    if name.startswith("+") or is_attribute(name):
        return "MY." + name[1 if name[0] == "+" else 3 :]
    return next((key for key in COMMANDS if name.lower() in spellings(key)), name)


def shown(key: str) -> str:
    """A key as the policy writes it."""
    return "+" + key[3:] if is_attribute(key) else key


def attribute_for(command: str) -> str | None:
    """The `MY.Attribute` that a command sets."""
    attribute = COMMANDS.get(command.lower(), ("", "", ""))[1]
    return f"MY.{attribute}" if attribute else None


def command_for(attribute: str) -> str | None:
    """The command that sets a `MY.Attribute`."""
    return next((name for name, row in COMMANDS.items() if row[1].lower() == attribute[3:].lower()), None)


def counterpart(key: str) -> str | None:
    return command_for(key) if is_attribute(key) else attribute_for(key)


def as_expression(command: str, text: str) -> str | None:
    """The attribute's value that a command's text gives, or None if only HTCondor can tell."""
    kind = COMMANDS[command][0]
    if kind == OTHER:
        return None
    if kind == STRING:
        return quote(text) if text else ""
    number = text.upper().removesuffix("B").rstrip()
    if kind != EXPRESSION and number[-1:] in _UNITS and number[:-1].strip().replace(".", "", 1).isdecimal():
        return str(-int(-float(number[:-1]) * _UNITS[number[-1]] // _UNITS[kind[0]]))
    return text
