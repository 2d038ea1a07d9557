"""Show which submit files an edit of the policy would treat differently. Exits with 1 if any."""

from __future__ import annotations

import argparse
import json
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path

from .. import Failure
from ..answer import Json, add_json
from ..compiler.source import chosen_policy, installed_policy, read_source
from ..reports.differences import Difference, differences
from ..reports.submit_files import SubmitFiles, examples
from ..terminal import counted, one_line

FAILED = 2  # as for diff(1), where 1 is an answer
# For each kind of effect, what to call one that comes, one that goes, and one that is replaced.
_TITLES = {
    "refusal": ("Now refused", "No longer refused", "Refused with another message"),
    "value": ("", "", "{key} changes"),
    "options": ("Now given options", "No longer given options", "Given other options"),
    "program": ("Now starts a program", "No longer starts a program", "Starts another program"),
    "warning": ("Now warned", "No longer warned", "Warned with another message"),
    "undecided": ("Now undecided", "No longer undecided", "Undecided for another reason"),
}


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "file", metavar="FILE", nargs="?", type=Path, help="default: the installed policy, as it is on disk"
    )
    parser.add_argument("--against", metavar="DIR", type=Path, required=True, help="a folder of submit files")
    parser.add_argument(
        "--policy", metavar="OLD", type=Path, help="compare with this file (default: the policy in force)"
    )
    add_json(parser)


def run(options: argparse.Namespace) -> int:
    old, new = chosen_policy(options.policy), read_source(options.file or installed_policy()).policy
    files = SubmitFiles(options.against)
    compared = files.each(lambda file: differences(file, old, new))
    if not compared:
        reasons = "\n".join(examples(files.passed_over))
        raise Failure(f"no submit file in {options.against} can be read:\n{reasons}")
    differing = {path: found for path, found in compared.items() if found}
    if options.json:
        entries = [_entry(path, found) for path, found in differing.items()]
        print(json.dumps({"files": len(compared), "differences": entries, **files.as_json()}, indent=2))
    else:
        total = (
            f"{len(differing) or 'None'} of {counted(len(compared), 'submit file')} would fare differently."
        )
        print(*_groups(differing), total, *files.lines(), sep="\n")
    return 1 if differing else 0


def _entry(path: Path, found: list[Difference]) -> Json:
    return {
        "file": str(path),
        "rules": list(dict.fromkeys(name for it in found for name in it.rules)),
        "before": [asdict(it.before) for it in found if it.before],
        "after": [asdict(it.after) for it in found if it.after],
    }


def _groups(differing: dict[Path, list[Difference]]) -> Iterator[str]:
    """Refusals first. A file is named once under a title, with the first of its jobs that belongs there."""
    groups: dict[tuple[int, str], dict[Path, Difference]] = defaultdict(dict)
    for path, found in differing.items():
        for it in found:
            groups[list(_TITLES).index(it.effect.kind), _title(it)].setdefault(path, it)
    for (_, title), members in sorted(groups.items()):
        yield one_line(f"{title}: {counted(len(members), 'file')}")
        paths: dict[Difference, list[Path]] = defaultdict(list)
        for path, difference in members.items():
            paths[difference].append(path)
        for difference, alike in paths.items():
            for sign, effect in (("-", difference.before), ("+", difference.after)):
                if effect:
                    yield one_line(f"  {sign} {effect.text or '(not set)'}")
            yield from (one_line(f"      {path}") for path in alike)
        yield ""


def _title(difference: Difference) -> str:
    effect, rules = difference.effect, difference.rules
    title = _TITLES[effect.kind][0 if not difference.before else 1 if not difference.after else 2]
    return title.format(key=effect.key) + (f" [{', '.join(rules)}]" if rules else "")
