"""Where a job may run: the platforms and clauses of all rules become one change to its requirements."""

from __future__ import annotations

from ..base.errors import Unsure
from ..classad.quoting import quote
from ..job.changes import Change, with_clause
from .narrowing import only_narrowing
from .notes import Note

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable

    from ..policy.model import Platform, PolicyLocation, Template
    from .draft import Placement
    from .job_editor import JobEditor


def is_platform(platform: Platform, spell: Callable[[Template], str]) -> str:
    """The test for one platform. `spell` is how the back end writes an expression of the admin's."""
    test = f"TARGET.OpSys == {quote(platform.opsys)} && TARGET.Arch == {quote(platform.arch)}"
    return f"{test} && ({spell(platform.require)})" if platform.require else test


def any_of(tests: list[str]) -> str:
    return tests[0] if len(tests) == 1 else f"({') || ('.join(tests)})"


def join_clauses(editor: JobEditor) -> None:
    """This step seldom reads the job's own requirements, so jobs that differ in those share its work."""
    before = editor.draft.placement
    editor.draft.new_placement().clauses = []
    try:
        parts = _parts(editor, before)
        whole, placement = _joined(editor, parts), editor.draft.new_placement()
        placement.clauses, placement.joined = [whole], parts
    except Unsure as reason:
        places = [clause.locations[0] for clause in before.clauses]
        _undecided(editor, reason, [*places, before.location] if before.location else places)


def _undecided(editor: JobEditor, reason: Unsure, places: Iterable[PolicyLocation]) -> None:
    """Each rule that has a part in the clause follows its own `on_error`."""
    editor.draft.notes += [Note.undecided(place, reason) for place in places]


def _parts(editor: JobEditor, before: Placement) -> list[Change]:
    if not (before.platforms and before.location):
        return before.clauses
    platforms = [editor.policy.platforms[name] for name in before.platforms]
    text = any_of([is_platform(platform, editor.filler.expression) for platform in platforms])
    public = None if editor.filler.used_private else text
    return [*before.clauses, Change("", text, (before.location,), public)]


def _joined(editor: JobEditor, parts: list[Change]) -> Change:
    editor.location, key = parts[0].locations[0], editor.requirements_key
    texts = [part.value for part in parts]
    if key == "requirements":
        texts = [text for clause in texts for text in only_narrowing(editor.edited, clause)]
    ours = " && ".join(dict.fromkeys(f"({text})" for text in texts))
    public = ours if all(clause.public for clause in parts) else None
    locations = tuple(dict.fromkeys(part.locations[0] for part in parts))
    return Change(key, ours, locations, public, is_clause=True)


def add_to_requirements(editor: JobEditor, ours: Change) -> None:
    try:
        editor.draft.store(_with_the_rest(editor, ours))
    except Unsure as reason:
        _undecided(editor, reason, ours.locations)


def _with_the_rest(editor: JobEditor, ours: Change) -> Change:
    if earlier := editor.draft.change(ours.key):
        value = with_clause(earlier.value, ours.value) if earlier.value else ours.value
        locations = tuple(dict.fromkeys([*earlier.locations, *ours.locations]))
        return Change(ours.key, value, locations, ours.public)
    return ours if editor.job.gives(ours.key) else Change(ours.key, ours.value, ours.locations, ours.public)
