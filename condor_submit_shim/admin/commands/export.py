"""Write the policy as schedd configuration, for jobs that do not pass through the shim."""

from __future__ import annotations

import argparse
from pathlib import Path

from ...language.escaping import literal
from ..compiler.source import add_policy, chosen_policy, this_host
from ..installation import files
from ..schedd import rules
from ..schedd.transform import REFUSAL, Transform
from ..schedd.users import MAP, UserMap, accounts

_HEADER = "# Written by `condor-submit-shim export`. Export again when the policy or the accounts change."


def configure(parser: argparse.ArgumentParser) -> None:
    add_policy(parser)
    parser.add_argument("--users", metavar="FILE", type=Path, help="the accounts, one a line (default: all)")
    parser.add_argument(
        "--out", metavar="DIR", type=Path, required=True, help="where to write the .conf files"
    )


def run(options: argparse.Namespace) -> int:
    policy = chosen_policy(options.policy)
    host, _ = this_host()
    users = UserMap(accounts(options.users))
    transform = Transform(policy, policy.submit_host or host.name, host.config, users)
    rules.add_policy(transform)

    texts = {"50-condor-submit-shim.conf": _transform_conf(transform)}
    texts["49-condor-submit-shim-users.conf"] = _users_conf(users)  # the transform has filled it
    files.make_directory(options.out.absolute())
    for name, lines in sorted(texts.items()):
        files.write(options.out / name, "\n".join([_HEADER, *lines, ""]).encode(errors="surrogateescape"))
        print(f"Wrote {options.out / name}.")
    print(f"Accounts: {len(users.users)}. Put the files into the schedd's config.d, and run condor_reconfig.")
    if transform.left_out:
        print("\nA schedd cannot apply:", *(f"  {line}" for line in transform.left_out), sep="\n")
    return 0


def _transform_conf(transform: Transform) -> list[str]:
    return [
        *(f"# Not applied: {' '.join(line.split())}" for line in transform.left_out),
        f"JOB_TRANSFORM_NAMES = $(JOB_TRANSFORM_NAMES) {MAP}",
        f"JOB_TRANSFORM_{MAP} @=end",
        *(f"  {line}" for line in transform.lines()),
        "@end",
        "",
        "# The transform decides on the job as it arrived, and leaves its refusal in an attribute.",
        f"SUBMIT_REQUIREMENT_NAMES = $(SUBMIT_REQUIREMENT_NAMES) {MAP}",
        f"SUBMIT_REQUIREMENT_{MAP} = isUndefined({REFUSAL})",
        f"SUBMIT_REQUIREMENT_{MAP}_REASON = {REFUSAL}",
    ]


def _users_conf(users: UserMap) -> list[str]:
    return [
        f"SCHEDD_CLASSAD_USER_MAP_NAMES = $(SCHEDD_CLASSAD_USER_MAP_NAMES) {MAP}",
        f"CLASSAD_USER_MAPDATA_{MAP} @=end",
        *(f"  {literal(line)}" for line in users.lines()),
        "@end",
    ]
