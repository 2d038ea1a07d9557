"""Show what `condor_submit ARGS` would change, or what was done to a real job, and by which rule."""

from __future__ import annotations

import argparse
import os
import shlex
import sys
from collections.abc import Iterator
from typing import Any

from ...decide.plan import Plan
from ...handover import prepare
from ...handover.process import callers_environment, printable
from ...handover.route import Handover
from ...submission.arguments import parse_arguments
from ...submission.submission import Submission
from ...submission.submitter import Submitter
from .. import Failure
from ..answer import add_json, print_answer
from ..compiler.source import add_policy, chosen_policy, this_host
from ..installation.site import launcher_on_path
from ..jobs import source, story, story_text
from ..jobs.tools import Schedd
from ..reports.explanation import explanation

_KINDS = 20  # shown as text; --json has all
_ON_VALUES = ("job", "jobs", "env", "expr")
_BOLD, _FAINT, _RED, _GREEN, _YELLOW = "1", "2", "31", "32", "33"


def configure(parser: argparse.ArgumentParser) -> None:
    add_policy(parser)
    parser.add_argument("--user", metavar="NAME", help="explain it for this user (default: you)")
    parser.add_argument("--job", metavar="ID", help="explain this job in the queue or the history")
    source.add_schedd(parser)
    add_json(parser)
    parser.add_argument("words", metavar="ARGS", nargs="*", help="condor_submit's arguments, after --")


def run(options: argparse.Namespace) -> int:
    schedd = source.schedd_of(options, options.job is not None, "--job")
    return _of_a_submission(options) if options.job is None else _of_a_job(options, schedd)


def _of_a_job(options: argparse.Namespace, schedd: Schedd) -> int:
    if options.words or options.user:
        raise Failure(
            "--job explains a job that has been submitted; leave --user and condor_submit's arguments out"
        )
    policy = chosen_policy(options.policy) if options.policy or launcher_on_path() else None
    told = story.story_of(*story.find(schedd, options.job), policy, this_host()[0], schedd.pool)
    print_answer(options, told, story_text.lines(told))
    return 0


def _of_a_submission(options: argparse.Namespace) -> int:
    policy = chosen_policy(options.policy)
    host, real = this_host()
    environment = callers_environment()
    submitter = Submitter.current()
    if options.user and options.user != submitter.user:
        try:
            submitter = Submitter.named(options.user)
        except KeyError:
            raise Failure(f"there is no account named {options.user}; check it with `id`") from None
        environment["HOME"] = submitter.home
    submission = Submission(parse_arguments(options.words), submitter, host, environment, real)
    if not options.words and os.isatty(0):
        raise Failure("name what to explain, as in `condor-submit-shim explain -- job.sub`")
    file = submission.arguments.file
    if file not in (None, "-") and not os.path.exists(file or ""):
        raise Failure(f"there is no submit file {file}; check the path")
    if submission.arguments.submits:
        plan, handover = prepare(policy, submission)
    else:
        plan, handover = Plan(), Handover(submission.arguments.words)
    report = explanation(policy, submission, plan, handover)
    print_answer(options, report, _text(report))
    return 0


def _paint(colour: str, text: str) -> str:
    text = printable(text)
    return f"\033[{colour}m{text}\033[0m" if sys.stdout.isatty() and not os.environ.get("NO_COLOR") else text


def _text(report: dict[str, Any]) -> Iterator[str]:
    yield f"Policy {report['policy']}, for {report['user']} (groups: {', '.join(report['groups'])})"
    if report["opted_out"]:
        yield f"Opted out by {report['opted_out']}: only mandatory rules apply."
    for kind in report["jobs"][:_KINDS]:
        yield from _kind(kind, os.path.basename(report["policy"]))
    if len(report["jobs"]) > _KINDS:
        yield f"\nAnd {len(report['jobs']) - _KINDS} more kinds of job; --json has them all."
    for title, colour in (("warnings", _YELLOW), ("notes", _YELLOW), ("refusals", _RED)):
        if report[title]:
            yield "\n" + _paint(_BOLD, title.capitalize())
        for note in report[title]:
            yield _paint(colour, f"  {note['message']}") + _paint(_FAINT, f"  [{note['rule']}]")
    if report["command"] is None:
        yield "\nThe submission is refused; nothing would run."
        return
    yield "\n" + _paint(_BOLD, "Command")
    yield _paint("0", "  " + shlex.join(report["command"]))
    if report["description"] is not None:
        yield "  The jobs differ, so their description is handed over in memory; --json shows it."


def _kind(kind: dict[str, Any], policy: str) -> Iterator[str]:
    count = {None: "Jobs", 1: "1 job"}.get(kind["count"], f"{kind['count']} jobs")
    row = ", ".join(f"{name} = {value}" for name, value in kind["variables"].items())
    yield "\n" + _paint(_BOLD, f"{count} from {kind['at']}" + (f", such as {row}" if row else ""))
    for change in kind["changes"]:
        causes = ", ".join(f"{item['rule']} at {_at(item, policy)}" for item in change["rules"])
        remark = ", observed only" if change["observed"] else ""
        if change["before"]:
            yield _paint(_RED, f"  was {change['key']} = {change['before']}")
        now = _paint(_GREEN, f"  now {change['key']} = {change['after']}")
        yield now + _paint(_FAINT, f"  [{causes}{remark}]")
    if not kind["changes"]:
        yield "  no change"
    for rule in kind["rules"]:
        found = [
            test["found"] for test in rule["tested"] if test["condition"] in _ON_VALUES and test["found"]
        ]
        if rule["reason"]:
            yield _paint(_FAINT, f"  not {rule['rule']} ({_at(rule, policy)}): {rule['reason']}")
        elif found:
            yield _paint(_FAINT, f"  by {rule['rule']} ({_at(rule, policy)}), which found {'; '.join(found)}")


def _at(place: dict[str, Any], policy: str) -> str:
    return f"{os.path.basename(place.get('file', policy))}:{place['line']}"
