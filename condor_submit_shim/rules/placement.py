"""Where a job may run: the platforms and clauses of all rules become one change to its requirements."""

from __future__ import annotations

from ..base.errors import Unsure
from ..classad.quoting import quote
from ..language.macros import find_reference
from .edits import Change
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


def add_requirements(editor: JobEditor) -> None:
    clauses = [(it.locations[0], it.text) for it in editor.clauses]
    if editor.platforms:
        tests = [is_platform(editor.policy.platforms[name], editor.expression) for name in editor.platforms]
        clauses.append((editor.platforms_location, any_of(tests)))
    key = editor.requirements_key
    earlier = editor.changes.get(key.lower())
    theirs = _users_part(editor, key)
    texts = [clause for _, clause in clauses]
    if key == "requirements":
        known = "$" if theirs is None else editor.job.simplify(theirs)
        texts = [text for clause in texts for text in only_narrowing(editor, clause, known)]
    ours = " && ".join(dict.fromkeys(f"({text})" for text in texts))
    is_public = all(it.public for it in editor.clauses)
    before = f"($({key}:true))" if theirs is None else theirs
    locations = dict.fromkeys([*(earlier.locations if earlier else ()), *(place for place, _ in clauses)])
    change = editor.changes[key.lower()] = Change(
        key, f"{before} && {ours}" if before else ours, (*locations,), ours if is_public else None
    )
    change.added = f" && {ours}" if theirs is None else ""


def _users_part(editor: JobEditor, key: str) -> str | None:
    """The job's requirements in parentheses; empty if it has none, and None if we cannot read them."""
    try:
        text = editor.text(key)
    except Unsure:
        if editor.job.is_variable(key):
            raise
        return None
    common = editor.job.simplify(text).strip()
    reference = find_reference(common)
    if reference and reference[:3] == (0, len(common), "") and ":" not in common:
        return f"({common[:-1]}:true))"  # a lone variable, which some rows may leave empty
    if common.startswith("$") and common.endswith(")"):
        common = editor.job.simplify(common, rows=True).strip()
    if not common:
        return ""
    return f"(({text}))" if _closes_early(common) else f"({text})"


def _closes_early(text: str) -> bool:
    """As in `A ) || ( B`, which relies on the parentheses that the real binary adds."""
    depth = 0
    for char in "".join(text.replace('\\"', "").split('"')[::2]):
        depth += (char == "(") - (char == ")")
        if depth < 0:
            return True
    return False
