"""Validate a policy and run its tests."""

from __future__ import annotations

import argparse
import sys
from pathlib import Path

from ..compiler.source import installed_policy, read_source
from ..reports.survey import survey


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", nargs="?", type=Path, help="default: the installed policy")
    parser.add_argument(
        "--against", metavar="DIR", type=Path, help="also count what it would do to the submit files in DIR"
    )


def run(options: argparse.Namespace) -> int:
    source = read_source(options.file or installed_policy())
    if source.errors:
        print(*source.errors, sep="\n", file=sys.stderr)
        return 1
    print(f"{source.path} is valid. Rules: {len(source.policy.rules)}. Tests passed: {source.tests}.")
    if options.against:
        survey(source.policy, options.against)
    return 0
