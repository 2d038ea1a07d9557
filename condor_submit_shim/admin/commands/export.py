"""Write the policy as schedd configuration, for jobs that do not pass through the shim."""

from __future__ import annotations

import argparse
from pathlib import Path

from ..compiler.source import add_policy, chosen_policy, this_host
from ..installation import files
from ..schedd.configuration import export_of


def configure(parser: argparse.ArgumentParser) -> None:
    add_policy(parser)
    parser.add_argument("--users", metavar="FILE", type=Path, help="the accounts, one a line (default: all)")
    parser.add_argument(
        "--out", metavar="DIR", type=Path, required=True, help="where to write the .conf files"
    )


def run(options: argparse.Namespace) -> int:
    policy = chosen_policy(options.policy)
    listed = policy.export.get("users")
    users = options.users or (Path(listed) if listed else None)
    export = export_of(policy, this_host()[0], users, options.out)
    files.make_directory(options.out.absolute())
    for name, content in export.files.items():
        files.write(options.out / name, content)
        print(f"Wrote {options.out / name}.")
    count = len(export.accounts)
    print(f"Accounts: {count}. Put the files into the schedd's config.d, and run condor_reconfig.")
    if left_out := list(export.coverage.left_out()):
        print("\nA schedd cannot apply:", *(f"  {line}" for line in left_out), sep="\n")
    return 0
