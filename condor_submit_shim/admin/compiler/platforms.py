"""Warns of a build that no machine would run, because an earlier one of the same rule fits them all."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import combinations

from ...classad.expression import evaluate_hopefully
from ...classad.machines import machines_of, may_match
from ...policy.findings import Problem
from ...policy.model import Platform, Policy, fill


def warnings(policy: Policy) -> Iterator[Problem]:
    for action in policy.actions:
        if action.name != "builds" or isinstance(action.setting, str):
            continue
        for first, later in combinations(action.setting, 2):
            is_same_file = action.setting[first] == action.setting[later]
            if not is_same_file and _covers(policy.platforms[first], policy.platforms[later]):
                message = (
                    f"{first} hides {later}: every {later} machine is a {first} machine too, and runs the "
                    f"first build that fits it; list {later} before {first}"
                )
                yield Problem(action.location.file, action.location.line, message)


def _covers(first: Platform, later: Platform) -> bool:
    """Whether every machine of `later` is surely one of `first`."""
    if (first.opsys.lower(), first.arch.lower()) != (later.opsys.lower(), later.arch.lower()):
        return False
    wide, narrow = (fill(platform.require or ["true"], lambda _: "\0") for platform in (first, later))
    return first.require == later.require or all(
        evaluate_hopefully(wide, machine) is True
        for machine in machines_of(first.opsys, first.arch, [wide, narrow])
        if may_match(narrow, machine, ask_bindings=True)
    )
