"""Maps Windows path prefixes to POSIX ones; see [mixed pools](mixed-pools.md).

The rest of such a path gets forward slashes.
"""

from __future__ import annotations

from ...base.errors import Unsure
from ...language.escaping import list_word, literal
from ...policy.schemas import pairs

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ...policy.fields import Field
    from ..job_editor import JobEditor

    Prefixes = list[tuple[str, str]]  # in lower case and with forward slashes, longest first

SCHEMA = pairs({"type": "string", "pattern": "^/"})
NOT_EXPORTED = "it needs the user's files"

_PATHS = ("executable", "initialdir", "input", "output", "error", "log")
_LISTS = ("transfer_input_files", "transfer_output_files")
_FOLD = str.maketrans("\\ABCDEFGHIJKLMNOPQRSTUVWXYZ", "/abcdefghijklmnopqrstuvwxyz")


def read(field: Field) -> Prefixes:
    return sorted(field.pairs(_read_pair).items(), key=lambda pair: -len(pair[0]))


def _read_pair(prefix: Field, target: Field) -> tuple[str, str]:
    folded = _fold(prefix.text()).rstrip("/")
    is_drive = folded[:1].isalpha() and folded[1:3] in (":", ":/")
    if not (is_drive or (folded.startswith("//") and folded[2] != "/")):
        prefix.fail(
            f"{prefix.text()} is neither a UNC path nor a drive letter; "
            "write '\\\\server\\share' in single quotes, or //server/share"
        )
    if not target.text().startswith("/") or any(char in target.text() for char in "\"',"):
        target.fail("a path is mapped to an absolute POSIX path, without quotes or commas")
    return folded, target.text().rstrip("/")


def keys(_: Prefixes) -> list[str]:
    return [*_PATHS, *_LISTS, "arguments"]


def apply(editor: JobEditor, prefixes: Prefixes) -> None:
    job = editor.job
    for key in keys(prefixes):
        try:
            common = job.simplify(editor.text(key))
            own = job.simplify(common, rows=True)
            mapped = _map_value(key, own, prefixes)
        except Unsure as reason:
            editor.undecided(reason)
            continue
        if mapped != own:
            # One text for all rows is far cheaper to hand over than one for each.
            for_all = _map_value(key, common, prefixes)
            editor.write(key, for_all if job.simplify(for_all, rows=True) == mapped else mapped, public=False)


def _fold(text: str) -> str:
    lowered = text.lower()
    return lowered.replace("\\", "/") if len(lowered) == len(text) else text.translate(_FOLD)


def _map_value(key: str, text: str, prefixes: Prefixes) -> str:
    folded = _fold(text)
    if not any(prefix in folded for prefix, _ in prefixes):
        return text
    if key == "arguments":
        return _map_arguments(text, prefixes)
    return ",".join(_map_path(path, prefixes) for path in (text.split(",") if key in _LISTS else [text]))


def _find(folded: str, at: int, prefixes: Prefixes, ends: str) -> tuple[str, str] | None:
    """The prefix that stands at `at` as whole path components."""
    for prefix, target in prefixes:
        if folded.startswith(prefix, at) and folded[at + len(prefix) :][:1] in "/" + ends:
            return prefix, target
    return None


def _map_path(text: str, prefixes: Prefixes) -> str:
    path = text.strip()
    found = _find(_fold(path), 0, prefixes, "")
    if not found:
        return text
    rest = path[len(found[0]) :].replace("\\", "/")
    return text.replace(path, literal(found[1]) + rest or "/")


def _map_arguments(text: str, prefixes: Prefixes) -> str:
    folded = _fold(text)
    new_syntax = text.startswith('"')
    pieces = []
    word_start = 0
    in_quotes = in_path = False
    at = 0
    while at < len(text):
        char = text[at]
        before = text[word_start:at] if at - word_start < 40 else text[at - 1]
        found = _may_begin_path(before) and _find(folded, at, prefixes, " \t\"',;")
        if found:
            prefix, target = found
            if " " in target and not new_syntax:
                raise Unsure(f"how to put {target} into arguments that are not in double quotes")
            pieces.append(literal(list_word(target, in_quotes)))
            at, in_path = at + len(prefix), True
            continue
        if char == "'" and new_syntax:
            in_quotes = not in_quotes
        if char in " \t":
            word_start = at + 1
        if (char in " \t" and not in_quotes) or char in '"' or (char == "'" and not in_quotes):
            in_path = in_path and char == "'" and text.startswith("'", at + 1)
        escapes_quote = text.startswith('\\"', at) and not new_syntax
        pieces.append("/" if char == "\\" and in_path and not escapes_quote else char)
        at += 1
    return "".join(pieces)


def _may_begin_path(before: str) -> bool:
    """At the start of a word or a value, or glued to an option as in -I\\\\server\\share."""
    option = before.lstrip("\"'")
    return not before or before[-1] in "\"'=,;" or (option[:1] in "-+" and option[1:].isalpha())
