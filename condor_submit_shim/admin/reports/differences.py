"""What two policies do differently to one submit file.

Only what reaches the job or its owner counts: not a rule's name or place, nor what is merely observed.
"""

from __future__ import annotations

import shlex
from collections.abc import Iterator
from dataclasses import dataclass, field

from ...base.errors import Unreadable, Unsure
from ...decide.plan import JobEdits, Plan
from ...job.changes import Change
from ...job.expansion import JobId
from ...job.job import Job
from ...job.marks import with_references
from ...language.commands import shown
from ...policy.model import Policy
from ...policy.placeholders import as_typed
from ...rules.notes import MARK, OPTION, Note
from ...submission.submission import Submission
from ..terminal import one_line
from .submit_files import PassOver, SubmitFile

_MARKS = (f"my.{MARK}".lower(), f"my.remote_{MARK}".lower())  # and the stamp. Every job has them
_PER_FILE = 100  # rows can differ without end
# For each kind of effect, what to call one that comes, one that goes, and one that is replaced.
_TITLES = {
    "refusal": ("Now refused", "No longer refused", "Refused with another message"),
    "value": ("", "", "Other values"),
    "options": ("Now given options", "No longer given options", "Given other options"),
    "program": ("Now starts a program", "No longer starts a program", "Starts another program"),
    "warning": ("Now warned", "No longer warned", "Warned with another message"),
    "undecided": ("Now undecided", "No longer undecided", "Undecided for another reason"),
}
KINDS = list(_TITLES)  # the gravest first


@dataclass(frozen=True)
class Effect:
    """One thing that a policy does to a submission."""

    kind: str  # refusal, value, options, program, warning or undecided
    key: str | None  # of a value
    text: str | None  # None for a key that the job does not have
    rules: tuple[str, ...] = field(default=(), compare=False)  # none for the user's own value


@dataclass(frozen=True)
class Difference:
    """An effect that goes, one that comes, or one in place of the other."""

    before: Effect | None
    after: Effect | None

    @property
    def effect(self) -> Effect:
        effect = self.after or self.before
        assert effect
        return effect

    @property
    def rules(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(name for item in (self.after, self.before) if item for name in item.rules))


@dataclass
class Comparison:
    differences: list[Difference]
    doubt: str  # why there may be more, if the shim cannot decide all of the file


def compare(file: SubmitFile, old: Policy, new: Policy) -> Comparison:
    (old_submission, before), (new_submission, after) = file.decide(old), file.decide(new)
    if before.rejected and after.rejected:
        raise PassOver(before.unread)
    found = between(new_submission if before.unread else old_submission, before, after)
    return Comparison(found, next((note.message for note in [*after.undecided, *before.undecided]), ""))


def between(submission: Submission, before: Plan, after: Plan) -> list[Difference]:
    if before.refusals or after.refusals:  # then nothing else happens
        refusals = _paired(_notes("refusal", before.refusals), _notes("refusal", after.refusals))
        return list(refusals)[:_PER_FILE]
    found: dict[Difference, None] = {}
    for job, old_edits, new_edits in _jobs(submission, before, after):
        found |= dict.fromkeys(_values(job, old_edits, new_edits))
        if len(found) > _PER_FILE:
            break
    others = (_paired(old, new) for old, new in zip(_others(before), _others(after)))
    return [*list(found)[:_PER_FILE], *[item for kind in others for item in kind][:_PER_FILE]]


def _notes(kind: str, notes: list[Note]) -> list[Effect]:
    return [Effect(kind, None, note.message, (note.location.name,)) for note in notes]


def _others(plan: Plan) -> list[list[Effect]]:
    """The effects on the submission as a whole, kind by kind."""
    options = [
        Effect("options", None, shlex.join(note.message.split("\0")), (note.location.name,))
        for edits in plan.edits
        for note in edits.enforced_notes(OPTION)
    ]
    programs = [
        Effect("program", None, " ".join(map(as_typed, action.setting[0])), (rule.name,))
        for rule in plan.matched
        for action in rule.actions
        if action.name == "run" and not rule.observes
    ]
    return [options, programs, _notes("warning", plan.warnings), _notes("undecided", plan.undecided)]


def _paired(before: list[Effect], after: list[Effect]) -> Iterator[Difference]:
    """Those that only one side has. One that goes and one that comes, by the same rule, make a pair."""
    old, new = set(before), set(after)
    gone = [item for item in dict.fromkeys(before) if item not in new]
    for effect in (item for item in dict.fromkeys(after) if item not in old):
        former = next((item for item in gone if item.rules == effect.rules), None)
        if former:
            gone.remove(former)
        yield Difference(former, effect)
    yield from (Difference(effect, None) for effect in gone)


def _jobs(submission: Submission, before: Plan, after: Plan) -> Iterator[tuple[Job, JobEdits, JobEdits]]:
    """One job for each pair of edits that some job gets. The policies may sort the rows in different ways."""
    for statement in submission.description.statements:
        # Where a policy could not read the jobs, its one decision is for them all.
        old, new = (plan.queues[0 if plan.unread else statement.index] for plan in (before, after))
        if not (old.edits and new.edits) or statement.is_empty():
            continue
        rows = statement.selected() if old.choices or new.choices else range(1)
        seen = set()
        for nth, row in enumerate(rows):
            for step in range(max(old.steps, new.steps)):
                if (pair := (old.edits_of(row, step), new.edits_of(row, step))) not in seen:
                    seen.add(pair)
                    yield Job(submission, JobId(statement.index, nth, step)), *pair


def _values(job: Job, before: JobEdits, after: JobEdits) -> list[Difference]:
    found = []
    for name, change in (before.changes | after.changes).items():
        old, new = (_value(job, change.key, edits.changes.get(name)) for edits in (before, after))
        if old != new and not name.startswith(_MARKS):
            found.append(Difference(old, new))
    return [item for item in found if item.rules] or found  # one without a rule only serves another change


def _value(job: Job, key: str, change: Change | None) -> Effect:
    try:
        text = with_references((job.edited({key.lower(): change}) if change else job).text(key, rows=False))
    except (Unreadable, Unsure):
        text = "(unknown)"
    rules = tuple(dict.fromkeys(location.name for location in change.locations)) if change else ()
    return Effect("value", shown(key), text or None, rules)


def title_of(difference: Difference) -> str:
    title = _TITLES[difference.effect.kind][0 if not difference.before else 1 if not difference.after else 2]
    return f"{title} [{', '.join(difference.rules)}]" if difference.rules else title


def signed_lines(difference: Difference) -> Iterator[str]:
    for sign, effect in (("-", difference.before), ("+", difference.after)):
        if effect and effect.text:
            text = f"{effect.key} = {effect.text}" if effect.key else effect.text
            yield one_line(f"  {sign} {text}")
