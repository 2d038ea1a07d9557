"""`stamp: true`: the record that the shim writes into a job. job/stamp.py has its format."""

from __future__ import annotations

from ..base.errors import Unreadable, Unsure
from ..classad.quoting import quote, unquote
from ..job import accounting, marks, stamp
from ..job.changes import OBSERVED, Change
from ..job.known import requested
from ..job.privacy import has_read_a_secret
from ..language.commands import is_private, shown
from ..rules.notes import REFUSAL, UNDECIDED, WARNING

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence

    from ..job.job import Job
    from ..policy.model import PolicyLocation
    from ..rules.notes import Note
    from .plan import JobEdits

_WHOLE_NAME = accounting.SUBMITTER.lower()
_ITS_HALVES = (accounting.GROUP.lower(), accounting.USER.lower(), *accounting.HALVES)


class Stamper:
    """For the jobs of one submission. Most of a stamp is the same from job to job, and is worked out once."""

    def __init__(self, digest: str, varying: set[str], is_brief: bool) -> None:
        """`varying` has the macros in which jobs can differ. A brief stamp depends on none."""
        self._digest, self._varying, self._is_brief = digest, varying, is_brief
        self._befores: dict[str, str] = {}  # by key, where all jobs have the same
        self._entries: dict[str, tuple[Change, str]] = {}  # by key: the last change to it, and its entry
        self._last: dict[str, tuple[list[str], dict[str, Change]]] = {}  # by attribute

    def changes_for(self, job: Job, edits: JobEdits, rules: list[str]) -> dict[str, Change]:
        changes: dict[str, Change] = {}
        for attribute, entries in self._entries_by_attribute(job, edits, rules).items():
            if (last := self._last.get(attribute)) is None or last[0] != entries:
                last = self._last[attribute] = entries, _setting(job, attribute, entries)
            changes |= last[1]
        return changes

    def _entries_by_attribute(self, job: Job, edits: JobEdits, rules: list[str]) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {attribute: [] for attribute in stamp.ATTRIBUTES}
        found[stamp.POLICY].append(self._digest)
        if self._is_brief:
            found[stamp.UNDECIDED].append(
                "stamp: the jobs of this cluster differ in ways that it cannot record"
            )
            return found
        found[stamp.RULES] = rules
        found[stamp.CHANGES] = self._of_changes(job, edits.changes, edits.clauses)
        if edits.observed:
            observed = {change.key.lower(): change for change in edits.observed}
            found[stamp.OBSERVED] = self._of_changes(job, observed, edits.clauses)
        for clause in edits.clauses:
            text = stamp.recorded(clause.public) if clause.public else stamp.UNKNOWN
            attribute = stamp.OBSERVED if clause.mode == OBSERVED else stamp.CHANGES
            found[attribute].append(f"{_labels(clause.locations)}: {stamp.CLAUSE}{text}")
        for note in edits.notes:
            if note.mode == OBSERVED and note.kind in (REFUSAL, WARNING):
                found[stamp.OBSERVED].append(_message(note, f"{note.kind}: "))
            elif note.mode != OBSERVED and note.kind in (WARNING, UNDECIDED):
                found[stamp.WARNINGS if note.kind == WARNING else stamp.UNDECIDED].append(_message(note))
        return found

    def _of_changes(self, job: Job, changes: dict[str, Change], clauses: Sequence[Change]) -> list[str]:
        entries = []
        for name, change in changes.items():
            places = change.locations
            if not places or (name == _WHOLE_NAME and not changes.keys().isdisjoint(_ITS_HALVES)):
                continue  # it follows from other changes
            if clauses and name in ("requirements", "my.requirements"):  # each clause has an entry of its own
                with_a_clause = {clause.locations[0] for clause in clauses}
                if others := [place for place in places if place not in with_a_clause]:
                    entries.append(self._entry(job, change, others, is_hidden=True))
            elif (known := self._entries.get(name)) and (known[0] is change or known[0] == change):
                entries.append(known[1])
            else:
                entries.append(self._entry(job, change, places, change.is_private))
                if change.key in self._befores:
                    self._entries[name] = change, entries[-1]
        return entries

    def _entry(self, job: Job, change: Change, places: Iterable[PolicyLocation], is_hidden: bool) -> str:
        command = None if change.key.lower() == _WHOLE_NAME else job.command(change.key)
        key = command.name if command else change.key
        if (before := self._befores.get(change.key)) is None:
            before, reads = job.expansion.recording(lambda: _before(job, key))
            if reads.isdisjoint(self._varying):
                self._befores[change.key] = before
        after = stamp.UNKNOWN if is_hidden or is_private(key) else _as_written(change.key, change.value, key)
        return f"{_labels(places)}: {shown(key)} = {before}{stamp.ARROW}{after}"


def _setting(job: Job, attribute: str, entries: list[str]) -> dict[str, Change]:
    """Without entries, it takes away what a user has written in the attribute's place."""
    key = f"MY.{attribute}"
    if not entries:
        return {key.lower(): Change(key, "")} if key.lower() in job.statement.description.names else {}
    if attribute == stamp.RULES:
        return {key.lower(): Change(key, quote(_within_the_limit(map(stamp.label, entries), ",")))}
    return {key.lower(): Change(key, quote(_within_the_limit(entries)))}


def _before(job: Job, key: str) -> str:
    try:
        if not job.has(key):
            return ""
        if is_private(key):
            return stamp.UNKNOWN
        source = key if key in accounting.HALVES else job.winning_attribute(key) or key
        text, reads = job.expansion.recording(lambda: _text_of(job, source))
    except (Unreadable, Unsure):
        return stamp.UNKNOWN
    if not text and key in (*accounting.HALVES, accounting.SUBMITTER):
        return ""
    return stamp.UNKNOWN if has_read_a_secret(job, reads) or not text else _as_written(source, text, key)


def _text_of(job: Job, key: str) -> str:
    return requested(job)[accounting.HALVES.index(key)] if key in accounting.HALVES else job.text(key)


def _as_written(source: str, text: str, key: str) -> str:
    """`source` is the spelling of `key` that has this text."""
    string = unquote(text) if source != key else None
    return stamp.recorded(marks.with_references(text if string is None else string))


def _message(note: Note, kind: str = "") -> str:
    return f"{stamp.label(note.location.name)}: {kind}{stamp.as_message(note.public)}"


def _labels(places: Iterable[PolicyLocation]) -> str:
    return ",".join({stamp.label(place.name): None for place in places})


def _within_the_limit(entries: Iterable[str], between: str = stamp.BETWEEN) -> str:
    text = ""
    for entry in dict.fromkeys(entries):
        if len(text) + len(entry) > stamp.ATTRIBUTE_CHARS:
            return text + between + stamp.UNKNOWN
        text += between + entry if text else entry
    return text
