"""A policy file, checked and tested; and the choice of policy for commands that only read one."""

from __future__ import annotations

import argparse
import os
import shutil
import sys
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from ...base.host import Host
from ...handover.process import NAME, printable
from ...policy import compiled
from ...policy.findings import Problem
from ...policy.model import Policy
from ...policy.snapshot import Snapshot
from .. import Failure
from ..installation import facts
from ..installation.site import DEFAULT_POLICY, launcher_on_path
from . import dagman, document, misfits, ordering, pitfalls, platforms, trial
from .judge import Judge, find_judge
from .loading import Loaded, load_policy
from .policy_tests import failures

if TYPE_CHECKING:
    from ...policy.model import Data


@dataclass
class Source:
    path: Path
    digest: str
    data: Data
    tests: int
    errors: list[Problem]
    warnings: list[Problem] = field(default_factory=list)
    snapshot: Snapshot = field(default_factory=Snapshot)

    @property
    def compiled(self) -> Data:
        """Its part of the compiled copy."""
        return {"policy": self.data, "digest": self.digest, "digests": self.snapshot.digests()}

    def lines(self, problems: list[Problem], label: str = "") -> list[str]:
        return [
            printable(f"{self.shown(problem.file)}:{problem.line}: {label}{problem.message}")
            for problem in problems
        ]

    def shown(self, file: str) -> str:
        """A file's path, as relative as the policy's own was given."""
        return file if self.path.is_absolute() else os.path.relpath(file)

    def report(self) -> None:
        for line in self.lines(self.errors) or self.lines(self.warnings, "warning: "):
            print(line, file=sys.stderr)

    @property
    def problems(self) -> Data:
        """For `--json`."""
        return {
            name: [
                {"file": self.shown(problem.file), "line": problem.line, "message": problem.message}
                for problem in problems
            ]
            for name, problems in (("errors", self.errors), ("warnings", self.warnings))
        }

    @property
    def policy(self) -> Policy:
        if self.errors:
            raise Failure(f"{self.path} has errors:\n" + "\n".join(self.lines(self.errors)))
        return Policy(self.data, digest=self.digest)


def read_source(path: Path, real: Path | None = None) -> Source:
    """`real` is the binary to hold it against, if that is not the one on PATH."""
    file = str(path.absolute())
    try:
        with path.open("rb") as stream:
            content = stream.read(document.MAX_BYTES + 1)
    except OSError as error:
        message = f"cannot read the policy: {error.strerror}; check the path"
        return Source(path, "", {}, 0, [Problem(file, 1, message)])
    snapshot = Snapshot(file, {file: content})
    loaded = load_policy(content, file, snapshot)
    errors = loaded.mistakes or _failures(loaded, real)
    warnings = [] if errors else _warnings(loaded)
    return Source(path, snapshot.digest(), loaded.data, len(loaded.cases), errors, warnings, snapshot)


def _warnings(loaded: Loaded) -> list[Problem]:
    policy = Policy(loaded.data)
    finders = dagman.warnings, misfits.warnings, ordering.warnings, pitfalls.warnings, platforms.warnings
    return sorted({*loaded.warnings, *(problem for find in finders for problem in find(policy))})


def _failures(loaded: Loaded, real: Path | None) -> list[Problem]:
    policy, judge = Policy(loaded.data), find_judge(real) if loaded.values or loaded.cases else Judge()
    rejected = set(trial.problems(policy, loaded.values, judge))
    if not rejected:
        return [problem for case in loaded.cases for problem in failures(policy, case, judge)]
    lines = {(problem.file, problem.line) for problem in rejected}
    slips = {warning for warning in loaded.warnings if (warning.file, warning.line) in lines}
    return sorted(rejected | slips)


def installed_policy() -> Path:
    launcher = launcher_on_path()
    return launcher.policy if launcher else DEFAULT_POLICY


def add_policy(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--policy", metavar="FILE", type=Path, help="default: the policy in force")


def policy_in_force() -> Policy:
    launcher = launcher_on_path()
    if not launcher:
        raise Failure(f"the {NAME} on PATH is not the shim, so no policy is in force; name one with --policy")
    try:
        return compiled.load(str(launcher.compiled)).policy
    except (OSError, ValueError) as error:
        raise Failure(f"no policy is in force ({error}); run `condor-submit-shim reload`") from None


def chosen_policy(path: Path | None) -> Policy:
    return read_source(path).policy if path else policy_in_force()


def this_host() -> tuple[Host, str]:
    """The host as the installed shim knows it, or as it would; and the real binary's path."""
    launcher = launcher_on_path()
    if launcher:
        try:
            return compiled.load(str(launcher.compiled)).host, str(launcher.real)
        except (OSError, ValueError):
            pass
    found = shutil.which(NAME)
    if not found:
        return Host(facts.full_name(), (), {}, NAME), f"{NAME}_real"
    real = launcher.real if launcher else Path(os.path.abspath(found))
    return Host(**facts.learn(real, Path(found))), str(real)
