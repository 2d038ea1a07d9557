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
    from collections.abc import Iterable, Iterator, Sequence

    from ..job.job import Job
    from ..policy.model import PolicyLocation
    from ..rules.notes import Note
    from .plan import JobEdits

_WHOLE_NAME = accounting.SUBMITTER.lower()
_ITS_HALVES = (accounting.GROUP.lower(), accounting.USER.lower(), *accounting.HALVES)


def stamp_on(job: Job, edits: JobEdits, digest: str, rules: list[str], is_brief: bool) -> dict[str, Change]:
    """A brief one says nothing in which jobs can differ."""
    now = [note for note in edits.notes if note.mode != OBSERVED]
    observed = [note for note in edits.notes if note.mode == OBSERVED and note.kind in (REFUSAL, WARNING)]
    texts = dict.fromkeys(stamp.ATTRIBUTES, "") | {stamp.POLICY: digest}
    if is_brief:
        texts[stamp.UNDECIDED] = "stamp: the jobs of this cluster differ in ways that it cannot record"
    else:
        enforced = [clause for clause in edits.clauses if clause.mode != OBSERVED]
        would = list(
            _changes(job, edits.observed, [it for it in edits.clauses if it.mode == OBSERVED], edits.clauses)
        )
        texts |= {
            stamp.RULES: _within_the_limit(map(stamp.label, rules), ","),
            stamp.CHANGES: _within_the_limit(_changes(job, edits.changes.values(), enforced, edits.clauses)),
            stamp.WARNINGS: _within_the_limit(_message(note) for note in now if note.kind == WARNING),
            stamp.UNDECIDED: _within_the_limit(_message(note) for note in now if note.kind == UNDECIDED),
            stamp.OBSERVED: _within_the_limit(
                [*would, *(_message(note, f"{note.kind}: ") for note in observed)]
            ),
        }
    own = job.statement.description.names  # what a user has written in its place is taken away
    keys = {f"MY.{name}": text for name, text in texts.items()}
    return {
        key.lower(): Change(key, quote(text) if text else "")
        for key, text in keys.items()
        if text or key.lower() in own
    }


def _changes(
    job: Job, changes: Iterable[Change], clauses: list[Change], all_clauses: Sequence[Change]
) -> Iterator[str]:
    with_a_clause = {clause.locations[0] for clause in all_clauses}
    by_name = {change.key.lower(): change for change in changes}
    for name, change in by_name.items():
        places = list(change.locations)
        if name == _WHOLE_NAME and not by_name.keys().isdisjoint(_ITS_HALVES):
            continue  # it follows from them
        is_joined = change.key.lower().removeprefix("my.") == "requirements" and bool(all_clauses)
        if is_joined:  # each clause has an entry of its own
            places = [place for place in places if place not in with_a_clause]
        if places:
            command = None if name == _WHOLE_NAME else job.command(change.key)
            key = command.name if command else change.key
            is_hidden = is_joined or change.is_private or is_private(key)
            after = stamp.UNKNOWN if is_hidden else _as_written(change.key, change.value, key)
            yield f"{_labels(places)}: {shown(key)} = {_before(job, key)}{stamp.ARROW}{after}"
    for clause in clauses:
        text = stamp.recorded(clause.public) if clause.public else stamp.UNKNOWN
        yield f"{_labels(clause.locations)}: {stamp.CLAUSE}{text}"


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
