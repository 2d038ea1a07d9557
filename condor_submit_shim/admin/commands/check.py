"""Validate a policy and run its tests."""

from __future__ import annotations

import argparse
from pathlib import Path

from ..compiler.source import installed_policy, read_source
from ..reports.survey import survey


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", nargs="?", type=Path, help="default: the installed policy")
    parser.add_argument(
        "--against", metavar="DIR", type=Path, help="also count what it would do to the submit files in DIR"
    )
    parser.add_argument("--strict", action="store_true", help="fail on a warning too")


def run(options: argparse.Namespace) -> int:
    source = read_source(options.file or installed_policy())
    source.report()
    if source.errors or (source.warnings and options.strict):
        return 1
    print(f"{source.path} is valid. Rules: {len(source.policy.rules)}. Tests passed: {source.tests}.")
    if running := [rule.name for rule in source.policy.rules if "run" in [it.name for it in rule.actions]]:
        print(f"`check` does not start the programs of these rules: {', '.join(running)}.")
    if options.against:
        survey(source.policy, options.against)
    return 0
