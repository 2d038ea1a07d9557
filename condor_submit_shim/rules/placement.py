"""Where a job may run: the platforms and clauses of all rules become one change to its requirements."""

from __future__ import annotations

from ..classad.quoting import quote
from ..job.changes import Change, with_clause
from .narrowing import only_narrowing

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from ..policy.model import Platform, Template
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
    clauses = [(clause.locations[0], clause.value) for clause in before.clauses]
    if before.platforms and before.location:
        platforms = [editor.policy.platforms[name] for name in before.platforms]
        tests = [is_platform(platform, editor.filler.expression) for platform in platforms]
        clauses.append((before.location, any_of(tests)))
    editor.location, key = clauses[0][0], editor.requirements_key
    editor.draft.new_placement().clauses = []
    texts = [clause for _, clause in clauses]
    if key == "requirements":
        texts = [text for clause in texts for text in only_narrowing(editor.edited, clause)]
    ours = " && ".join(dict.fromkeys(f"({text})" for text in texts))
    public = ours if all(clause.public for clause in before.clauses) else None
    locations = tuple(dict.fromkeys(place for place, _ in clauses))
    editor.draft.new_placement().clauses = [Change(key, ours, locations, public, is_clause=True)]


def add_to_requirements(editor: JobEditor, ours: Change) -> None:
    earlier = editor.draft.change(ours.key)
    if earlier:
        value = with_clause(earlier.value, ours.value) if earlier.value else ours.value
        ours = Change(
            ours.key, value, tuple(dict.fromkeys([*earlier.locations, *ours.locations])), ours.public
        )
    elif not editor.job.gives(ours.key):
        ours = Change(ours.key, ours.value, ours.locations, ours.public)
    editor.draft.store(ours)
