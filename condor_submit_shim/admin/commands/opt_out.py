"""Have your submissions skip the shim, as far as the site's policy allows."""

from __future__ import annotations

import argparse
import os
from pathlib import Path

from ...decide import opt_out
from ...submission.arguments import OPT_OUT_VARIABLE
from ...submission.submitter import Submitter
from .. import Failure
from ..compiler.source import policy_in_force


def configure(parser: argparse.ArgumentParser) -> None:
    pass


def run(options: argparse.Namespace) -> int:
    path = own_file()
    path.parent.mkdir(parents=True, exist_ok=True)
    path.touch()
    print(f"Created {path}; `condor-submit-shim opt-in` removes it.")
    try:
        policy = policy_in_force()
    except Failure:
        return 0
    if not opt_out.is_allowed(policy, Submitter.current()):
        print("This site's policy does not let you opt out, so the file is ignored.")
    elif mandatory := [rule.name for rule in policy.rules if rule.mandatory]:
        print(f"These rules are mandatory, and still apply: {', '.join(mandatory)}.")
    return 0


def own_file() -> Path:
    home = os.environ.get("HOME") or Submitter.current().home
    if not os.path.isdir(home):
        raise Failure(f"you have no home directory to keep an opt-out file in; use {OPT_OUT_VARIABLE}=1")
    return Path(opt_out.file_in(home))
