"""`doctor --probe`: submits held jobs as a user, through the shim and past it, and looks at them."""

from __future__ import annotations

import os
import pwd
import re
import secrets
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ...base import programs
from ...policy.compiled import Compiled
from ...rules.notes import MARK
from ...submission.dry_run import NO_CREDENTIALS
from . import running
from .maps import UserMap
from .rules import draft_of

Ad = dict[str, str]  # by name in lower case: the line

# Should a rule send it to another schedd, where we cannot remove it, it removes itself.
_JOB = """executable = /bin/true
transfer_executable = false
hold = true
periodic_remove = time() - QDate > 600
+DoctorsProbe = "{token}"
queue
"""
_OF_THE_MOMENT = {"qdate", "enteredcurrentstatus", MARK.lower()}


def problems(
    login: str, launcher: Path, real: Path, in_force: Compiled, notes: list[str]
) -> Iterator[tuple[str, str]]:
    """Causes and remedies."""
    try:
        account = pwd.getpwnam(login)
    except KeyError:
        yield f"there is no account {login}", "give --probe the login name of an ordinary user"
        return
    if not account.pw_uid or os.geteuid() not in (0, account.pw_uid):
        cause = f"only root can submit as {login}" if account.pw_uid else "HTCondor takes no jobs from root"
        yield cause, "run this as root, and give --probe the login name of an ordinary user"
        return
    with tempfile.TemporaryDirectory(prefix="condor-submit-shim-probe-", dir="/tmp") as folder:
        probe = _Probe(account, Path(folder), real)
        try:
            yield from probe.examine(launcher, in_force, notes)
        finally:
            probe.run("condor_rm", "-constraint", probe.constraint)


class _Probe:
    def __init__(self, account: pwd.struct_passwd, folder: Path, real: Path) -> None:
        self._account, self._folder, self._real = account, folder, real
        token = secrets.token_hex(8)
        self.constraint = f'DoctorsProbe == "{token}"'
        (folder / "probe.sub").write_text(_JOB.format(token=token))
        (folder / "probe.sub").chmod(0o644)
        os.chown(folder, account.pw_uid, -1)  # last, so that root writes nothing in a folder of the user's

    def examine(self, launcher: Path, in_force: Compiled, notes: list[str]) -> Iterator[tuple[str, str]]:
        policy = in_force.policy
        draft = draft_of(policy, in_force.host, UserMap([]))
        verdict = self.run(str(launcher), "-dry-run:cluster=1", "-", "probe.sub", dry=True)
        refusing = set(re.findall(r"(?m)^condor_submit: refused: .*\[(.+)\]$", _text(verdict.errors)))
        if refusing:
            notes.append(f"the rule {min(refusing)} refuses the probe's job, so nothing more of it is seen")
        must_refuse = refusing & {rule.rule.name for rule in draft.rules if not rule.gaps}
        not_exported = {name for edit in draft.edits if not edit.steps for name in edit.writes}
        exported = {name for edit in draft.edits if edit.steps for name in edit.writes} - not_exported
        added_to = {"requirements"}.union(*(edit.writes for edit in draft.edits if edit.adds))
        if not policy.export:
            notes.append("there is no `export` key, so a job that passes the shim by gets no rule")

        for way, program in (("through the shim", launcher), ("past the shim", self._real)):
            is_past, result = program == self._real, self.run(str(program), "-terse", "probe.sub")
            if result.status:
                message = " ".join(_text(result.errors).split())
                if not any(f"[{rule}]" in message for rule in refusing):
                    yield f"a job {way} was refused: {message}", "see the schedd's log, and the checks above"
            elif is_past and must_refuse and policy.export:
                cause = f"a job {way} got in, which the rule {min(must_refuse)} refuses"
                yield cause, "see the check `export`"
            elif not refusing and (policy.export or not is_past):
                cluster = _text(result.output).partition(".")[0].strip()
                constraint = f"{self.constraint} && ClusterId == {cluster}"
                queued = _ad(self.run("condor_q", "-long", "-constraint", constraint))
                if not queued:
                    notes.append(f"the job {way} went to another schedd, where it removes itself")
                    continue
                given = self._given_by_the_policy(launcher, cluster)
                for name in sorted(given.keys() & exported if is_past else given):
                    if not _agrees(given[name], queued.get(name, ""), name in added_to):
                        remedy = "see the check `export`, and the site's own transforms"
                        yield f"a job {way} lacks {given[name]}", remedy

    def run(self, program: str, *words: str, dry: bool = False) -> programs.Finished:
        """As the user, with no more environment than a login gives."""
        login, options = self._account.pw_name, dict[str, Any]()
        environment = {"PATH": os.defpath, "HOME": self._account.pw_dir, "USER": login, "LOGNAME": login}
        environment |= {name: value for name, value in os.environ.items() if name == "CONDOR_CONFIG"}
        if not os.geteuid():
            gid = self._account.pw_gid
            options |= {"user": self._account.pw_uid, "group": gid}
            options["extra_groups"] = os.getgrouplist(login, gid)
        command = [program if "/" in program else running.tool(self._real, program) or program, *words]
        try:
            return programs.run(
                command, 60, environment | (NO_CREDENTIALS if dry else {}), cwd=self._folder, **options
            )
        except (OSError, programs.Failed) as error:
            return programs.Finished(127, b"", f"{program}: {error}".encode())

    def _given_by_the_policy(self, launcher: Path, cluster: str) -> Ad:
        """What a dry run through the shim has, and one past it does not."""
        ours, bare = (
            _ad(self.run(str(program), f"-dry-run:cluster={cluster}", "-", "probe.sub", dry=True))
            for program in (launcher, self._real)
        )
        return {
            name: line for name, line in ours.items() if line != bare.get(name) and name not in _OF_THE_MOMENT
        }


def _agrees(wanted: str, found: str, may_differ_in_form: bool) -> bool:
    """The two ends put what they add to a list or an expression in different places."""
    wanted_words, found_words = (re.findall(r"[\w-]+", line.lower()) for line in (wanted, found))
    if may_differ_in_form:
        return set(wanted_words) <= set(found_words)
    return wanted_words == found_words or (not found and wanted_words[1:] == ["undefined"])


def _ad(result: programs.Finished) -> Ad:
    return {
        name.lower(): f"{name} = {text}"
        for name, text in re.findall(r"(?m)^(\w+) ?= ?(.*)$", _text(result.output))
    }


def _text(output: bytes) -> str:
    return output.decode(errors="replace")
