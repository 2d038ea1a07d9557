"""Validate a policy and run its tests."""

from __future__ import annotations

import argparse
from pathlib import Path

from ..answer import add_json, answering
from ..compiler.source import installed_policy, read_source, this_host
from ..jobs import fit
from ..reports.survey import Survey
from ..schedd.coverage import Coverage


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", nargs="?", type=Path, help="default: the installed policy")
    parser.add_argument(
        "--against", metavar="DIR", type=Path, help="also count what it would do to the submit files in DIR"
    )
    parser.add_argument("--pool", action="store_true", help="also hold it against the pool's machines")
    parser.add_argument("--strict", action="store_true", help="fail on a warning too")
    add_json(parser)


def run(options: argparse.Namespace) -> int:
    with answering(options, ok=False, errors=[], warnings=[], coverage=[]) as answer:
        source = read_source(options.file or installed_policy())
        if not source.errors:
            coverage = Coverage.of(source.policy, this_host()[0])
            coverage.tell(answer, is_quiet=True)
            source.warnings += coverage.warnings()
            source.warnings += fit.problems(source.policy) if options.pool else ()
        answer.fields |= source.problems
        if not options.json:
            source.report()
        if source.errors or (source.warnings and options.strict):
            return 1
        policy = source.policy
        answer.fields |= {"policy": policy.digest, "rules": len(policy.rules), "tests": source.tests}
        answer.say(f"{source.path} is valid. Rules: {len(policy.rules)}. Tests passed: {source.tests}.")
        coverage.tell(answer)
        if running := [action.location.name for action in policy.actions if action.name == "run"]:
            answer.say(f"`check` does not start the programs of these rules: {', '.join(running)}.")
        if options.against:
            survey = Survey(policy, options.against)
            answer.fields["against"] = survey.as_json()
            answer.say("\n".join(survey.lines()))
        answer.fields["ok"] = True
    return 0
