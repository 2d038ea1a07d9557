"""Put the shim in place of condor_submit."""

from __future__ import annotations

import argparse
import os
import shutil
from pathlib import Path

from ...base.unix import head
from ...handover.process import NAME, is_launcher, unusable
from .. import Failure, choosing
from ..answer import Answer, add_json, answering
from ..in_force import put_in_force, tell_coverage
from ..installation import files, kept
from ..installation.launcher import Launcher
from ..installation.site import DEFAULT_POLICY, Site, add_bindir, shipped_policy
from ..schedd import in_step


def configure(parser: argparse.ArgumentParser) -> None:
    add_bindir(parser)
    which = parser.add_mutually_exclusive_group()
    which.add_argument(
        "--policy", metavar="FILE", type=Path, help=f"default: {DEFAULT_POLICY}; created if it is absent"
    )
    which.add_argument("--refresh", action="store_true", help="keep the policy in force, and read no file")
    parser.add_argument(
        "--shadow", metavar="DIR", type=Path, help="write the launcher here, and leave the real binary alone"
    )
    add_json(parser)


def run(options: argparse.Namespace) -> int:
    with answering(options, changed=False, policy=None, errors=[], warnings=[], coverage=[]) as answer:
        if options.shadow:
            site = Site(options.shadow.absolute())
            real = _shadowed(site, options.bindir)
            files.make_directory(site.bindir)
        else:
            site = Site.find(options.bindir)
        with files.locked(site.bindir):
            installed = Launcher.read(site.launcher_path)
            if not options.shadow:
                real = installed.real if installed else site.real
            policy = _policy_path(site, installed, options.policy)
            launcher = Launcher.for_this_python(policy, site.compiled_path, real)
            _install(site, launcher, options.refresh, answer)
    return 0


def _install(site: Site, launcher: Launcher, refresh: bool, answer: Answer) -> None:
    real, policy = launcher.real, launcher.policy
    aside = _place_aside(site) if real == site.real else None
    if aside != real and (problem := unusable(str(real))):
        raise Failure(f"the real binary, {real}, {problem}; reinstall HTCondor, then install again")

    # A pending edit, even a broken one, must not keep the launcher from coming back after an upgrade.
    from_file = None if refresh else _from_file(site, launcher, answer)
    choice = from_file or choosing.in_force(site)
    if aside:
        files.link(site.launcher_path, aside)
    answer.fields["changed"] |= put_in_force(site, launcher, choice)

    if aside == site.previous:
        answer.say(f"The former {NAME} was not HTCondor's own; it is kept as {aside}.")
    if not (from_file or refresh):
        raise Failure("the launcher is in place, with the policy that was in force; mend the file and reload")
    answer.fields["policy"] = choice.policy.digest
    which = "that was in force" if refresh else policy
    answer.say(f"Installed {site.launcher_path}, in front of {real}, with the policy {which}.")
    if real != site.real:
        answer.say(f"It takes effect for users who have {site.bindir} in PATH before {real.parent}.")
    answer.fields["changed"] |= in_step.catch_up(choice.policy, real, is_quiet=False)
    tell_coverage(site, answer, is_quiet=refresh)


def _from_file(site: Site, launcher: Launcher, answer: Answer) -> choosing.Choice | None:
    """None if the file has errors, and an earlier version of it is in force."""
    policy, in_force = launcher.policy, site.in_force()
    is_in_use = in_force and in_force.policy.file == str(policy)
    if not os.path.lexists(policy) and not is_in_use:
        files.make_directory(policy.parent)
        files.write(policy, shipped_policy().read_bytes())
        answer.fields["changed"] = True
        answer.say(f"Created {policy} from the shipped policy.")
    real = launcher.real if launcher.real.exists() else site.launcher_path
    source = choosing.checked_file(site, launcher, real)
    source.report()
    answer.fields |= source.problems
    if source.errors and not is_in_use:
        raise Failure("nothing was installed; mend the policy and install again")
    return None if source.errors else choosing.from_file(site, source)


def _place_aside(site: Site) -> Path | None:
    """Where the present condor_submit must be kept before the launcher takes its name."""
    if is_launcher(str(site.launcher_path)):
        return None
    if not site.launcher_path.exists():
        if not site.real.exists():
            raise Failure(f"there is no {site.launcher_path}; --bindir takes the directory that holds it")
        return None
    if site.real.exists():
        if site.launcher_path.samefile(site.real):
            return None
        if not is_a_new_binary(site):
            return None if unusable(str(site.launcher_path)) else site.previous
    elif unusable(str(site.launcher_path)) or not is_a_new_binary(site):
        raise Failure(
            f"{site.launcher_path} is a wrapper or is damaged, and there is no {site.real}; "
            "reinstall HTCondor"
        )
    return site.real


def is_a_new_binary(site: Site) -> bool:
    """As after an upgrade. A hand-written wrapper, or a wreck, must not replace the real binary."""
    start = head(str(site.launcher_path))
    if start.startswith(b"#!"):
        return site.real.name.encode() not in site.launcher_path.read_bytes() and b"\n" in start
    return start.startswith(b"\x7fELF")


def _shadowed(site: Site, bindir: str | None) -> Path:
    """The real binary that a launcher in `site` is to stand in front of."""
    if os.path.lexists(site.launcher_path) and not is_launcher(str(site.launcher_path)):
        raise Failure(
            f"{site.launcher_path} exists; give --shadow another directory, or install with --bindir"
        )
    others = [item for item in os.get_exec_path() if Path(item).resolve() != site.bindir.resolve()]
    found = shutil.which(NAME, path=bindir or os.pathsep.join(others))
    if not found:
        if not bindir and (installed := Launcher.read(site.launcher_path)):
            return installed.real
        raise Failure(f"there is no {NAME} in {bindir or 'PATH'}; name its directory with --bindir")
    behind = Launcher.read(Path(found))
    return behind.real if behind else Path(found).absolute()


def _policy_path(site: Site, installed: Launcher | None, given: Path | None) -> Path:
    if given:
        return given.absolute()
    if installed:
        return installed.policy
    in_force = kept.recall(site.compiled_path).in_force  # it outlives a launcher that an upgrade overwrote
    return Path(in_force.source.policy) if in_force else DEFAULT_POLICY
