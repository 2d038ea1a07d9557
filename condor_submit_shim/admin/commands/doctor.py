"""Is the shim in place and working? Names the remedy for whatever is not."""

from __future__ import annotations

import argparse
import os
import shutil
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from ...handover.process import NAME, is_launcher, unusable
from ...policy import compiled
from .. import Failure, choosing
from ..answer import Json, add_json, answering
from ..in_force import tell_coverage
from ..installation import access, facts, kept
from ..installation.access import Problem
from ..installation.launcher import Launcher
from ..installation.site import Site, add_bindir
from ..schedd import in_step, probe


def configure(parser: argparse.ArgumentParser) -> None:
    add_bindir(parser)
    parser.add_argument(
        "--probe", metavar="USER", help="also submit held jobs as this user, look at them, and remove them"
    )
    add_json(parser)


def run(options: argparse.Namespace) -> int:
    checks: list[Json] = []
    notes: list[str] = []
    with answering(options, ok=False, checks=checks, notes=notes, coverage=[]) as answer:
        for name, found in _examine(options, notes):
            problems = list(found)
            causes, remedies = (dict.fromkeys(problem[part] for problem in problems) for part in (0, 1))
            message, remedy = "\n".join(causes) or "ok", "\n".join(remedies) or None
            checks.append({"name": name, "ok": not problems, "message": message, "remedy": remedy})
            for cause, remedy in problems:
                answer.say(f"FAIL  {name}: {cause}\n      remedy: {remedy}")
            if not problems:
                answer.say(f"ok    {name}")
        for note in notes:
            answer.say(f"note  {note}")
        with suppress(Failure):  # the first check has said that there is no site
            tell_coverage(Site.find(options.bindir), answer)
        answer.fields["ok"] = all(check["ok"] for check in checks)
    return 0 if answer.fields["ok"] else 1


def _examine(options: argparse.Namespace, notes: list[str]) -> Iterator[tuple[str, Iterable[Problem]]]:
    """Each check's name, and what it finds."""
    try:
        site = Site.find(options.bindir)
    except Failure as failure:
        cause, _, remedy = str(failure).rpartition("; ")
        yield "launcher", [(cause, remedy)]
        return
    launcher = Launcher.read(site.launcher_path)
    if not launcher:
        yield "launcher", [_no_launcher(site)]
        return
    in_force = site.in_force()
    yield "launcher", _launcher(site, launcher)
    yield "real binary", _real_binary(site, launcher)
    yield "policy", [*_policy_file(site, launcher, in_force), *_policy_in_force(site, in_force)]
    yield "permissions", access.of_installation(site, launcher)
    if in_force:
        yield "host facts", _drift(site, launcher, in_force)
        yield "export", in_step.problems(in_force, launcher.real, _refresh(site), notes)
        yield "audit sink", access.of_sink(in_force.policy.audit)
    yield "dry run", _dry_run(site)
    if in_force and options.probe:
        yield "probe", probe.problems(options.probe, site.launcher_path, launcher.real, in_force, notes)
    if in_force and in_force.host.version[:2] > facts.NEWEST_TESTED:
        notes.append(
            f"HTCondor {facts.dotted(in_force.host.version)} is newer than any tested version "
            f"({facts.dotted(facts.NEWEST_TESTED)}); what the shim cannot read there follows on_error"
        )


def _no_launcher(site: Site) -> Problem:
    if is_launcher(str(site.launcher_path)):
        return f"{site.launcher_path} is damaged", _reinstall(site)
    if site.compiled_path.exists():
        cause = f"{site.launcher_path} has been overwritten or removed, perhaps by an upgrade of HTCondor"
        return cause, _reinstall(site)
    ours = [item for item in os.get_exec_path() if is_launcher(os.path.join(item, NAME))]
    if ours:
        return f"{site.launcher_path} shadows the launcher in {ours[0]}", f"put {ours[0]} first in PATH"
    return f"the shim is not installed as {site.launcher_path}", f"run `{site.command('install')}`"


def _launcher(site: Site, launcher: Launcher) -> Iterator[Problem]:
    if not os.access(launcher.python, os.X_OK):
        yield f"its interpreter, {launcher.python}, is gone", _reinstall(site)
    if not (launcher.package / "condor_submit_shim" / "shim.py").exists():
        yield f"its package is gone from {launcher.package}", _reinstall(site)
    first = shutil.which(NAME)
    on_path = any(Path(item).resolve() == site.bindir.resolve() for item in os.get_exec_path())
    if first and not is_launcher(first) and (on_path or launcher.real != site.real):
        yield f"it is shadowed by {first}", f"put {site.bindir} before {os.path.dirname(first)} in PATH"


