"""Two valid values for every submit command, and what else a job needs for the command to count."""

import random

from condor_submit_shim.language.commands import BOOLEAN, EXPRESSION, INTEGER, KIB, MIB, all_commands

FILES = ("f1", "f2", "d1/f1", "d1/f2", "d2/f1", "d2/f2")
_PATHS, _FLAGS, _NUMBERS = ("f1", "f2"), ("true", "false"), ("3", "4")
_EC2 = "universe = grid\ngrid_resource = ec2 https://ec2.invalid/\nec2_access_key_id = f1\nec2_secret_access_key = f1\nec2_ami_id = x"
_GCE = "universe = grid\ngrid_resource = gce https://gce.invalid/ p z\ngce_image = x\ngce_machine_type = x"
_AZURE = "universe = grid\ngrid_resource = azure s\n" + "\n".join(
    f"azure_{name} = f1" for name in ("image", "location", "size", "admin_username", "admin_key")
)
# Settings of a host that have a say in the ads.
CONFIG = """
DEFAULT_RANK = Memory
APPEND_REQUIREMENTS = Appended =!= false
JOB_DEFAULT_REQUESTMEMORY = 333
JOB_DEFAULT_NOTIFICATION = Complete
Tier = 7
SUBMIT_ATTRS = Tier
EXTENDED_SUBMIT_COMMANDS @=end
  LongJob = true
  Flavour = "name"
@end
"""
# By the start of a command's name.
CONTEXTS = {
    "ec2_ebs": _EC2 + "\nec2_availability_zone = z",
    "ec2_": _EC2,
    "wantnametag": _EC2,
    "gce_": _GCE,
    "cloud_": _GCE + "\ncloud_label_one = 1\ncloud_label_two = 2",
    "azure_": _AZURE,
    "arc_": "universe = grid\ngrid_resource = arc ce.invalid",
    "batch_extra": (_BATCH := "universe = grid\ngrid_resource = batch slurm"),
    **dict.fromkeys(("batch_project", "batch_queue", "batch_runtime", "grid_resource"), _BATCH),
    "vm_checkpoint": "universe = vm\nvm_type = kvm\nvm_memory = 9\nvm_disk = f1:vda:w",
    "vm_": "universe = vm\nvm_type = kvm\nvm_memory = 9\nvm_disk = f1:vda:w\nvm_networking = true",
    "xen_": "universe = vm\nvm_type = xen\nvm_memory = 9\nvm_disk = f1:vda:w\nxen_kernel = f1\nxen_root = /r",
    "java_": "universe = java\narguments = Main",
    "wantparallel": "machine_count = 1",
    "stream_input": "input = f1",
    "stream_output": "output = o",
    "stream_error": "error = e",
    "machine_count": "universe = parallel\nmachine_count = 9",
    "docker_": "universe = docker\ndocker_image = base",
    "container_": "universe = container\ncontainer_image = docker://base\none_container_port = 1\ntwo_container_port = 2",
    "gpus_": "request_gpus = 1",
    "require_gpus": "request_gpus = 1",
    "deferral_": "deferral_time = 9",
    "tool_daemon_": "tool_daemon_cmd = f1",
    "suspend_job": "tool_daemon_cmd = f1",
    "success_exit": "max_retries = 9",
    "scitokens_file": "use_scitokens = true\nscitokens_file = f1",
    "retry_request_memory": "request_memory = 1",
    "retry_request_disk": "request_disk = 1",
    "public_input": "should_transfer_files = yes",
}
VALUES = {
    **dict.fromkeys(
        [
            "input",
            "x509userproxy",
            "scitokens_file",
            "ec2_access_key_id",
            "ec2_secret_access_key",
            "ec2_user_data_file",
            "gce_auth_file",
            "gce_metadata_file",
            "gce_json_file",
            "azure_auth_file",
            "tool_daemon_cmd",
            "tool_daemon_input",
            "transfer_input_files",
            "jar_files",
            "xen_kernel",
            "xen_initrd",
            "public_input_files",
        ],
        _PATHS,
    ),
    **dict.fromkeys(
        [
            "allow_arguments_v1",
            "allow_environment_v1",
            "copy_to_spool",
            "hold",
            "nice_user",
            "skip_filechecks",
            "gce_preemptible",
            "leave_in_queue",
            "on_exit_remove",
            "stream_error",
            "stream_input",
            "stream_output",
            "suspend_job_at_exec",
            "vm_checkpoint",
            "vm_networking",
            "vm_no_output_vm",
            "vm_vnc",
            "wantnametag",
            "wantparallelscheduling",
        ],
        _FLAGS,
    ),
    **dict.fromkeys(
        ("transfer_executable", "transfer_input", "transfer_output", "transfer_error"), ("false", "true")
    ),
    **dict.fromkeys(
        ("cron_minute", "cron_hour", "cron_month", "cron_day_of_month", "cron_day_of_week"), _NUMBERS
    ),
    **dict.fromkeys(("kill_sig", "hold_kill_sig", "remove_kill_sig"), ("SIGINT", "SIGQUIT")),
    **dict.fromkeys(("arguments2", "java_vm_arguments2", "tool_daemon_arguments2"), ('"-v"', '"-w x"')),
    "arguments": ("-v", "\"-w 'x y'\""),
    "container_image": ("docker://one", "two.sif"),
    "cuda_version": ("11.1", "12.2"),
    "docker_pull_policy": ("always", "always"),
    "ec2_ebs_volumes": ("v1:/dev/a", "v2:/dev/b"),
    "environment": ("A=1", '"B=2 C=3"'),
    "env": ("A=1", "B=2;C=3"),
    "environment2": ('"A=1"', '"B=2"'),
    "executable": ("other", "/bin/sh"),
    "getenv": ("HOME", "PATH"),
    "grid_resource": ("batch pbs", "batch lsf"),
    "initialdir": ("d1", "d2"),
    "job_lease_duration": ("1200", "0"),
    "notification": ("always", "error"),
    "remote_universe": ("vanilla", "local"),
    "requirements": ("Red", "Blue"),
    "should_transfer_files": ("yes", "if_needed"),
    "transfer_output_remaps": ('"x = y"', '"x = z"'),
    "transfer_plugins": ("p=f1", "q=f2"),
    "universe": ("local", "scheduler"),
    "vm_disk": ("f1:vda:r", "f2:vdb:w"),
    "vm_type": ("kvm", "kvm"),
    "when_to_transfer_output": ("on_exit", "on_success"),
}
# These need a credential, a transform or a program that no version here has, so no dry run shows them.
UNTRIED = {
    "docker_send_credentials",
    *[
        "use_x509userproxy",
        "x509userproxy",
        "delegate_job_gsi_credentials_lifetime",
        "use_scitokens",
        "use_oauth_services",
    ],
    *[
        "on_evict_checks",
        "globus_rsl",
        "globus_rematch",
        "globus_resubmit",
        "nordugrid_rsl",
        "arc_rsl",
        "rootdir",
    ],
    *["vmware_dir", "vmware_should_transfer_files", "vmware_snapshot_disk", "max_idle", "max_materialize"],
}
# HTCondor fixes these for a whole cluster, or acts on their mere presence.
CLUSTER_WIDE = (
    "universe",
    "jobset",
    "cron_",
    "deferral_",
    "grid_resource",
    "vm_type",
    "gpus_",
    "require_gpus",
)
COMMANDS = [command for command in all_commands() if command.name not in UNTRIED]


def context_of(command):
    return next((lines for start, lines in CONTEXTS.items() if command.name.startswith(start)), "")


def values_of(command):
    by_kind = {BOOLEAN: _FLAGS, MIB: ("2GB", "300"), KIB: ("2GB", "300"), "other": _NUMBERS}
    by_kind |= {INTEGER: _NUMBERS, EXPRESSION: _NUMBERS}
    return VALUES.get(command.name) or by_kind.get(command.kind, ("one", "two"))


def batches():
    """All commands, a few at a time that need the same kind of job."""
    by_context = {}
    for command in random.Random(0).sample(COMMANDS, len(COMMANDS)):
        is_special = command.name.startswith((*CLUSTER_WIDE, "shell", "executable", "initialdir")) or bool(
            command.rivals
        )
        by_context.setdefault((context_of(command), is_special and command.name), []).append(command)
    return [group[at : at + 8] for group in by_context.values() for at in range(0, len(group), 8)]


def prepare(site):
    site.script("c")
    for name in FILES:
        site.write(name, "")
