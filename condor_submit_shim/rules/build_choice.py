"""The last step of `builds`, after every rule has had its say in where the job runs."""

from __future__ import annotations

import os

from ..base import reasons
from ..base.errors import Unsure
from ..classad.quoting import quote
from ..language.macros import NAME_CHARS
from .build_sizes import count_largest
from .fitting import can_match, is_in_the_image, is_like_the_host, ties_of_image
from .placement import is_platform

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .job_editor import JobEditor

_WORD = NAME_CHARS.strip("./") + "$"  # no word is cut in two, and no "$" put before our "$$("


def choose(editor: JobEditor, files: dict[str, str], as_written: bool, is_private: bool) -> None:
    """Set the executable, and let the job run only where it has a build."""
    files = {name: files[name] for name in _allowed(editor, list(files))}
    if not files or is_in_the_image(editor.edited):
        return
    editor.check_veto(editor.requirements_key)
    spools = editor.submission.arguments.spools or editor.edited.is_true("copy_to_spool")
    if spools and editor.edited.transfers_executable:
        first = _first_allowed(editor, list(files))  # the file is sent now, before any machine is known
        files, as_written = {first: files[first]}, False
    if not as_written:
        editor.filler.used_private = is_private
        editor.write("executable", choice := _choice(editor, files), choice)
    placement = editor.draft.new_placement()
    placement.platforms, placement.location = dict(files), editor.location
    if editor.edited.transfers_executable and (as_written or len(set(files.values())) > 1):
        count_largest(editor, list(files.values()))


def _allowed(editor: JobEditor, names: list[str]) -> list[str]:
    """By `run_on`, or else by the job's image."""
    if listed := editor.draft.placement.platforms:
        return [name for name in names if name in listed]
    ties, host = ties_of_image(editor), editor.submission.host
    return [name for name in names if is_like_the_host(editor.policy.platforms[name], host, ties)]


def _first_allowed(editor: JobEditor, names: list[str]) -> str:
    """By the user's requirements, and those of the rules. If they rule out all, a check says so."""
    clauses = [editor.edited.text(editor.requirements_key) or "true"]
    clauses += [clause.value for clause in editor.draft.placement.clauses]
    requirements = " && ".join(f"({clause})" for clause in clauses)
    platforms = editor.policy.platforms
    return next(
        (name for name in names if can_match(editor, requirements, platforms[name], thoroughly=True)),
        names[0],
    )


def _choice(editor: JobEditor, files: dict[str, str]) -> str:
    """An executable that the schedd resolves at match time."""
    paths = list(files.values())
    if len(set(paths)) == 1:
        return paths[0]
    if editor.edited.transfers_executable and len({os.path.isabs(path) for path in paths}) > 1:
        paths = [os.path.abspath(path) for path in paths]
    # What the names share, the user's own text with it, stays outside the expression.
    head = os.path.commonprefix(paths).rstrip(_WORD)
    tail = os.path.commonprefix([path[len(head) :][::-1] for path in paths]).rstrip(_WORD)[::-1]
    *others, (_, choice) = zip(files, (_string(path[len(head) : len(path) - len(tail)]) for path in paths))
    for name, middle in reversed(others):
        test = is_platform(editor.policy.platforms[name], editor.filler.expression)
        choice = f"ifThenElse(({test}) =?= true, {middle}, {choice})"
    # The schedd ends the expression at the first "])".
    return f"{head}$$([{choice.replace('])', '] )')}]){tail}"


def _string(text: str) -> str:
    if '"' in text or "])" in text or "\\\\" in text or text.endswith("\\"):
        raise Unsure(reasons.BUILD_NAME, name=text)
    return quote(text)
