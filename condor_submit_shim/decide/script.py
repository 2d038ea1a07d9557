"""The steps that edit a job, for jobs that the same rules match.

A step that has read nothing in which jobs can differ does the same to each. So its result is recorded
for the first job, and replayed for the others. Of 10,000 rows, each then costs only its own steps.
"""

from __future__ import annotations

from ..job.job import CHANGE_TO
from ..rules.draft import PLACEMENT

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from ..job.changes import Change
    from ..policy.model import PolicyLocation, Rule
    from ..rules.draft import Draft, Placement
    from ..rules.job_editor import JobEditor
    from ..rules.notes import Note


class Step:
    def __init__(
        self,
        run: Callable[[JobEditor], None],
        location: PolicyLocation,
        rule: Rule | None = None,
        begins_rule: bool = True,
    ) -> None:
        self.run = run
        self.location = location
        self.rule = rule
        self.begins_rule = begins_rule
        self.record: _Record | None = None
        self.varies = False  # it must run for each job
        self.writes: set[str] = set()  # all that it has written, for any job


class _Record:
    def __init__(self, draft: Draft, notes: list[Note]) -> None:
        self.reads, self.written, self.notes = draft.reads, draft.written, notes
        self.stored: dict[str, Change] = {
            key: change for key, change in draft.changes.items() if key in draft.written
        }
        self.withdrawn = [key for key in draft.written if key not in draft.changes]
        self.placement: Placement | None = draft.last_placement if PLACEMENT in draft.written else None

    def replay(self, draft: Draft) -> None:
        for key in self.withdrawn:
            draft.changes.pop(key, None)
        draft.changes.update(self.stored)
        draft.notes += self.notes
        draft.last_placement = self.placement or draft.last_placement


class Script:
    def __init__(self, steps: list[Step], varying: set[str]) -> None:
        """`varying` has the macros in which jobs can differ."""
        self.steps = steps
        self._varying = varying
        self._has_varying_steps = False

    @property
    def is_constant(self) -> bool:
        """Whether it does the same to every job."""
        return all(step.record and not step.varies for step in self.steps)

    def run(self, editor: JobEditor) -> None:
        draft, before_rule = editor.draft, {}
        for step in self.steps:
            if step.rule and step.begins_rule:
                before_rule = draft.changes.copy()
            if (record := step.record) and not step.varies:
                if record.written or record.notes:
                    record.replay(draft)
                continue
            editor.location, editor.rule = step.location, step.rule
            editor.filler.job = editor.job.edited(before_rule) if step.rule else editor.edited
            self._run(step, editor)

    def _run(self, step: Step, editor: JobEditor) -> None:
        draft, expansion = editor.draft, editor.job.expansion
        all_reads, first_note = expansion.reads, len(draft.notes)
        expansion.reads = draft.reads = set()
        draft.written = set()
        try:
            step.run(editor)
        finally:
            all_reads |= draft.reads
            expansion.reads = all_reads
        if not step.record:
            step.record = _Record(draft, draft.notes[first_note:])
        elif draft.written <= step.writes:
            return
        step.writes |= draft.written
        if self._has_varying_steps or not draft.reads.isdisjoint(self._varying):
            self._find_what_varies()

    def _find_what_varies(self) -> None:
        """A step varies if it has read a varying macro, or a key that an earlier such step writes."""
        self._has_varying_steps, varying = True, set(self._varying)
        for step in self.steps:
            step.varies = step.varies or bool(step.record and not step.record.reads.isdisjoint(varying))
            if step.varies:
                varying.update([CHANGE_TO + key for key in step.writes])
