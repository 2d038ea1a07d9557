"""Check the installed policy and, if it passes, put it in force."""

from __future__ import annotations

import argparse

from .. import Failure, choosing
from ..answer import Answer, add_json, answering
from ..in_force import put_in_force, tell_coverage
from ..installation import files
from ..installation.launcher import Launcher
from ..installation.site import Site, add_bindir
from ..schedd import in_step

_INSTEAD_OF_THE_FILE = {
    "--refresh": "compile the policy in force again, for the host's present settings and accounts",
    "--previous": "go back to the policy from before the last change",
    "--observe": "emergency stop: every rule only observes, until the next plain reload",
}


def configure(parser: argparse.ArgumentParser) -> None:
    add_bindir(parser)
    group = parser.add_mutually_exclusive_group()
    for flag, text in _INSTEAD_OF_THE_FILE.items():
        group.add_argument(flag, action="store_true", help=text)
    add_json(parser)


def run(options: argparse.Namespace) -> int:
    with answering(options, changed=False, policy=None, errors=[], warnings=[], coverage=[]) as answer:
        site = Site.find(options.bindir)
        with files.locked(site.bindir):
            launcher = site.launcher()
            choice = _choose(options, site, launcher, answer)
            changed = put_in_force(site, launcher, choice)
            is_quiet = options.refresh and not changed
            changed |= in_step.catch_up(choice.policy, launcher.real, is_quiet)
        answer.fields |= {"changed": changed, "policy": choice.policy.digest}
        if changed or not options.refresh:  # a timer runs --refresh
            outcome = _outcome(options, site, launcher, choice)
            answer.say(outcome if changed else f"{outcome} Nothing has changed.")
        tell_coverage(site, answer, is_quiet=options.refresh)
    return 0


def _choose(options: argparse.Namespace, site: Site, launcher: Launcher, answer: Answer) -> choosing.Choice:
    if options.previous:
        return choosing.previous(site)
    if options.refresh or options.observe:
        return choosing.in_force(site, stop=options.observe)
    source = choosing.checked_file(site, launcher, launcher.real)
    source.report()
    answer.fields |= source.problems
    if source.errors:
        raise Failure("the policy in force stays as it was; mend the file and reload again")
    return choosing.from_file(site, source)


def _outcome(options: argparse.Namespace, site: Site, launcher: Launcher, choice: choosing.Choice) -> str:
    digest = choice.policy.digest
    if choice.history.is_stopped:
        return f"Policy {digest} is in force, but only observes until you run `{site.command('reload')}`."
    if options.previous:
        return f"Policy {digest} is back in force. Mend {launcher.policy} before the next plain reload."
    if options.refresh:
        return f"Refreshed policy {digest}, which stays in force."
    return f"{launcher.policy} is in force."
