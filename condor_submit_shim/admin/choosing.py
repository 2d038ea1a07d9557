"""Which policy `install` and `reload` put in force: the file's, the one in force, or the one before it."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from ..policy import compiled
from ..policy.findings import Problem
from ..policy.model import Policy
from . import Failure
from .compiler.loading import load_policy
from .compiler.source import Source, read_source
from .installation import access, kept
from .installation.kept import History, Kept
from .installation.launcher import Launcher
from .installation.site import Site

if TYPE_CHECKING:
    from pathlib import Path

    from ..policy.model import Data


@dataclass
class Choice:
    history: History  # as it will be once this policy is in force
    data: Data  # the compiled copy, but for the host's facts

    @property
    def policy(self) -> Policy:
        return Policy(self.data["policy"], digest=self.data["digest"])


def checked_file(site: Site, launcher: Launcher, real: Path) -> Source:
    """As `check` reads the policy's file, with what only matters when it is to come into force here."""
    source = read_source(launcher.policy, real)
    source.errors = source.errors or list(access.private_files(source.snapshot))
    if not source.errors and (before := site.in_force()):
        source.warnings += _shrunken_tables(before.policy, source.policy)
    return source


def from_file(site: Site, source: Source) -> Choice:
    history = kept.recall(site.compiled_path).followed_by(Kept(source.digest, source.snapshot))
    return _choice(replace(history, is_stopped=False), source.compiled)


def in_force(site: Site, stop: bool = False) -> Choice:
    """Its tests are not run again: if one failed now, the policy would stay in force all the same."""
    history = kept.recall(site.compiled_path)
    if not history.in_force:
        raise Failure(
            "no policy is in force, and none is kept; "
            f"to put the policy's file in force, run `{site.command('install')}`"
        )
    history.is_stopped |= stop
    try:
        return _choice(history, _compiled_again(history.in_force))
    except Failure:  # this release is stricter than the one that compiled it
        if not (copy := site.in_force()):
            raise
        history.in_force.compiled = Kept.without_source(copy).compiled
        return _choice(history, _compiled_again(history.in_force))


def previous(site: Site) -> Choice:
    history = kept.recall(site.compiled_path)
    if not history.previous:
        raise Failure(
            f"no earlier policy is kept; to stop this one, run `{site.command('reload --observe')}`"
        )
    return _choice(history.followed_by(history.previous), _compiled_again(history.previous))


def _choice(history: History, data: Data) -> Choice:
    policy = data["policy"]
    if history.is_stopped:
        policy = policy | {
            "mode": "observe",
            "rules": [rule_data | {"mode": "observe"} for rule_data in policy["rules"]],
        }
    return Choice(history, data | {"policy": policy, "is_stopped": history.is_stopped})


def _compiled_again(policy: Kept) -> Data:
    source = policy.source
    if policy.compiled:
        try:
            return compiled.parse(policy.compiled, source.policy + " that was kept").data
        except ValueError as error:
            raise Failure(f"{error}; run a plain `reload`") from None
    loaded = load_policy(source.files[source.policy], source.policy, source)
    for mistake in loaded.mistakes:
        raise Failure(
            f"this release finds a mistake in the kept policy, at {mistake.file}:{mistake.line}: "
            f"{mistake.message}"
        )
    return {"policy": loaded.data, "digest": policy.digest, "digests": source.digests()}


def _shrunken_tables(before: Policy, after: Policy) -> Iterator[Problem]:
    """A table that another program writes may have been cut short."""
    for name, table in after.tables.items():
        had = before.tables[name]["size"] if name in before.tables else 0
        if table["size"] < had / 2:
            message = (
                f"the table {name} has lost more than half of its entries: it had {had:,}, and has "
                f"{table['size']:,}; if that is a mistake, run `condor-submit-shim reload --previous`"
            )
            yield Problem(after.file, after.lines.get("tables", 1), message)
