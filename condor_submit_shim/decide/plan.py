"""The Plan: what the policy makes of a submission, and why. It is plain data."""

from __future__ import annotations

from ..job.changes import INTERIM, OBSERVED
from ..rules.matching import MATCHED
from ..rules.notes import AUDIT, NOTES, OPTION, REFUSAL, UNDECIDED, WARNING, Note

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Hashable, Sequence

    from ..job.changes import Change
    from ..policy.model import Rule
    from ..rules.matching import Outcome

_WOULD = {
    REFUSAL: "would refuse:",
    WARNING: "would warn:",
    OPTION: "would give the options:",
    AUDIT: "observed:",
}


class JobEdits:
    """What happens to the jobs of one autocluster."""

    __slots__ = ("changes", "clauses", "notes", "observed", "outcomes")

    def __init__(
        self,
        changes: dict[str, Change],
        outcomes: Sequence[Outcome] = (),
        notes: Sequence[Note] = (),
        observed: Sequence[Change] = (),
    ) -> None:
        self.changes = changes  # by key, in lower case
        self.outcomes = outcomes  # why each rule matched or did not
        self.notes = notes or ()
        self.observed = observed  # the changes that only observe mode holds back
        self.clauses: Sequence[Change] = ()  # each rule's part in the change to the requirements

    @property
    def all_changes(self) -> list[Change]:
        return [*self.changes.values(), *self.observed]

    @property
    def refuses(self) -> bool:
        return bool(self.notes and self.enforced_notes(REFUSAL))

    @property
    def rules(self) -> list[str]:
        """The names of those that matched."""
        return [outcome.rule.name for outcome in self.outcomes if outcome.result == MATCHED]

    def effect(self) -> list[Hashable]:
        """Apart from the wording of its notes. Changes count by their values, which is quicker to hash."""
        notes = [
            (note.kind, note.location, note.mode, note.kind == OPTION and note.message) for note in self.notes
        ]
        return [*[change.value for change in self.changes.values()], *self.observed, *notes]

    def take_notes(self, other: JobEdits) -> None:
        """From a job with the same effect."""
        if other.notes and len(self.notes) < NOTES:
            known = {note.message for note in self.notes}
            self.notes = [*self.notes, *[note for note in other.notes if note.message not in known]]

    def enforced_notes(self, kind: str) -> list[Note]:
        return [note for note in self.notes if note.kind == kind and note.mode != OBSERVED]

    def intended_notes(self, kind: str) -> list[Note]:
        """As they would be if nothing were in observe mode."""
        return [note for note in self.notes if note.kind == kind and note.mode != INTERIM]

    def intended_changes(self) -> dict[str, Change]:
        return {change.key.lower(): change for change in self.all_changes if change.mode != INTERIM}


class QueuePlan:
    """The jobs of the queue statement with the index `statement`.

    If they differ, `choices[row * steps + step]` is the index of a job's own `edits`. `steps` is 1
    where the jobs of a row are alike.
    """

    __slots__ = ("choices", "edits", "statement", "steps")

    def __init__(self, statement: int, edits: list[JobEdits]) -> None:
        self.statement = statement
        self.edits = edits
        self.choices: list[int] = []
        self.steps = 1

    def edits_of(self, row: int, step: int) -> JobEdits:
        return self.edits[self.choices[row * self.steps + step % self.steps] if self.choices else 0]


class Plan:
    def __init__(self, queues: list[QueuePlan] | None = None, reads: set[str] | None = None) -> None:
        self.queues = queues or []
        self.reads = reads or set()  # the macros that tell its autoclusters apart
        self.edits = list(dict.fromkeys(edits for queue in self.queues for edits in queue.edits))
        self.opted_out = ""  # the flag, variable or file by which the user did
        self.unread = ""  # why nothing is known of the jobs
        self.rejected = False  # and that is because we expect the real binary to reject them
        self.is_unknowable = False  # or because of a value in them, such as a command's output in a preview
        self.must_fail = ""  # the refusal that the real binary is to give, should it accept them after all
        self.refusals: list[Note] = []
        self.undecided: list[Note] = []
        self.warnings: list[Note] = []
        self.options: list[str] = []  # for the real binary, after the user's own
        self.audit_notes: list[Note] = []
        self._noted: set[tuple[object, ...]] = set()
        self.changes: dict[str, Change] = {}  # for each key that changes, the change of some job
        self.common = self.edits[0].changes if self.edits else {}  # those that all jobs have
        for edits in self.edits:
            self.changes |= edits.changes
            if not self.common.items() <= edits.changes.items():
                self.common = {key: own for key, own in self.common.items() if edits.changes.get(key) == own}
            if edits.notes:
                self.add(*edits.notes)

    @property
    def matched(self) -> list[Rule]:
        """The rules that some job matches."""
        outcomes = (outcome for edits in self.edits for outcome in edits.outcomes)
        return list({outcome.rule: None for outcome in outcomes if outcome.result == MATCHED})

    def changes_to(self, key: str) -> set[Change | None]:
        """None stands for the jobs that have no change to it."""
        return {self.common[key]} if key in self.common else {edits.changes.get(key) for edits in self.edits}

    def add(self, *notes: Note) -> None:
        """Each note once, however many jobs have it."""
        lists = {REFUSAL: self.refusals, UNDECIDED: self.undecided, WARNING: self.warnings}
        for note in notes:
            said = note.kind, note.location, note.message
            if said in self._noted or (note.mode == OBSERVED and note.kind not in _WOULD):
                continue
            self._noted.add(said)
            if note.kind == OPTION and note.mode != OBSERVED:
                self.options += note.message.split("\0")
            if note.mode == OBSERVED or note.kind == OPTION:
                verb = _WOULD[note.kind] if note.mode == OBSERVED else "gives the options:"
                texts = (f"{verb} {item}".replace("\0", " ") for item in (note.message, note.public))
                note = Note(AUDIT, note.location, *texts)
            lists.get(note.kind, self.audit_notes).append(note)
