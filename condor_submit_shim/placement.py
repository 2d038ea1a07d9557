"""Where a job may run: turns `run_on`, `builds` and `require` into an executable and requirements."""

from __future__ import annotations

import os

from .draft import Change
from .errors import Unsure
from .quoting import literal, quote
from .submission.macros import NAME_CHARS, find_reference

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from .draft import Draft
    from .policy.model import Platform, Template

_WORD = NAME_CHARS.strip("./") + "$"  # no word is cut in two, and no "$" put before our "$$("


def choose_platforms(draft: Draft) -> None:
    cause, allowed = draft.run_on or (draft.cause, [])
    draft.platforms = dict.fromkeys(allowed)
    if draft.builds:
        files = {name: file for name, file in draft.builds[1].items() if not allowed or name in allowed}
        if files:
            cause = draft.cause = draft.builds[0]
            draft.platforms = dict(_set_executable(draft, files, as_written=draft.builds[2]))
    tests = [_test_for(draft, name) for name in draft.platforms]
    if tests:
        draft.clauses.append((cause, any_of(tests)))


def add_clauses(draft: Draft) -> None:
    key = draft.requirements_key
    earlier = draft.changes.get(key.lower())
    ours = " && ".join(dict.fromkeys(f"({clause})" for _, clause in draft.clauses))
    theirs = _users_part(draft, key)
    causes = [*(earlier.causes if earlier else []), *(cause for cause, _ in draft.clauses)]
    draft.changes[key.lower()] = Change(
        key, f"{theirs} && {ours}" if theirs else ours, list(dict.fromkeys(causes)), ours, ()
    )


def _users_part(draft: Draft, key: str) -> str:
    """The job's requirements in parentheses, or nothing if it has none."""
    try:
        text = draft.text(key)
    except Unsure:
        if draft.job.is_variable(key):
            raise
        return f"($({key}:true))"  # the real binary knows
    common = draft.job.simplify(text).strip()
    reference = find_reference(common)
    if reference and reference[:3] == (0, len(common), "") and ":" not in common:
        return f"({common[:-1]}:true))"  # a lone variable, which some rows may leave empty
    if common.startswith("$") and common.endswith(")"):
        common = draft.job.simplify(common, rows=True).strip()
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


def is_platform(platform: Platform, fill: Callable[[Template], str]) -> str:
    test = f"TARGET.OpSys == {quote(platform.opsys)} && TARGET.Arch == {quote(platform.arch)}"
    return f"{test} && ({fill(platform.require)})" if platform.require else test


def any_of(tests: list[str]) -> str:
    return tests[0] if len(tests) == 1 else f"({') || ('.join(tests)})"


def _test_for(draft: Draft, name: str) -> str:
    return is_platform(draft.policy.platforms[name], draft.expression)


def _set_executable(draft: Draft, files: dict[str, str], as_written: bool) -> dict[str, str]:
    """Returns the builds that the job can use."""
    spools = draft.submission.arguments.spools or draft.job.flag("copy_to_spool", False)
    if spools and draft.transfers_executable:
        first = next(iter(files))  # the file is sent now, before any machine is known
        files = {first: files[first]}
    elif as_written:
        return files
    draft.set("executable", _choice(draft, files))
    return files


def _choice(draft: Draft, files: dict[str, str]) -> str:
    """An executable that the schedd resolves at match time."""
    paths = list(files.values())
    if len(set(paths)) == 1:
        return literal(paths[0])
    if draft.transfers_executable and len({os.path.isabs(path) for path in paths}) > 1:
        paths = [os.path.abspath(path) for path in paths]
    # What the names share, the user's own text with it, stays outside the expression.
    head = os.path.commonprefix(paths).rstrip(_WORD)
    tail = os.path.commonprefix([path[len(head) :][::-1] for path in paths]).rstrip(_WORD)[::-1]
    *others, (_, choice) = zip(files, (_string(path[len(head) : len(path) - len(tail)]) for path in paths))
    for name, middle in reversed(others):
        choice = f"ifThenElse(({_test_for(draft, name)}) =?= true, {middle}, {choice})"
    # The schedd ends the expression at the first "])".
    return f"{literal(head)}$$([{choice.replace('])', '] )')}]){literal(tail)}"


def _string(text: str) -> str:
    if '"' in text or "])" in text or "\\\\" in text or text.endswith("\\"):
        raise Unsure(f"how to choose a build named {text} at match time")
    return literal(quote(text))
