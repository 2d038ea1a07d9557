"""Asks the real binary what it makes of jobs. Each is written out with its macros already expanded,
so nothing here runs a user's command, and one `queue` statement is enough."""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Sequence
from contextlib import suppress

from ..base import limits, reasons
from ..base.errors import Unsure
from ..job import marks
from ..job.job import Job
from ..language.commands import (
    canonical,
    command_for,
    commands_with,
    is_attribute,
    is_htcondors_own,
)
from ..language.macros import macros_in
from ..submission import dry_run
from ..submission.submission import Ad, Submission
from .columns import Cells, column_name, queue_statement
from .escaping import assignment, literal
from .texts import when_absent

Commands = dict[str, str]  # a job's lines, by their macro in lower case. The values may hold marks
_FIRST_NUMBER = 73_190_000


def ad_of(job: Job, about: set[str]) -> Ad | None:
    """The ad of one job by itself; None if HTCondor rejects it. Raises Unsure.

    Jobs that differ only in what has no say in the attributes `about` share one dry run.
    """
    submission = job.submission
    commands: dict[str, Hashable] = dict(commands_of(job, about))
    if about.isdisjoint(name for command in commands_with("path") for name in command.in_ad):
        # Rows often differ in these, and where a job's files lie has no say in other attributes.
        commands |= {
            command.name: True for command in commands_with("from-cwd") if commands.get(command.name)
        }
    key = (*sorted(about), *commands.items())
    if key not in submission.ads:
        if len(submission.ads) >= limits.DRY_RUNS:
            raise Unsure(reasons.TOO_MANY_KINDS, limit=limits.DRY_RUNS)
        submission.spelled |= {name: change.key for name, change in job.changes.items()}
        unrecorded = Job(submission, job.expansion.id).edited(job.changes)
        ads = ads_of(submission, [commands_of(unrecorded)])
        submission.ads[key] = next(ads, None) if ads else None
    return submission.ads[key]


def commands_of(job: Job, about: set[str] | None = None) -> Commands:
    """As if the user had made its changes by hand. With `about`, only what shapes those attributes."""
    commands: Commands = {}
    for name in dict.fromkeys([*macros_of(job.submission, about), *job.changes]):
        key = canonical(name)
        is_wanted = name not in job.changes or _is_wanted(job.submission, name, about)
        # Of several spellings one counts, and a value that a rule has taken away is none.
        if is_wanted and job.spelling(key) == name:
            text = text_of(job, key)
            if text or name not in job.changes:
                commands[name] = text
    return commands


def macros_of(submission: Submission, about: set[str] | None = None) -> list[str]:
    """The commands and attributes of its jobs. An unknown name may be one, unless a macro uses it."""
    description, key = submission.description, None if about is None else frozenset(about)
    if key not in submission.macros:
        helpers = {name for _, text in description.references() for name in macros_in(text)}
        submission.macros[key] = [
            name
            for name in sorted(description.names)
            if is_attribute(name) or command_for(canonical(name), submission.extended) or name not in helpers
            if _is_wanted(submission, name, about)
        ]
    return submission.macros[key]


def _is_wanted(submission: Submission, name: str, about: set[str] | None) -> bool:
    command = command_for(canonical(name), submission.extended)
    if command and "unasked" in command.columns:
        return False
    if about is None or (not command and is_htcondors_own(name) and is_attribute(name)):
        return True
    if not command:
        return not is_attribute(name) or name[3:] in about
    return command.has_a_say_in is None or not about.isdisjoint(command.has_a_say_in)


def text_of(job: Job, key: str) -> str:
    """HTCondor only copies a free text, so that may keep its counters as marks. Any other is made exact."""
    text, command = job.text(key), job.command(key)
    is_copied = not command or (command.is_text and "from-cwd" not in command.columns)
    if marks.START in (marks.with_zeros(text) if is_copied else text):
        with suppress(Unsure):
            return job.exact(text)
    if marks.START in text:
        job.statement.rows()  # raises Unsure if the mark may stand for a row that cannot be read
    return text


def ads_of(
    submission: Submission, jobs: Sequence[Commands], clusters: Sequence[int] = ()
) -> Iterator[Ad] | None:
    """The jobs' ads, if they are queued in this order; None if HTCondor rejects one. Raises Unsure.

    They are rows of one statement. With each one's cluster, they get a statement each, as the user's have.
    """
    numbers = _Numbers("".join(text for job in jobs for text in job.values()))
    texts = [{name: literal(numbers.put_in(text)) for name, text in job.items()} for job in jobs]
    spelled = submission.spelled | submission.description.spelled
    lines = _as_statements(texts, clusters, spelled) if clusters else _as_rows(texts, spelled)
    ads = dry_run.ads_of(
        submission.real, submission.environ, "\n".join([*lines, ""]), submission.arguments.spools
    )
    return ads and map(numbers.taken_out, ads)


def _as_rows(jobs: list[Commands], spelled: dict[str, str]) -> list[str]:
    cells, lines = Cells(), []
    columns: dict[str, list[str]] = {}
    for name in dict.fromkeys(name for job in jobs for name in job):
        first, *others = texts = [job.get(name) or when_absent(name) for job in jobs]
        if any(text != first for text in others):
            variable = column_name(len(columns))
            columns[variable] = cells.column(texts)
            first = f"$({variable})"
        lines.append(assignment(spelled.get(name, name), first))
    if not columns:
        return [*lines, f"queue {len(jobs)}"]
    rows = queue_statement("1", list(columns), slice(None), zip(*columns.values()))
    return [*lines, *cells.new_lines(), *rows]


def _as_statements(jobs: list[Commands], clusters: Sequence[int], spelled: dict[str, str]) -> list[str]:
    lines: list[str] = []
    before: Commands = {}
    for cluster, job in zip(clusters, jobs):
        # The spelling of the plain macro decides where a cluster begins, and the other its value.
        executable = job.get("executable", job.get("cmd", ""))
        job = {name: job.get(name) or when_absent(name) for name in (*before, *job)}
        job |= {"executable": f"cluster{cluster}", "SUBMIT.executable": executable}
        lines += [
            assignment(spelled.get(name, name), text)
            for name, text in job.items()
            if before.get(name) != text
        ]
        lines.append("queue")
        before = job
    return lines


class _Numbers:
    """In a dry run, each mark is a number that occurs nowhere else in the jobs."""

    def __init__(self, all_text: str) -> None:
        self._all_text = all_text
        self._numbers: dict[str, str] = {}  # by reference
        self._last = _FIRST_NUMBER

    def put_in(self, text: str) -> str:
        return marks.replaced(text, self._number_for)

    def taken_out(self, ad: Ad) -> Ad:
        for reference, number in self._numbers.items():
            mark = marks.mark(reference)
            ad |= {
                name: (printed, text.replace(number, mark))
                for name, (printed, text) in ad.items()
                if number in text
            }
        return ad

    def _number_for(self, reference: str) -> str:
        while reference not in self._numbers:
            self._last += 1
            if str(self._last) not in self._all_text:
                self._numbers[reference] = str(self._last)
        return self._numbers[reference]
