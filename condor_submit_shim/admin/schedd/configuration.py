"""The export as files of HTCondor configuration."""

from __future__ import annotations

import hashlib
import os
import textwrap
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from ...base.errors import NotExportable
from ...base.host import Host
from ...handover.escaping import literal
from ...job import stamp
from ...policy.model import Policy
from .. import Failure
from .coverage import Coverage
from .edits import REFUSAL, WARNING, Draft
from .layout import PREFIX, Transform, transforms_of
from .maps import MAP, UserMap, accounts
from .rules import draft_of

HEADER = "# Written by `condor-submit-shim export`."
USERS_FILE, TRANSFORM_FILE = "49-condor-submit-shim-users.conf", "50-condor-submit-shim.conf"
MAP_FILES = ".condor-submit-shim-*.map"  # in a config.d, HTCondor passes over names that begin with a dot
ACCOUNTS_FROM = "# Accounts from: "
DIGESTS = {USERS_FILE: "CONDOR_SUBMIT_SHIM_USERS", TRANSFORM_FILE: "CONDOR_SUBMIT_SHIM_RULES"}
_INLINE_LINES = 500  # a larger map would slow down every HTCondor tool on the host
_WIDTH = 100


@dataclass
class Export:
    files: dict[str, bytes]  # by name
    transforms: list[Transform]
    coverage: Coverage
    accounts: list[str]


def export_of(policy: Policy, host: Host, users_file: Path | None, folder: Path) -> Export:
    """`folder` is where the schedd will find the files."""
    try:
        users = UserMap(accounts(users_file))
    except NotExportable as reason:
        raise Failure(f"{reason}; leave that account out by listing the others in a file") from None
    draft = draft_of(policy, host, users)
    transforms, coverage = transforms_of(draft), Coverage(draft)
    rules = [*(_comment(f"Not applied: {line}") for line in coverage.left_out()), *_rules(draft, transforms)]
    texts = {
        **_map_files(users.lines_for("".join(rules)), users_file, folder.absolute()),
        TRANSFORM_FILE: rules,
    }
    for name, setting in DIGESTS.items():  # by which a running schedd can be asked what it has read
        texts[name].append(f"{setting} = {_digest(texts[name])}")
    header = f"{HEADER} Do not edit it: change the policy."
    files = {name: os.fsencode("\n".join([header, *lines, ""])) for name, lines in texts.items()}
    return Export(files, transforms, coverage, [user.user for user in users.users])


def statements_of(transform: Transform) -> list[str]:
    """A long test gets a line for each of its parts."""
    test = " && ".join(transform.requirements)
    if len(test) > _WIDTH:
        test = " \\\n    && ".join(transform.requirements)
    return [f"REQUIREMENTS {test}"] * bool(test) + transform.body


def _rules(draft: Draft, transforms: list[Transform]) -> Iterator[str]:
    for transform in transforms:
        yield from ["", _comment(transform.comment)] if transform.comment else []
        yield f"JOB_TRANSFORM_{transform.name} @=end"
        yield from (f"  {line}" for line in statements_of(transform))
        yield "@end"
    yield ""
    yield from _added_to("JOB_TRANSFORM_NAMES", [transform.name for transform in transforms])
    for name, attribute in ((f"{PREFIX}refusal", REFUSAL), (f"{PREFIX}warning", WARNING)):
        if any(f"SET {attribute} " in line for transform in transforms for line in transform.body):
            yield from ["", *_added_to("SUBMIT_REQUIREMENT_NAMES", [name])]
            yield f"SUBMIT_REQUIREMENT_{name} = isUndefined({attribute})"
            yield f"SUBMIT_REQUIREMENT_{name}_REASON = {attribute}"
            yield from [f"SUBMIT_REQUIREMENT_{name}_IS_WARNING = true"] * (attribute == WARNING)
    yield ""
    yield from _added_to("PROTECTED_JOB_ATTRS", protected_by(draft))


def protected_by(draft: Draft) -> list[str]:
    written = {name for edit in draft.edits if edit.steps for name in edit.writes}
    names = [name for rule in draft.rules for name in rule.protects if name.lower() in written]
    return list(dict.fromkeys([*names, *(stamp.ATTRIBUTES if draft.policy.stamp else ())]))


def _added_to(setting: str, names: list[str]) -> list[str]:
    lines = textwrap.wrap(" ".join([setting, "=", f"$({setting})", *names]), _WIDTH, break_long_words=False)
    return [" \\\n    ".join(lines)] if names else []


def _map_files(entries: list[str], users_file: Path | None, folder: Path) -> dict[str, list[str]]:
    lines = [f"{ACCOUNTS_FROM}{users_file.absolute()}"] if users_file else []
    lines += _added_to("SCHEDD_CLASSAD_USER_MAP_NAMES", [MAP])
    if len(entries) <= _INLINE_LINES:
        data = [f"CLASSAD_USER_MAPDATA_{MAP} @=end", *(f"  {literal(line)}" for line in entries), "@end"]
        return {USERS_FILE: [*lines, *data]}
    # A schedd reads a map file again only if its name or its time has changed, and times are in seconds.
    name = MAP_FILES.replace("*", _digest(entries))
    return {
        name: entries,
        USERS_FILE: [*lines, f"CLASSAD_USER_MAPFILE_{MAP} = {literal(str(folder / name))}"],
    }


def _comment(text: str) -> str:
    return "# " + " ".join(text.split()).rstrip("\\")


def _digest(lines: list[str]) -> str:
    return hashlib.sha256(os.fsencode("\n".join(lines))).hexdigest()[:12]
