"""A rule's `match` and `unless`, as a ClassAd expression over the finished job ad."""

from __future__ import annotations

import re

from ...globs import is_pattern, matches_any
from ...policy.model import Rule
from ...submission.commands import is_attribute, shown, twin_of
from . import NotExportable
from .syntax import string
from .users import UserMap

_UNIVERSE = (
    '(WantDocker =?= true ? "docker" : WantContainer =?= true ? "container" : '
    '{"", "standard", "", "", "", "vanilla", "", "scheduler", "", "grid", "java", "parallel", "local", "vm"}'
    "[JobUniverse])"
)
GRID_TYPE = 'toLower(split(GridResource ?: "-")[0])'
MATCHES_MACHINES = "!member(JobUniverse, {7, 9, 12})"
# Attributes that HTCondor fills in by itself, so that a schedd cannot tell whether the user did.
_DEFAULTED = frozenset(
    {"arguments", "cmd", "environment", "err", "in", "iwd", "jobleaseduration", "jobnotification", "jobprio"}
    | {"jobuniverse", "onexithold", "out", "periodichold", "periodicrelease", "periodicremove", "rank"}
    | {"requestcpus", "requestdisk", "requestmemory", "requirements", "shouldtransferfiles"}
    | {"whentotransferoutput"}
)


def condition(rule: Rule, users: UserMap) -> str:
    tests = [_test(key, patterns, users) for key, patterns in rule.match.items()]
    if rule.unless:
        tests.append(f"!({' && '.join(_test(key, it, users) for key, it in rule.unless.items())})")
    return " && ".join(tests) or "true"


def has(key: str) -> str:
    attribute = key if is_attribute(key) else twin_of(key)
    if not attribute or is_pattern(key) or attribute[3:].lower() in _DEFAULTED:
        raise NotExportable(f"a job's ad does not show whether its author set {shown(key)}")
    return f'!member(unparse({attribute[3:]}), {{"", "undefined"}})'


def _test(key: str, patterns: list[str], users: UserMap) -> str:
    if key in ("user", "group"):
        column = users.column(
            lambda it: (
                "yes"
                * any(matches_any(name, patterns) for name in (it.groups if key == "group" else [it.user]))
            )
        )
        return f"isString({column})"
    if key == "schedd":
        raise NotExportable("a schedd does not see the name by which it was asked for")
    if key == "has":
        return f"({' || '.join(map(has, patterns))})"
    if key == "executable":
        return f'regexp({string("|".join(map(_executable, patterns)))}, Cmd ?: "")'
    matches = f"regexp({string('^(' + '|'.join(map(_regex, patterns)) + ')$')}, "
    return matches + f"{_UNIVERSE})" if key == "universe" else f"(JobUniverse == 9 && {matches}{GRID_TYPE}))"


def _executable(pattern: str) -> str:
    if "/" not in pattern:
        return f"(^|/){_regex(pattern, '[^/]')}$"
    if not pattern.startswith(("/", "*")):
        raise NotExportable(f"a schedd sees only the executable's full path, not {pattern}")
    return f"^{_regex(pattern)}$"


def _regex(pattern: str, any_char: str = ".") -> str:
    def convert(found: re.Match[str]) -> str:
        if found[0] in "*?":
            return any_char + "*" * (found[0] == "*")
        if found[2]:
            return "[" + "^" * bool(found[1]) + "-".join(map(escaped, found[2].split("-"))) + "]"
        return escaped(found[0])

    return re.sub(r"\[(!?)(.[^]]*)\]|.", convert, pattern)


def escaped(text: str) -> str:
    """For a regular expression, with nothing that a ClassAd string or a macro would touch."""
    return "".join(
        char if char.isalnum() or char in "/_" or char > "~" else f"\\x{ord(char):02x}" for char in text
    )