def _real_binary(site: Site, launcher: Launcher) -> Iterator[Problem]:
    real = launcher.real
    remedy = f"reinstall HTCondor, then {_reinstall(site)}"
    if problem := unusable(str(real)):
        yield f"{real} {problem}", remedy
        return
    result = facts.dry_run(real)
    if result.returncode:
        yield f"{real} is stale or broken; a dry run says: {_last_line(result.stderr)}", remedy
    elif tool := shutil.which("condor_version", path=real.parent):
        ours, theirs = facts.version_in(result.stdout), facts.version_in(facts.run([tool]).stdout)
        if ours and theirs and ours != theirs:
            yield f"{real} is stale: it is {facts.dotted(ours)}, and HTCondor {facts.dotted(theirs)}", remedy


def _policy_file(site: Site, launcher: Launcher, in_force: compiled.Compiled | None) -> Iterator[Problem]:
    reload = f"run `{site.command('reload')}`"
    source = choosing.checked_file(site, launcher, launcher.real)
    if source.errors:
        errors = "".join(f"\n        {line}" for line in source.lines(source.errors))
        yield f"it is invalid, and so is not what is in force:{errors}", f"mend it, then {reload}"
    elif in_force and source.digest != in_force.data["digest"]:
        then, now = in_force.data["digests"], source.snapshot.digests()
        edited = sorted({file for file, _ in then.items() ^ now.items()}) or [str(launcher.policy)]
        yield (
            f"{', '.join(edited)} has an edit that is not yet in force, or that was taken back",
            f"the file differs from the policy in force; undo the edit, or {reload} when it is ready",
        )


def _policy_in_force(site: Site, in_force: compiled.Compiled | None) -> Iterator[Problem]:
    reload = f"run `{site.command('reload')}`"
    if not in_force:
        remedy = _refresh(site) if kept.path_for(site.compiled_path).exists() else reload
        yield f"the compiled copy, {site.compiled_path}, is missing or damaged, so no rule is applied", remedy
        return
    if in_force.is_stopped:
        yield "`reload --observe` has stopped it, so no rule is enforced", f"when the file is right, {reload}"
    for name in in_force.policy.tables:
        try:
            in_force.policy.table(name).entries()
        except (OSError, ValueError):
            yield f"the compiled copy of the table {name} is missing or damaged", _refresh(site)
    try:
        kept.read(site.compiled_path)
    except (OSError, ValueError) as error:
        if not isinstance(error, PermissionError) and not in_force.is_migrated:  # only the admin may look
            yield f"its kept source, {kept.path_for(site.compiled_path)}, is missing or damaged", reload


def _refresh(site: Site) -> str:
    return f"run `{site.command('reload --refresh')}`"


def _reinstall(site: Site) -> str:
    return f"run `{site.command('install --refresh')}`"


def _drift(site: Site, launcher: Launcher, in_force: compiled.Compiled) -> Iterator[Problem]:
    then, now = in_force.host, facts.learn(launcher.real, site.launcher_path)
    pairs = {"the host's name": (then.name, now["name"])}
    if now["version"]:
        pairs["HTCondor's version"] = (facts.dotted(then.version), facts.dotted(now["version"]))
        for name in dict.fromkeys([*facts.SETTINGS, *then.config, *now["config"]]):
            pairs[name] = (then.config.get(name, "unset"), now["config"].get(name, "unset"))
    for name, (old, new) in pairs.items():
        if old != new:
            yield f"{name} has changed from {old} to {new}", _refresh(site)


def _dry_run(site: Site) -> Iterator[Problem]:
    result = facts.dry_run(site.launcher_path, "--shim-debug")
    remedy = f"mend the rest first; then see `{site.launcher_path} --shim-debug -dry-run - FILE`"
    if "condor-submit-shim: refusal" in result.stderr:
        return  # the policy turns our trivial job away, which also shows it at work
    if result.returncode:
        yield f"it failed: {_last_line(result.stderr)}", remedy
    elif "condor-submit-shim: exec" not in result.stderr:
        yield "the job went through without the policy", remedy


def _last_line(text: str) -> str:
    return (text.strip().splitlines() or ["nothing"])[-1]
