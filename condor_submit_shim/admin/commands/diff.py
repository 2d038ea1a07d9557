"""Show which jobs or submit files an edit of the policy would treat differently. Exits with 1 if any."""

from __future__ import annotations

import argparse
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path

from ...policy.model import Policy
from .. import Failure
from ..answer import Json, add_json, print_answer
from ..compiler.source import chosen_policy, installed_policy, read_source, this_host
from ..jobs import source
from ..jobs.comparison import Comparison
from ..moments import add_since
from ..reports.differences import KINDS, Difference, compare, signed_lines, title_of
from ..reports.submit_files import SubmitFiles, examples
from ..terminal import counted, one_line

FAILED = 2  # as for diff(1), where 1 is an answer


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "file", metavar="FILE", nargs="?", type=Path, help="default: the installed policy, as it is on disk"
    )
    choice = parser.add_mutually_exclusive_group(required=True)
    choice.add_argument("--against", metavar="DIR", type=Path, help="a folder of submit files")
    source.add_options(parser, choice)
    add_since(parser)
    parser.add_argument(
        "--policy", metavar="OLD", type=Path, help="compare with this file (default: the policy in force)"
    )
    add_json(parser)


def run(options: argparse.Namespace) -> int:
    old, new = chosen_policy(options.policy), read_source(options.file or installed_policy()).policy
    jobs = source.Jobs(options)
    if not jobs.are_wanted:
        return _of_files(options, old, new)
    comparison = Comparison(old, new, this_host()[0], jobs)
    print_answer(options, comparison.as_json(), comparison.lines())
    return 1 if comparison.differing else 0


def _of_files(options: argparse.Namespace, old: Policy, new: Policy) -> int:
    if options.since:
        raise Failure("--since chooses jobs, and not submit files; leave it out")
    files = SubmitFiles(options.against)
    compared = files.each(lambda file: compare(file, old, new))
    if not compared:
        reasons = "\n".join(examples(files.passed_over))
        raise Failure(f"no submit file in {options.against} can be read:\n{reasons}")
    differing = {path: item.differences for path, item in compared.items() if item.differences}
    doubts = {path: item.doubt for path, item in compared.items() if item.doubt and not item.differences}
    answer = {"files": len(compared), "differences": [_entry(*item) for item in differing.items()]}
    answer["undecided"] = [{"file": str(path), "reason": why} for path, why in doubts.items()]
    total = counted(len(compared), "submit file")
    lines = [*_groups(differing), f"{len(differing) or 'None'} of {total} would fare differently."]
    if doubts:
        lines += [f"\nMay differ too, in what only a submission can tell ({len(doubts)}):", *examples(doubts)]
    print_answer(options, answer | files.as_json(), [*lines, *files.lines()])
    return 1 if differing else 0


def _entry(path: Path, found: list[Difference]) -> Json:
    return {
        "file": str(path),
        "rules": list(dict.fromkeys(name for item in found for name in item.rules)),
        "before": [asdict(item.before) for item in found if item.before],
        "after": [asdict(item.after) for item in found if item.after],
    }


def _groups(differing: dict[Path, list[Difference]]) -> Iterator[str]:
    """Refusals first. Where a file's jobs differ in one key in several ways, the first stands for them."""
    groups: dict[tuple[int, str], dict[Path, dict[str | None, Difference]]] = defaultdict(dict)
    for path, found in differing.items():
        for item in found:
            group = groups[KINDS.index(item.effect.kind), title_of(item)]
            group.setdefault(path, {}).setdefault(item.effect.key, item)
    for (_, title), group in sorted(groups.items()):
        yield one_line(f"{title}: {counted(len(group), 'file')}")
        alike: dict[tuple[Difference, ...], list[Path]] = defaultdict(list)
        for path, by_key in group.items():
            alike[tuple(by_key.values())].append(path)
        for differences, paths in alike.items():
            for difference in differences:
                yield from signed_lines(difference)
            yield from (one_line(f"      {path}") for path in paths)
        yield ""
