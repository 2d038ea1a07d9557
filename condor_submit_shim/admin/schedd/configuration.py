"""The export: two files of HTCondor configuration."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path

from ...base.errors import NotExportable
from ...base.host import Host
from ...handover.escaping import literal
from ...policy.model import Policy
from .. import Failure
from . import rules
from .maps import MAP, UserMap, accounts
from .transform import REFUSAL, WARNING, Transform

HEADER = "# Written by `condor-submit-shim export`."
USERS_FILE, TRANSFORM_FILE = "49-condor-submit-shim-users.conf", "50-condor-submit-shim.conf"
ACCOUNTS_FROM = "# Accounts from: "


@dataclass
class Export:
    files: dict[str, bytes]  # by name
    transform: list[str]
    left_out: list[str]
    accounts: list[str]


def export_of(policy: Policy, host: Host, users_file: Path | None) -> Export:
    try:
        users = UserMap(accounts(users_file))
    except NotExportable as reason:
        raise Failure(f"{reason}; leave that account out by listing the others in a file") from None
    transform = Transform(policy, host, users)
    rules.add_policy(transform)
    lines = transform.lines()
    texts = {USERS_FILE: _users_conf(users, users_file), TRANSFORM_FILE: _transform_conf(transform, lines)}
    header = f"{HEADER} Export again when the policy or the accounts change."
    files = {
        name: "\n".join([header, *item, ""]).encode(errors="surrogateescape") for name, item in texts.items()
    }
    return Export(files, lines, transform.left_out, [user.user for user in users.users])


def _transform_conf(transform: Transform, lines: list[str]) -> list[str]:
    warning = [
        f"SUBMIT_REQUIREMENT_NAMES = $(SUBMIT_REQUIREMENT_NAMES) {MAP}Warning",
        f"SUBMIT_REQUIREMENT_{MAP}Warning = isUndefined({WARNING})",
        f"SUBMIT_REQUIREMENT_{MAP}Warning_REASON = {WARNING}",
        f"SUBMIT_REQUIREMENT_{MAP}Warning_IS_WARNING = true",
    ]
    return [
        *(f"# Not applied: {' '.join(line.split())}".rstrip("\\") for line in transform.left_out),
        f"JOB_TRANSFORM_NAMES = $(JOB_TRANSFORM_NAMES) {MAP}",
        f"JOB_TRANSFORM_{MAP} @=end",
        *(f"  {line}" for line in lines),
        "@end",
        "",
        "# The transform decides on the job as it arrived, and leaves what it has to say in an attribute.",
        f"SUBMIT_REQUIREMENT_NAMES = $(SUBMIT_REQUIREMENT_NAMES) {MAP}",
        f"SUBMIT_REQUIREMENT_{MAP} = isUndefined({REFUSAL})",
        f"SUBMIT_REQUIREMENT_{MAP}_REASON = {REFUSAL}",
        *(warning if any(WARNING in line for line in lines) else []),
    ]


def _users_conf(users: UserMap, users_file: Path | None) -> list[str]:
    return [
        *([f"{ACCOUNTS_FROM}{users_file.absolute()}"] if users_file else []),
        f"SCHEDD_CLASSAD_USER_MAP_NAMES = $(SCHEDD_CLASSAD_USER_MAP_NAMES) {MAP}",
        f"CLASSAD_USER_MAPDATA_{MAP} @=end",
        *(f"  {literal(line) if '$' in line else line}" for line in users.lines()),
        "@end",
    ]
