"""Check the installed policy and, if it passes, put it in force."""

from __future__ import annotations

import argparse

from .. import Failure
from ..answer import add_json, answering
from ..compiler.source import read_source
from ..in_force import put_in_force
from ..installation import files
from ..installation.site import Site, add_bindir


def configure(parser: argparse.ArgumentParser) -> None:
    add_bindir(parser)
    add_json(parser)


def run(options: argparse.Namespace) -> int:
    with answering(options, changed=False, policy=None, errors=[], warnings=[]) as answer:
        site = Site.find(options.bindir)
        with files.locked(site.bindir):
            launcher = site.launcher()
            source = read_source(launcher.policy, launcher.real)
            source.report()
            answer.fields |= source.problems
            if source.errors:
                raise Failure("the policy in force stays as it was; mend the file and reload again")
            changed = put_in_force(site, launcher, source.compiled)
            if site.launcher_path.read_bytes() != launcher.script():  # another release wrote it
                changed |= files.ensure(site.launcher_path, launcher.script(), mode=0o755)
        answer.fields |= {"changed": changed, "policy": source.policy.digest}
        answer.say(f"{launcher.policy} is in force." + ("" if changed else " Nothing has changed."))
    return 0
