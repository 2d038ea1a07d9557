"""`check --against DIR`: what a policy would do to a folder of submit files."""

from __future__ import annotations

import os
import re
import sys
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from ...base.host import Host
from ...base.unix import head
from ...decide import decide
from ...decide.plan import Plan
from ...handover.process import printable
from ...policy.model import Policy
from ...rules.checks import CHECKS
from ...rules.edits import REFUSAL, UNDECIDED, WARNING
from ...submission.arguments import parse_arguments
from ...submission.submission import Submission
from ...submission.submitter import Submitter
from .. import Failure
from ..compiler.policy_tests import working_in
from ..compiler.source import this_host

_SUFFIXES = (".sub", ".submit", ".condor", ".jdl", ".job")
_COMMAND = re.compile(rb"(?im)^[ \t]*(executable|universe)[ \t]*=")
_COLUMNS = ("matches", "changes", "warns", "refuses", "unsure")
_EXAMPLES = 5  # per rule and column


def survey(policy: Policy, directory: Path) -> None:
    if not directory.is_dir():
        raise Failure(f"{directory} is not a directory; --against takes a folder of submit files")
    paths = sorted(_submit_files(directory))
    if not paths:
        raise Failure(f"there are no submit files in {directory}; name a folder that has some")
    host, _ = this_host()
    found: dict[tuple[str, str], dict[Path, str]] = defaultdict(dict)
    unread = {}
    for number, path in enumerate(paths, 1):
        _progress(f"{number} of {len(paths)} files")
        submission = _submission(path, host)
        with working_in(path.parent):
            plan = decide(policy, submission)
        for name, column, message in _effects(plan):
            found[name, column].setdefault(path, message)
        if plan.unread:
            unread[path] = plan.unread
    _progress("")
    _report(policy, len(paths), found, unread)


def _submit_files(directory: Path) -> Iterator[Path]:
    for folder, folders, names in os.walk(directory):
        folders[:] = [name for name in folders if not name.startswith(".")]
        for path in (Path(folder, name) for name in names):
            start = head(str(path))
            if start and (
                path.suffix in _SUFFIXES or (_COMMAND.search(start) and path.suffix in ("", ".txt", ".cmd"))
            ):
                yield path


def _submission(path: Path, host: Host) -> Submission:
    """As if the file's owner submitted it from its folder."""
    try:
        submitter = Submitter.named(path.owner())
    except KeyError:
        submitter = Submitter.current()
    submitter.home = ""  # an opt-out would hide what the policy does
    environment = {
        name: it for name, it in os.environ.items() if name not in ("HOME", "CONDOR_SUBMIT_NO_SHIM")
    }
    return Submission(parse_arguments(["-file", f"./{path.name}"]), submitter, host, environment)


def _effects(plan: Plan) -> Iterator[tuple[str, str, str]]:
    """A rule's or a check's name, a column, and a message."""
    for edits in [] if plan.rejected else plan.edits:
        yield from ((name, "matches", "") for name in edits.rules)
        yield from (
            (at.name, "changes", "") for it in edits.intended_changes().values() for at in it.locations
        )
        for column, kind in {"warns": WARNING, "refuses": REFUSAL, "unsure": UNDECIDED}.items():
            yield from ((note.location.name, column, note.message) for note in edits.intended_notes(kind))


def _progress(text: str) -> None:
    if sys.stderr.isatty():
        print(f"\r\033[K{text}", end="", file=sys.stderr, flush=True)


def _report(
    policy: Policy, total: int, found: dict[tuple[str, str], dict[Path, str]], unread: dict[Path, str]
) -> None:
    names = [*(rule.name for rule in policy.rules), *CHECKS, *(name for name, _ in found)]
    width = max(map(len, names))
    print(f"\nOf {total} submit files:\n\n{'':{width}}" + "".join(f"{column:>9}" for column in _COLUMNS))
    for name in dict.fromkeys(names):
        print(f"{name:{width}}" + "".join(f"{len(found[name, column]):9}" for column in _COLUMNS))
    sections = {f"{name} {column}": it for (name, column), it in found.items() if column in _COLUMNS[2:]}
    sections["Not counted, because the shim cannot read them or HTCondor would reject them"] = unread
    for title, messages in sections.items():
        if messages:
            print(f"\n{title} ({len(messages)}):")
        for path, message in list(messages.items())[:_EXAMPLES]:
            rest = message.removeprefix(f"./{path.name}")
            print(printable(f"  {path}{rest}" if rest != message else f"  {path}: {message}"))
        if len(messages) > _EXAMPLES:
            print(f"  and {len(messages) - _EXAMPLES} more")
