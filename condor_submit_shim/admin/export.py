"""Write the policy as schedd configuration, for jobs that do not pass through the shim."""

from __future__ import annotations

import argparse
from pathlib import Path

from ..checks import CHECKS
from ..policy.model import Policy, Rule
from ..quoting import literal
from . import files
from .schedd import NotExportable
from .schedd.actions import EXPORTS
from .schedd.conditions import condition
from .schedd.transform import CAME_THROUGH_CONDOR_SUBMIT, REFUSAL, Transform
from .schedd.users import MAP, UserMap, accounts
from .source import add_policy, chosen_policy, this_host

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
    for rule in policy.rules:
        try:
            _add_rule(transform, rule)
        except NotExportable as reason:
            transform.left_out.append(f"rule {rule.name}: {reason}")
    if checks := [name for name in CHECKS if policy.checks.get(name) in ("fix", "refuse")]:
        transform.left_out.append(f"the checks {', '.join(checks)}: they need the submit file")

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


def _add_rule(out: Transform, rule: Rule) -> None:
    if rule.observes:
        raise NotExportable("it is in observe mode")
    test = condition(rule, out.users)
    if rule.mandatory and (changed := _changed_by_the_shim(out.policy, rule)):
        test = f"!({CAME_THROUGH_CONDOR_SUBMIT}) && {test}"
        out.left_out.append(f"rule {rule.name}, to jobs from condor_submit: other rules change {changed}")
    out.reading.append(f"# The rule on line {rule.line} of the policy")
    matched = out.flag("matched", test)
    for name, setting, _ in rule.actions:
        if name in EXPORTS:
            EXPORTS[name](out, rule, matched, setting)
        else:
            out.left_out.append(f"rule {rule.name}, {name}: it needs the user's files")


def _changed_by_the_shim(policy: Policy, rule: Rule) -> str:
    """What the rule tests, and would wrongly find to its liking in a job that the shim has changed."""
    actions = [action for other in policy.rules if other is not rule for action in other.actions]
    if "executable" in rule.unless and any(name in ("builds", "paths") for name, _, _ in actions):
        return "the executable that it excepts"
    written = {key.lower() for name, values, _ in actions if name in ("set", "default") for key in values}
    return "what its `has` looks for" if written.intersection(rule.match.get("has", [])) else ""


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
